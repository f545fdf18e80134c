"""Comparisons that the tests of networks share."""

import torch


def assert_same_function(ours, theirs, our_inputs, their_inputs=None):
    """Two outputs agree, and so do the gradients of a random projection of them."""
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-4)
    direction = torch.randn(ours.shape, generator=torch.Generator().manual_seed(1))
    gradients = [
        torch.autograd.grad(out, inputs, direction, retain_graph=True)
        for out, inputs in [(ours, our_inputs), (theirs, their_inputs or our_inputs)]
    ]
    for mine, other in zip(*gradients, strict=True):
        torch.testing.assert_close(mine, other, rtol=1e-3, atol=1e-3)


def call_with(module, weights, *arguments):
    """Call a module with some of its parameters replaced, keeping their gradients."""
    return torch.func.functional_call(module, weights, arguments)

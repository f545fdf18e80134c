"""Small subgraphs of equal size, on which a graph convolution is a batched dense product."""

import torch
from torch import Tensor


def normalised(linked: Tensor) -> Tensor:
    """D^-1/2 (A + I) D^-1/2, for each adjacency matrix of a batch."""
    looped = linked + torch.eye(linked.shape[-1], device=linked.device)
    roots = looped.sum(dim=-1, keepdim=True).rsqrt()
    return roots * looped * roots.mT


def rows_of(values: Tensor, members: Tensor) -> Tensor:
    """`values[members]`, with a faster gradient. Padding reads row 0, so it must be unlinked."""
    return values.index_select(0, members.clamp_min(0).flatten()).unflatten(0, members.shape)

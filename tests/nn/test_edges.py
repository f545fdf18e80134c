"""The sparse operations of every back end, against dense arithmetic."""

import numpy as np
import pytest
import torch
from hypothesis import given

from fad_bench.nn.backends import NumbaEdges
from tests.nn.support import assert_same_function
from tests.support import graphs, random_graph

GRAPH = random_graph(30, 90, directed=True)
N, ARCS = GRAPH.n_nodes, len(GRAPH.indices)
ROWS, SENDERS = torch.tensor(GRAPH.sources()).long(), torch.tensor(GRAPH.indices).long()


def random(*shape):
    return torch.randn(shape, requires_grad=True)


def dense(per_arc, fill=0.0):
    return torch.full((N, N, *per_arc.shape[1:]), fill).index_put((ROWS, SENDERS), per_arc)


def row_softmax(scores):
    return dense(scores, -1e30).softmax(dim=1)[ROWS, SENDERS]


@pytest.mark.parametrize("width", [1, 3, 9])
def test_sums(width, backend):
    edges, values = backend.of(GRAPH), random(N, 2, width)
    per_arc, per_head = random(ARCS), random(ARCS, 2)
    expected = torch.einsum("uv,vhw->uhw", dense(torch.ones(ARCS)), values)
    assert_same_function(edges.sum(values), expected, [values])
    expected = torch.einsum("uv,vhw->uhw", dense(per_arc), values)
    assert_same_function(edges.sum(values, per_arc), expected, [values, per_arc])
    expected = torch.einsum("uvh,vhw->uhw", dense(per_head), values)
    assert_same_function(edges.sum(values, per_head), expected, [values, per_head])


def test_dot(backend):
    queries, keys = random(N, 2, 7), random(N, 2, 7)
    expected = torch.einsum("uhw,vhw->uvh", queries, keys)[ROWS, SENDERS]
    assert_same_function(backend.of(GRAPH).dot(queries, keys), expected, [queries, keys])


@pytest.mark.parametrize("scale", [1, 500])
def test_softmax(scale, backend):
    scores = (scale * torch.randn(ARCS, 3)).requires_grad_()
    assert_same_function(backend.of(GRAPH).softmax(scores), row_softmax(scores), [scores])


@pytest.mark.parametrize("scale", [1, 60, 1000])
def test_attention_with_any_logits_and_empty_rows(scale, backend):
    own, other = ((scale * torch.randn(N, 2)).requires_grad_() for _ in range(2))
    values = random(N, 2, 4)
    scores = torch.nn.functional.leaky_relu(own[ROWS] + other[SENDERS], 0.2)
    expected = torch.einsum("uvh,vhw->uhw", dense(row_softmax(scores)), values)
    actual = backend.of(GRAPH).attend(own, other, values, 0.2)
    assert_same_function(actual, expected, [own, other, values])


@pytest.mark.parametrize("rows", [None, np.array([4, 2, 29])])
@pytest.mark.parametrize("norm", ["sum", "mean", "symmetric"])
def test_arc_weights_carry_gradients_through_the_degrees(norm, rows, backend):
    weights, values = torch.rand(ARCS, requires_grad=True), random(N, 8)
    order = np.random.default_rng(0).permutation(ARCS)
    edges = backend.from_pairs(GRAPH.sources()[order], GRAPH.indices[order], N, weights[order])
    matrix = dense(weights) + torch.eye(N)
    degrees = matrix.sum(dim=1, keepdim=True)
    divisor = {"sum": 1, "mean": degrees, "symmetric": (degrees * degrees.T).sqrt()}[norm]
    expected = matrix / divisor @ values
    if rows is not None:
        edges, expected = edges.only_rows(rows), expected[rows]
    assert_same_function(edges.looped.aggregate(values, norm), expected, [weights, values])


@given(graphs(directed=True))
def test_numba_sums_any_graph(graph):
    values = torch.randn(graph.n_nodes, 7, generator=torch.Generator().manual_seed(0))
    expected = graph.adjacency() @ values.numpy()
    np.testing.assert_allclose(NumbaEdges.of(graph).sum(values), expected, atol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_has_its_rate_and_fresh_independent_masks(rate, backend):
    edges, ones = backend.of(GRAPH), torch.ones(4000, 64, requires_grad=True)
    first, second = (edges.dropout(ones, rate, True) for _ in range(2))
    dropped = (first == 0).float()
    assert dropped.mean() == pytest.approx(rate, abs=0.005)
    assert (dropped.mean(dim=0) - rate).abs().max() < 0.04
    assert first.max().item() == pytest.approx(1 / (1 - rate))
    for other in (second == 0, dropped.roll(1, 0), dropped.roll(1, 1)):
        assert (dropped * other).mean() == pytest.approx(rate**2, abs=0.005)
    assert torch.equal(torch.autograd.grad(first.sum(), ones)[0], first)
    assert torch.equal(edges.dropout(ones, rate, False), ones)

"""Each layer against its counterpart in dgl.nn, which is handed the same weights."""

import numpy as np
import pytest
import torch

from fad_bench.core.exchange import import_dgl
from fad_bench.nn.layers import GATLayer, GCNLayer, GINLayer, SAGELayer
from fad_bench.nn.relational_layers import HGTLayer, RGCNLayer
from fad_bench.nn.relations import Relations
from tests.nn.support import assert_same_function, call_with
from tests.support import random_graph, require_dgl

GRAPH = random_graph(40, 70)
ROWS = np.array([3, 0, 17, 39, *np.flatnonzero(GRAPH.degrees() == 0)[:1]])
KINDS, TYPES = 3, 2


@pytest.fixture
def dgl():
    require_dgl()
    import_dgl()
    import dgl.nn

    return dgl


def gcn(dgl, graph, n_in, n_out):
    ours, theirs = GCNLayer(n_in, n_out), dgl.nn.GraphConv(n_in, n_out)
    weights = {"weight": ours.linear.weight.T, "bias": ours.linear.bias}
    return ours, lambda x: call_with(theirs, weights, graph.add_self_loop(), x)


def sage(dgl, graph, n_in, n_out):
    ours, theirs = SAGELayer(n_in, n_out), dgl.nn.SAGEConv(n_in, n_out, "mean")
    weights = {
        "fc_self.weight": ours.own.weight,
        "fc_self.bias": ours.own.bias,
        "fc_neigh.weight": ours.neighbours.weight,
    }
    return ours, lambda x: call_with(theirs, weights, graph, x)


def gat(dgl, graph, n_in, n_out):
    ours, theirs = GATLayer(n_in, n_out, heads=2), dgl.nn.GATConv(n_in, n_out // 2, 2)
    weights = {
        "fc.weight": ours.linear.weight,
        "attn_l": ours.other[None],
        "attn_r": ours.own[None],
        "bias": ours.bias,
    }
    return ours, lambda x: call_with(theirs, weights, graph.add_self_loop(), x).flatten(1)


def gin(dgl, graph, n_in, n_out):
    ours = GINLayer(n_in, n_out, 8)
    theirs = dgl.nn.GINConv(torch.nn.Sequential(ours.first, ours.rest), "sum")
    return ours, lambda x: theirs(graph, x)


def compare(ours, theirs, graph, n_in, route):
    with torch.no_grad():
        for weight in ours.parameters():  # so that biases are not zero
            weight.add_(0.1 * torch.randn_like(weight))
    x = torch.randn(GRAPH.n_nodes, n_in, requires_grad=route != "kept")
    expected = theirs(x)
    if route == "kept":
        graph.keep_aggregates_of(x)
        ours(graph, x).sum().backward()
    if route == "rows":
        graph, expected = graph.only_rows(ROWS), expected[ROWS]
    if route == "block":
        graph, senders = graph.block(ROWS, None)
        actual, expected = ours(graph, x[senders]), expected[ROWS]
    else:
        actual = ours(graph, x)
    assert_same_function(actual, expected, [*ours.parameters(), *[x] * x.requires_grad])


ROUTES = pytest.mark.parametrize("route", ["whole", "rows", "kept", "block"])
WIDTHS = pytest.mark.parametrize("widths", [(7, 16), (16, 4)], ids=["widening", "narrowing"])


@ROUTES
@WIDTHS
@pytest.mark.parametrize("pair", [gcn, sage, gat, gin])
def test_basic_layers_match_dgl(pair, widths, route, backend, dgl):
    ours, theirs = pair(dgl, GRAPH.to_dgl(), *widths)
    compare(ours, theirs, backend.of(GRAPH), widths[0], route)


def typed_graphs(backend, dgl):
    rng = np.random.default_rng(0)
    receivers, senders = rng.integers(GRAPH.n_nodes, size=(2, 150))
    kinds, types = rng.integers(KINDS, size=150), rng.integers(TYPES, size=GRAPH.n_nodes)
    ours = Relations.from_arcs(backend.of(GRAPH), receivers, senders, kinds, KINDS, types)
    theirs = dgl.graph((senders, receivers), num_nodes=GRAPH.n_nodes)
    return ours, theirs, torch.tensor(kinds), torch.tensor(types)


@ROUTES
@WIDTHS
def test_relational_convolution_matches_dgl(widths, route, backend, dgl):
    graph, peer, kinds, _ = typed_graphs(backend, dgl)
    ours, theirs = RGCNLayer(*widths, KINDS), dgl.nn.RelGraphConv(*widths, KINDS)
    rows = peer.edges()[1] * KINDS + kinds
    norm = 1 / rows.bincount()[rows, None]

    def reference(x):
        weights = {
            "linear_r.W": ours.neighbours.weight.T.reshape(KINDS, *widths),
            "loop_weight": ours.own.weight.T,
            "h_bias": ours.own.bias,
        }
        return call_with(theirs, weights, peer, x, kinds, norm)

    compare(ours, reference, graph, widths[0], route)


@ROUTES
def test_heterogeneous_transformer_matches_dgl(route, backend, dgl):
    graph, peer, kinds, types = typed_graphs(backend, dgl)
    ours, theirs = HGTLayer(8, 2, KINDS, TYPES), dgl.nn.HGTConv(8, 4, 2, TYPES, KINDS, dropout=0)
    # DGL leaves out the paper's activation before the output map.
    theirs.linear_a.register_forward_pre_hook(lambda _, a: (torch.nn.GELU()(a[0]), *a[1:]))

    def reference(x):
        typed = {"k": ours.keys, "q": ours.queries, "v": ours.values, "a": ours.out}
        weights = {
            f"linear_{name}.W": torch.stack([linear.weight.T for linear in part.maps])
            for name, part in typed.items()
        }
        for head in range(2):
            weights[f"relation_pri.{head}"] = ours.prior[:, head]
            weights[f"relation_att.{head}.W"] = ours.attention[:, head].contiguous()
            weights[f"relation_msg.{head}.W"] = ours.message[:, head].contiguous()
        return call_with(theirs, weights | {"skip": ours.skip}, peer, x, types, kinds)

    compare(ours, reference, graph, 8, route)

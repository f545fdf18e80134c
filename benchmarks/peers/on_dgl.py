"""The networks in `dgl.nn`. Typed edges and nodes come sorted, which its docs call the fast way."""

from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.peers import DROPOUT, HEADS, HIDDEN, TwoLayers, encoder, perceptron
from fad_bench.core.exchange import import_dgl

dgl = import_dgl()

LAYERS = {
    "gcn": lambda n_in, n_out, _: dgl.nn.GraphConv(n_in, n_out),
    "sage": lambda n_in, n_out, _: dgl.nn.SAGEConv(n_in, n_out, "mean"),
    "gin": lambda n_in, n_out, _: dgl.nn.GINConv(perceptron(n_in, n_out)),
    "gat": lambda n_in, n_out, heads: dgl.nn.GATConv(n_in, n_out // heads, heads),
}


def plain(name, graph, _):
    links = graph.to_dgl().add_self_loop() if name in ("gcn", "gat") else graph.to_dgl()
    activation = functional.elu if name == "gat" else functional.relu
    return TwoLayers(graph, LAYERS[name], lambda layer, x: layer(links, x), activation)


def typed_graph(graph):
    """The DGL graph with its edges sorted by relation, and those relations."""
    order = np.argsort(graph.relations, kind="stable")
    ends = (torch.tensor(end[order], dtype=torch.int64) for end in (graph.indices, graph.sources()))
    links = dgl.graph(tuple(ends), num_nodes=graph.n_nodes)
    return links, torch.tensor(graph.relations[order], dtype=torch.int64)


def rel_graph_conv(graph, _):
    (links, relations), count = typed_graph(graph), len(graph.relation_names)
    rows = links.edges()[1] * count + relations
    norm = 1 / rows.bincount()[rows, None]
    return TwoLayers(
        graph,
        lambda n_in, n_out, _: dgl.nn.RelGraphConv(n_in, n_out, count),
        lambda layer, x: layer(links, x, relations, norm, presorted=True),
    )


def hetero_graph_conv(graph, _):
    links, relations = typed_graph(graph)
    arcs = {
        ("node", name, "node"): tuple(end[relations == code] for end in links.edges())
        for code, name in enumerate(graph.relation_names)
    }
    links = dgl.heterograph(arcs, {"node": graph.n_nodes})

    def layer(n_in, n_out, _):
        convs = {r: dgl.nn.GraphConv(n_in, n_out, "right", bias=False) for r in links.etypes}
        return nn.ModuleList([nn.Linear(n_in, n_out), dgl.nn.HeteroGraphConv(convs)])

    return TwoLayers(graph, layer, lambda f, x: f[0](x) + f[1](links, {"node": x})["node"])


class HGT(nn.Module):
    def __init__(self, graph, _):
        super().__init__()
        self.graph, self.relations = typed_graph(graph)
        self.types = torch.tensor(graph.node_types, dtype=torch.int64)
        counts = len(graph.node_type_names), len(graph.relation_names)
        shape = HIDDEN, HIDDEN // HEADS, HEADS, *counts
        self.layers = nn.ModuleList(dgl.nn.HGTConv(*shape, dropout=rate) for rate in (DROPOUT, 0))
        self.encoder, self.decoder = encoder(graph.n_features), nn.Linear(HIDDEN, 2)

    def forward(self, x):
        x = self.encoder(x)
        for layer in self.layers:
            x = layer(self.graph, x, self.types, self.relations, presorted=True)
        return self.decoder(x)


FORMS = {name: [partial(plain, name)] for name in LAYERS}
FORMS |= {"rgcn": [rel_graph_conv, hetero_graph_conv], "hgt": [HGT]}

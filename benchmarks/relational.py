"""Training RGCN and HGT, against the same models in dgl.nn.

Both sides build their graph, then run the same epochs, each with a validation pass. RGCN meets
both of DGL's forms. DGL gets its edges and nodes sorted by type, which its docs call the fast way.
"""

from functools import partial

import numpy as np
import torch
from torch import nn

from benchmarks.peers import fit_peer
from benchmarks.timing import best_times, header, row, skewed_graph
from fad_bench import Graph, Labels, Task, create
from fad_bench.core.exchange import import_dgl

EPOCHS, INPUTS, HIDDEN, HEADS, DROPOUT, RELATIONS, TYPES = 20, 64, 32, 2, 0.2, 3, 2


def typed_graph(graph):
    """The DGL graph with its edges sorted by relation, and those relations."""
    order = np.argsort(graph.relations, kind="stable")
    ends = (torch.tensor(end[order], dtype=torch.int64) for end in (graph.indices, graph.sources()))
    links = import_dgl().graph(tuple(ends), num_nodes=graph.n_nodes)
    return links, torch.tensor(graph.relations[order], dtype=torch.int64)


class WithRelGraphConv(nn.Module):
    def __init__(self, graph):
        super().__init__()
        from dgl.nn import RelGraphConv

        self.graph, self.relations = typed_graph(graph)
        rows = self.graph.edges()[1] * RELATIONS + self.relations
        self.norm = 1 / rows.bincount()[rows, None]
        self.first = RelGraphConv(INPUTS, HIDDEN, RELATIONS, activation=torch.relu, dropout=DROPOUT)
        self.second = RelGraphConv(HIDDEN, 2, RELATIONS)

    def forward(self, x):
        for layer in (self.first, self.second):
            x = layer(self.graph, x, self.relations, self.norm, presorted=True)
        return x


class WithHeteroGraphConv(nn.Module):
    def __init__(self, graph):
        super().__init__()
        from dgl.nn import GraphConv, HeteroGraphConv

        links, relations = typed_graph(graph)
        arcs = {
            ("node", name, "node"): tuple(end[relations == code] for end in links.edges())
            for code, name in enumerate(graph.relation_names)
        }
        self.graph = import_dgl().heterograph(arcs, {"node": graph.n_nodes})
        widths = [(INPUTS, HIDDEN), (HIDDEN, 2)]
        self.neighbours = nn.ModuleList(
            HeteroGraphConv({r: GraphConv(*w, "right", bias=False) for r in graph.relation_names})
            for w in widths
        )
        self.own, self.dropout = nn.ModuleList(nn.Linear(*w) for w in widths), nn.Dropout(DROPOUT)

    def layer(self, depth, x):
        return self.own[depth](x) + self.neighbours[depth](self.graph, {"node": x})["node"]

    def forward(self, x):
        return self.layer(1, self.dropout(self.layer(0, x).relu()))


class WithHGTConv(nn.Module):
    def __init__(self, graph):
        super().__init__()
        from dgl.nn import HGTConv

        self.graph, self.relations = typed_graph(graph)
        self.types = torch.tensor(graph.node_types, dtype=torch.int64)
        self.encoder = nn.Sequential(
            nn.Linear(INPUTS, HIDDEN), nn.LeakyReLU(), nn.Linear(HIDDEN, HIDDEN), nn.LeakyReLU()
        )
        shape = HIDDEN, HIDDEN // HEADS, HEADS, TYPES, RELATIONS
        self.layers = nn.ModuleList(HGTConv(*shape, dropout=rate) for rate in (DROPOUT, 0))
        self.decoder = nn.Linear(HIDDEN, 2)

    def forward(self, x):
        x = self.encoder(x)
        for layer in self.layers:
            x = layer(self.graph, x, self.types, self.relations, presorted=True)
        return self.decoder(x)


def make_task(n_nodes, n_edges):
    rng, edges = np.random.default_rng(0), skewed_graph(n_nodes, n_edges).edges()
    graph = Graph.from_edges(
        **edges,
        relations=rng.integers(RELATIONS, size=len(edges["source"])),
        node_types=np.arange(n_nodes) * TYPES // n_nodes,
        features=rng.normal(size=(n_nodes, INPUTS)),
    )
    labels = Labels(np.arange(n_nodes), rng.random(n_nodes) < 0.2)
    part = rng.integers(4, size=n_nodes)
    return Task(graph=graph, train=labels[part < 2], val=labels[part == 2])


def train_with_dgl(peer, task):
    model = peer(task.graph)
    fit_peer(model, partial(model, torch.tensor(task.graph.features)), task, EPOCHS)


def main(n_nodes=10_000, n_edges=100_000):
    import_dgl()
    task = make_task(n_nodes, n_edges)
    for name, peer in [
        ("rgcn", WithRelGraphConv),
        ("rgcn", WithHeteroGraphConv),
        ("hgt", WithHGTConv),
    ]:
        method = create(name, epochs=EPOCHS, patience=EPOCHS, hidden=HIDDEN, dropout=DROPOUT)
        times = best_times(
            partial(method.fit, task), partial(train_with_dgl, peer, task), repeats=1
        )
        work = f"`{name}` epoch, {n_nodes:,} nodes, {RELATIONS} relations"
        peer_name = f"DGL `{peer.__name__.removeprefix('With')}`"
        row(work, peer_name, *(time / EPOCHS for time in times), target=2)


if __name__ == "__main__":
    header()
    main()

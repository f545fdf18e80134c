"""The networks in PyTorch Geometric: on an edge list, and on the sparse matrix that its docs
recommend for speed. GCN caches its normalisation."""

from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks.peers import DROPOUT, HEADS, HIDDEN, TwoLayers, encoder, perceptron

LAYERS = {
    "gcn": lambda n_in, n_out, _: pyg.GCNConv(n_in, n_out, cached=True),
    "sage": lambda n_in, n_out, _: pyg.SAGEConv(n_in, n_out),
    "gin": lambda n_in, n_out, _: pyg.GINConv(perceptron(n_in, n_out)),
    "gat": lambda n_in, n_out, heads: pyg.GATConv(n_in, n_out // heads, heads),
}


def edge_list(graph, device):
    return torch.tensor(np.stack([graph.indices, graph.sources()]), device=device).long()


def sparse_matrix(graph, device):
    return to_torch_csr_tensor(edge_list(graph, device), size=graph.n_nodes)


def plain(name, structure, graph, device):
    links, activation = structure(graph, device), {"gat": functional.elu}.get(name, functional.relu)
    return TwoLayers(graph, LAYERS[name], lambda layer, x: layer(x, links), activation)


def rgcn(graph, device):
    links, relations = edge_list(graph, device), torch.tensor(graph.relations, device=device).long()
    return TwoLayers(
        graph,
        lambda n_in, n_out, _: pyg.RGCNConv(n_in, n_out, len(graph.relation_names)),
        lambda layer, x: layer(x, links, relations),
    )


class HGT(nn.Module):
    """Nodes must be sorted by type."""

    def __init__(self, graph, device):
        super().__init__()
        self.sizes = np.bincount(graph.node_types).tolist()
        self.types, firsts = graph.node_type_names, np.cumsum([0, *self.sizes])
        ends = np.stack([graph.indices, graph.sources()])
        kinds = np.vstack([graph.node_types[ends], graph.relations])
        self.links = {}
        for source, target, relation in np.unique(kinds, axis=1).T:
            chosen = ends[:, ([source, target, relation] == kinds.T).all(axis=1)]
            name = self.types[source], f"r{relation}", self.types[target]
            self.links[name] = torch.tensor(chosen - firsts[[source, target], None], device=device)
        metadata = list(self.types), list(self.links)
        self.layers = nn.ModuleList(pyg.HGTConv(HIDDEN, HIDDEN, metadata, HEADS) for _ in range(2))
        self.encoder, self.decoder = encoder(graph.n_features), nn.Linear(HIDDEN, 2)
        self.dropout = nn.Dropout(DROPOUT)

    def layer(self, depth, x):
        by_type = dict(zip(self.types, x.split(self.sizes), strict=True))
        by_type = self.layers[depth](by_type, self.links)
        return torch.cat([by_type[name] for name in self.types])

    def forward(self, x):
        return self.decoder(self.layer(1, self.dropout(self.layer(0, self.encoder(x)))))


FORMS = {
    name: [partial(plain, name, structure) for structure in (sparse_matrix, edge_list)]
    for name in LAYERS
}
FORMS["gat"] = FORMS["gat"][1:]  # attention needs a value per edge, so a matrix saves nothing
FORMS |= {"rgcn": [rgcn], "hgt": [HGT]}

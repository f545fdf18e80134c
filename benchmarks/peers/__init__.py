"""Our networks as DGL's and PyTorch Geometric's own documentation would have them written."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

HIDDEN, HEADS, DROPOUT = 64, 4, 0.2


class TwoLayers(nn.Module):
    """`layer(n_in, n_out, heads)` makes a layer, and `apply(layer, x)` runs it on the graph."""

    def __init__(self, graph, layer, apply, activation=functional.relu):
        super().__init__()
        self.first = layer(graph.n_features, HIDDEN, HEADS)
        self.second = layer(HIDDEN, 2, 1)
        self.run, self.activation, self.dropout = apply, activation, nn.Dropout(DROPOUT)

    def forward(self, x):
        hidden = self.activation(self.run(self.first, x).flatten(1))
        return self.run(self.second, self.dropout(hidden)).flatten(1)


def perceptron(n_in, n_out):
    """The one inside a GIN layer."""
    parts = nn.Linear(n_in, HIDDEN), nn.LayerNorm(HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, n_out)
    return nn.Sequential(*parts)


def encoder(n_inputs):
    """What comes before HGT's layers."""
    widths = pairwise([n_inputs, HIDDEN, HIDDEN])
    return nn.Sequential(*(part for w in widths for part in (nn.Linear(*w), nn.LeakyReLU())))


def fit_peer(build, task, epochs):
    """The loop of both libraries' tutorials. Each epoch has a validation pass."""
    model, device = build(task.graph, task.device).to(task.device), task.device
    x = torch.tensor(task.graph.features, device=device)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    train, val = (
        [torch.tensor(values, device=device) for values in (part.nodes, part.classes)]
        for part in (task.train, task.val)
    )
    for _ in range(epochs):
        model.train()
        loss = functional.cross_entropy(model(x)[train[0]], train[1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        model.eval()
        with torch.no_grad():
            functional.cross_entropy(model(x)[val[0]], val[1]).item()

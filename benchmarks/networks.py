"""Training GCN, GraphSAGE and GAT, against the same models written as DGL's tutorials do.

Both sides build their graph, then run the same epochs, each with a validation pass.
"""

import numpy as np
from torch import nn
from torch.nn import functional

from benchmarks.peers import fit_peer
from benchmarks.timing import best_times, header, row, skewed_graph
from fad_bench import Labels, Task, create, load_dataset
from fad_bench.core.exchange import import_dgl

EPOCHS, HIDDEN, HEADS, DROPOUT = 50, 64, 4, 0.2


class DGLModel(nn.Module):
    def __init__(self, name, n_inputs):
        super().__init__()
        from dgl.nn import GATConv, GraphConv, SAGEConv

        self.first, self.second = {
            "gcn": lambda: (GraphConv(n_inputs, HIDDEN), GraphConv(HIDDEN, 2)),
            "sage": lambda: (SAGEConv(n_inputs, HIDDEN, "mean"), SAGEConv(HIDDEN, 2, "mean")),
            "gat": lambda: (GATConv(n_inputs, HIDDEN // HEADS, HEADS), GATConv(HIDDEN, 2, 1)),
        }[name]()
        self.activation = functional.elu if name == "gat" else functional.relu
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, graph, x):
        hidden = self.activation(self.first(graph, x).flatten(1))
        return self.second(graph, self.dropout(hidden)).flatten(1)


def train_with_dgl(name, task):
    graph = task.graph.to_dgl()
    x = graph.ndata["feat"]
    graph = graph if name == "sage" else graph.add_self_loop()
    model = DGLModel(name, x.shape[1])
    fit_peer(model, lambda: model(graph, x), task, EPOCHS)


def tasks():
    """Dense with narrow features, and sparse with wider ones."""
    rng = np.random.default_rng(0)
    sparse = skewed_graph(50_000, 250_000).with_features(rng.normal(size=(50_000, 64)))
    for name, graph in [("Tolokers", load_dataset("tolokers").graph), ("50,000 nodes", sparse)]:
        labels = Labels(np.arange(graph.n_nodes), rng.random(graph.n_nodes) < 0.2)
        part = rng.integers(4, size=graph.n_nodes)
        yield name, Task(graph=graph, train=labels[part < 2], val=labels[part == 2])


def compare(name, task):
    method = create(name, epochs=EPOCHS, patience=EPOCHS, hidden=HIDDEN, dropout=DROPOUT)
    times = best_times(lambda: method.fit(task), lambda: train_with_dgl(name, task), repeats=1)
    return [time / EPOCHS for time in times]


def main():
    import_dgl()
    for graph_name, task in tasks():
        for name in ("gcn", "sage", "gat"):
            row(f"`{name}` epoch, {graph_name}", "DGL", *compare(name, task), target=2)


if __name__ == "__main__":
    header()
    main()

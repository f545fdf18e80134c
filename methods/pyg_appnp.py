"""An ordinary PyTorch Geometric module, trained by fad-bench's loop. Needs the extra `pyg`."""

from torch import nn
from torch_geometric.nn import APPNP, MLP

from fad_bench import PyGDetector, register


class Model(nn.Module):
    def __init__(self, widths, dropout, steps, restart):
        super().__init__()
        self.predict = MLP(widths, dropout=dropout, norm=None)
        self.propagate = APPNP(K=steps, alpha=restart)

    def forward(self, x, edge_index, edge_weight=None):
        return self.propagate(self.predict(x), edge_index, edge_weight)


@register("pyg-appnp", inductive=True, multiclass=True)
class PredictThenPropagate(PyGDetector):
    """Predict from features, then spread the predictions by personalised PageRank."""

    steps: int = 5
    restart: float = 0.2

    def network(self, n_inputs, n_classes):
        return Model([n_inputs, self.hidden, n_classes], self.dropout, self.steps, self.restart)

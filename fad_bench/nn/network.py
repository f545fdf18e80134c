"""Networks, and the hooks through which the training loop saves work."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from fad_bench.core.arrays import Ints
from fad_bench.nn.edges import Edges


class Network(nn.Module):
    """Maps a graph and its inputs to a row of logits per node, as `head(stem(x))`.

    Override `head`, and optionally the rest. The stem has no dropout or other difference between
    training and evaluation, so one pass through it serves an epoch's validation and the next step.
    """

    def stem(self, graph: Any, x: Tensor) -> Any:
        return x

    def head(self, graph: Any, hidden: Any) -> Tensor:
        raise NotImplementedError

    def head_for(self, graph: Any, nodes: Ints) -> Callable[[Any], Tensor]:
        """The head as a function of the stem's output, giving the rows of `nodes` alone."""
        rows = torch.tensor(nodes)
        return lambda hidden: self.head(graph, hidden)[rows]

    def penalty(self) -> Tensor | float:
        """A further loss term from the latest training pass."""
        return 0.0

    def forward(self, graph: Any, x: Tensor) -> Tensor:
        return self.head(graph, self.stem(graph, x))


class Wrapped(Network):
    """Any module that is called as `module(graph, x)`."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def head(self, graph: Any, hidden: Tensor) -> Tensor:
        return self.module(graph, hidden)


class Stack(Network):
    """Layers in a row, with an activation and dropout between them."""

    def __init__(
        self,
        layers: Sequence[nn.Module],
        dropout: float,
        input_dropout: float = 0.0,
        activation: Callable[[Tensor], Tensor] = torch.relu,
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.rates = [input_dropout] + [dropout] * (len(layers) - 1)
        self.activation = activation
        self.shared = int(len(layers) > 1 and input_dropout == 0)  # layers in the stem

    def stem(self, graph: Edges, x: Tensor) -> Tensor:
        return self.activation(self.layers[0](graph, x)) if self.shared else x

    def head(self, graph: Edges, hidden: Tensor, last: Edges | None = None) -> Tensor:
        for depth in range(self.shared, len(self.layers) - 1):
            hidden = graph.dropout(hidden, self.rates[depth], self.training)
            hidden = self.activation(self.layers[depth](graph, hidden))
        return self.layers[-1](last or graph, graph.dropout(hidden, self.rates[-1], self.training))

    def head_for(self, graph: Edges, nodes: Ints) -> Callable[[Tensor], Tensor]:
        last = graph.only_rows(nodes)
        return lambda hidden: self.head(graph, hidden, last)

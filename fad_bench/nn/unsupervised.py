"""The base of every detector that trains a network without labels."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from fad_bench.core.arrays import Array
from fad_bench.core.detector import Detector
from fad_bench.core.graph import Graph
from fad_bench.core.spec import Count, Positive
from fad_bench.core.task import BaseTask, Task
from fad_bench.features.inputs import Inputs, Scaler, input_matrix
from fad_bench.nn.backends import edges_class
from fad_bench.nn.edges import Edges
from fad_bench.nn.training import Objective, seeded, train


class Unvalidated(Objective):
    def __init__(self, epoch: Callable[[], Iterator[Tensor]]) -> None:
        self.epoch = epoch

    def losses(self) -> Iterator[Tensor]:
        return self.epoch()


@dataclass(kw_only=True)
class UnsupervisedNetwork(Detector):
    """Trains for a fixed number of epochs. It reads no labels, not even to stop."""

    neural = True

    hidden: Count = 64
    epochs: Count = 100
    lr: Positive = 0.005
    inputs: Inputs = "account"

    @abstractmethod
    def network(self, n_inputs: int, n_nodes: int) -> nn.Module: ...

    @abstractmethod
    def losses(self, edges: Edges, x: Tensor, rng: np.random.Generator) -> Iterator[Tensor]:
        """One epoch's losses."""

    @abstractmethod
    def anomaly(self, edges: Edges, x: Tensor, rng: np.random.Generator) -> Tensor:
        """A score per node."""

    def fit(self, task: Task) -> Self:
        self.setting_ = BaseTask(seed=task.seed, backend=task.backend, device=task.device)
        self.scaler_ = Scaler.fit(input_matrix(task.graph, self.inputs))
        with seeded(task):
            (edges, x), rng = self._encode(task.graph), task.rng()
            self.network_ = self.network(x.shape[1], len(x)).to(task.device)
            optimiser = torch.optim.Adam(self.network_.parameters(), lr=self.lr, fused=True)
            objective = Unvalidated(lambda: self.losses(edges, x, rng))
            train(self.network_, objective, optimiser, epochs=self.epochs)
        return self

    @torch.no_grad()
    def score(self, graph: Graph) -> Array:
        return self.anomaly(*self._encode(graph), self.setting_.rng("score")).double().cpu().numpy()

    def _encode(self, graph: Graph) -> tuple[Edges, Tensor]:
        edges = edges_class(self.setting_).of(graph.undirected(), self.setting_.device)
        x = torch.from_numpy(self.scaler_(input_matrix(graph, self.inputs))).to(edges.device)
        edges.keep_aggregates_of(x)
        return edges, x

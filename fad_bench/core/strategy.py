"""The protocol of the discovery track."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.detector import Method
from fad_bench.core.errors import UnmetNeedError
from fad_bench.core.observed import Observed
from fad_bench.core.task import BaseTask


@dataclass(frozen=True, kw_only=True, eq=False)
class DiscoveryTask(BaseTask):
    """A seed, and nothing about the graph: not even its size is known."""


class Strategy(Method):
    """Decides which accounts of a hidden graph to query."""

    track = "discovery"
    sees_topology: ClassVar[bool] = False  # true only of a reference, and the report says so

    def fit(self, task: DiscoveryTask) -> Self:
        """Start a new crawl. Draw all randomness from `rng_`."""
        self.rng_ = task.rng()
        return self

    @abstractmethod
    def choose(self, observed: Observed, k: int) -> Iterable[int]:
        """The next round: `k` distinct nodes of the border, which has at least that many.

        A generator finds each node's label in `observed.labels` as soon as it has yielded it.
        Links are revealed when the round ends.
        """

    def best(self, nodes: Ints, scores: Array, k: int) -> Ints:
        """The `k` nodes of highest score, best first, with ties broken at random."""
        luck = self.rng_.random(len(nodes))
        leading = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
        return nodes[leading[np.lexsort((luck[leading], scores[leading]))[::-1][:k]]]

    def check(self, task: DiscoveryTask) -> None:
        if needs := sorted(need.value for need in self.needs()):
            raise UnmetNeedError(
                f"{self.info.name} needs {' and '.join(needs)}, "
                "but a query reveals only a label and links."
            )

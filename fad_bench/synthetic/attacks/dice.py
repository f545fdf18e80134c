"""DICE: disconnect internally, connect externally."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.core.attack import register_attack
from fad_bench.core.detector import Detector
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import pack, unpack
from fad_bench.core.spec import Share
from fad_bench.core.task import Task
from fad_bench.synthetic.adversarial.flips import flip_budget, flipped, is_linked, linked_pairs
from fad_bench.synthetic.adversarial.surrogate import SurrogateAttack
from fad_bench.synthetic.distinct import first_distinct


@register_attack("dice")
@dataclass(kw_only=True)
class DICE(SurrogateAttack):
    """Remove random edges within classes, and add as many between them (Waniek et al., 2018).

    The published attack knows every label. Here a surrogate's predictions stand in for those that
    the task does not hold. Where one kind of flip runs out, the other makes up the budget.

    Parameters
    ----------
    rate : flips, as a share of the edges.
    """

    threat_model = (
        "The attacker knows the graph, the features and the training and validation labels, "
        "guesses the other labels, and flips pairs of accounts at random to mix the classes."
    )

    rate: Share = 0.05
    stage: Literal["poisoning", "evasion"] = "poisoning"

    def craft(self, task: Task, targets: Ints, model: Detector) -> Ints:
        classes, known = model.class_scores(task.graph).argmax(axis=1), task.train + task.val
        classes[known.nodes] = known.classes
        return mixing_flips(
            task.graph, classes, flip_budget(task.graph, self.rate), task.rng("dice")
        )

    def apply(self, graph: Graph, targets: Ints, changes: Ints) -> Graph:
        return flipped(graph, changes)


def mixing_flips(graph: Graph, classes: Ints, budget: int, rng: np.random.Generator) -> Ints:
    linked = linked_pairs(graph)
    internal = rng.permutation(linked[np.equal(*(classes[end] for end in unpack(linked)))])
    sizes = np.bincount(classes)
    free = (len(classes) ** 2 - sizes @ sizes) // 2 - (len(linked) - len(internal))
    n_removed = min(max(budget // 2, budget - free), len(internal))

    by_class, ends = np.argsort(classes, kind="stable"), np.cumsum(sizes)
    outsiders = len(classes) - sizes[classes]

    def external(count: int) -> tuple[Ints, Ints]:
        first = rng.choice(len(classes), count, p=outsiders / outsiders.sum())
        second = by_class[(ends[classes[first]] + rng.integers(outsiders[first])) % len(classes)]
        low, high = np.minimum(first, second), np.maximum(first, second)
        new = ~is_linked(graph, pack(low, high))
        return low[new], high[new]

    added = first_distinct(external, min(budget - n_removed, free))
    return np.r_[internal[:n_removed], pack(*added)]

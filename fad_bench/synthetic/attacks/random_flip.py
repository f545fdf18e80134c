"""Random flips: the control for every attack on edges."""

from dataclasses import dataclass
from typing import Literal

from fad_bench.core.arrays import Ints
from fad_bench.core.attack import GraphAttack, register_attack
from fad_bench.core.detector import Detector
from fad_bench.core.graph import Graph
from fad_bench.core.spec import Share
from fad_bench.core.task import Task
from fad_bench.synthetic.adversarial.flips import flip_budget, flipped, random_pairs


@register_attack("random-flip")
@dataclass(kw_only=True)
class RandomFlip(GraphAttack):
    """Flip uniformly drawn pairs, `rate` times as many as there are edges.

    In a sparse graph nearly all of them become new edges. A higher rate extends a lower one.
    """

    threat_model = "The attacker knows nothing, and flips pairs of accounts at random."

    rate: Share = 0.05
    stage: Literal["poisoning", "evasion"] = "poisoning"

    def perturb(self, task: Task, targets: Ints, victim: Detector | None = None) -> Graph:
        graph = task.graph
        pairs = random_pairs(graph.n_nodes, flip_budget(graph, 1), task.rng("random flips"))
        return flipped(graph, pairs[: flip_budget(graph, self.rate)])

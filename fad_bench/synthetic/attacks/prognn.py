"""The Metattack graphs published with Pro-GNN."""

from dataclasses import dataclass

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.core.attack import GraphAttack, register_attack
from fad_bench.core.detector import Detector
from fad_bench.core.errors import InputError, UnmetNeedError
from fad_bench.core.graph import Graph
from fad_bench.core.task import Task
from fad_bench.datasets.named.prognn import NAME_BY_SIZE, RATES, read_attacked, read_component
from fad_bench.synthetic.adversarial.flips import linked_pairs


@register_attack("prognn")
@dataclass(kw_only=True)
class ProGNN(GraphAttack):
    """Jin et al.'s Meta-Self graphs (KDD 2020), for `cora-lcc` and `citeseer-lcc`.

    They were made against the official split, and would be much weaker against another.
    """

    threat_model = (
        "Published Metattack graphs: the attacker knew the graph, the features and the training "
        "labels, and flipped any pairs of accounts before training."
    )
    uses_model = True

    rate: float = 0.05

    def __post_init__(self) -> None:
        if self.rate not in (0, *RATES):
            rates = ", ".join(map(str, RATES))
            raise InputError(f"prognn: the published rates are {rates}. For others, use metattack.")

    def perturb(self, task: Task, targets: Ints, victim: Detector | None = None) -> Graph:
        name = NAME_BY_SIZE.get(task.graph.n_nodes)
        if name is None or not _is_published(name, task):
            raise UnmetNeedError(
                "prognn has graphs only for cora-lcc and citeseer-lcc under their official split. "
                "Elsewhere, use metattack."
            )
        if not self.rate:
            return task.graph
        attacked = read_attacked(name, self.rate)
        return task.graph.with_edges(attacked.sources(), attacked.indices)


def _is_published(name: str, task: Task) -> bool:
    clean = read_component(name)
    same_split = np.array_equal(task.train.nodes, np.sort(clean.official[0][0]))
    return same_split and np.array_equal(linked_pairs(task.graph), linked_pairs(clean.graph))

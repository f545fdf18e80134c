"""ARI-FGSM: fakes edit their own attributes."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from fad_bench.core.arrays import Ints, Matrix
from fad_bench.core.attack import register_attack
from fad_bench.core.detector import Detector
from fad_bench.core.errors import UnmetNeedError
from fad_bench.core.graph import Graph
from fad_bench.core.ranking import Ranking
from fad_bench.core.spec import Natural, Positive
from fad_bench.core.task import Task
from fad_bench.synthetic.adversarial.attributes import Attributes, check_fakes_with_features
from fad_bench.synthetic.adversarial.gradients import suspicion
from fad_bench.synthetic.adversarial.surrogate import SurrogateAttack


@register_attack("ari-fgsm")
@dataclass(kw_only=True)
class ARIFGSM(SurrogateAttack):
    """Attribute Random Iteration FGSM (Liu et al.), as the survey describes it.

    In each step, every fake test account that the model still flags moves one random numeric
    attribute against the sign of the gradient, within that attribute's range in the data. Flags,
    text embeddings and missing values stay, and counts stay whole. The defaults are ours. An
    account is flagged if it is above even odds or above the best threshold on validation.

    Parameters
    ----------
    adaptive : whether to attack each method itself, rather than the surrogate once.
    steps : the most edits per account.
    step : the size of an edit, in standard deviations of the attribute.
    """

    threat_model = (
        "The attacker runs the fake test accounts, knows the graph, the features and the training "
        "and validation labels, and edits those accounts' numeric attributes after training."
    )
    stage = "evasion"
    owns_fakes = True

    adaptive: bool = False
    steps: Natural = 20
    step: Positive = 0.25

    def check(self, task: Task) -> None:
        check_fakes_with_features("ari-fgsm", task)
        if not Attributes.of(task.graph).is_quantity.any():
            raise UnmetNeedError("ari-fgsm needs a numeric attribute that is not a flag or text.")

    def craft(self, task: Task, targets: Ints, model: Detector) -> Matrix:
        graph, rng, attributes = task.graph, task.rng("ari-fgsm"), Attributes.of(task.graph)
        assert graph.features is not None
        sizes = self.step * attributes.deviation
        sizes = np.where(attributes.is_whole, np.ceil(sizes), sizes)
        validation = Ranking(model.score(graph)[task.val.nodes], task.val.classes)
        threshold = float(np.fmin(validation.best_threshold(), 0))

        def still_flagged(odds: Tensor) -> Tensor:
            return odds[torch.tensor(targets)].clamp_min(threshold).sum()

        rows = graph.features[targets]
        for _ in range(self.steps):
            odds, gradient = suspicion(model, self.apply(graph, targets, rows), still_flagged)
            if not len(flagged := np.flatnonzero(odds[targets] >= threshold)):
                break
            columns = rng.choice(np.flatnonzero(attributes.is_quantity), len(flagged))
            moves = sizes[columns] * np.sign(gradient[targets[flagged], columns])
            rows[flagged, columns] -= moves
            rows = attributes.clipped(rows)
        return rows

    def apply(self, graph: Graph, targets: Ints, changes: Matrix) -> Graph:
        features = np.array(graph.features)
        features[targets] = changes
        return replace(graph, features=features)

"""Blending methods, for labels on which none can be chosen.

Bans come from old rules. Cross-validation on them rewards the method that copies those rules,
which is the worst at finding the fakes that the rules missed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fad_bench.api.detection.scoring import Scored, detector, score
from fad_bench.core.arrays import Floats
from fad_bench.core.errors import UnmetNeedError
from fad_bench.core.ranking import Ranking
from fad_bench.core.task import FAKE, REAL, Task

_FOLDS = 5
_LEARNER_WEIGHT, _LEARNER_TOP = 1 / 3, 0.1


def blend_of(specs: Sequence[str], task: Task, say: Callable[[str], None]) -> Scored:
    """Score with all of the methods that can run."""
    parts = {}
    for spec in specs:
        try:
            parts[spec] = score(spec, task).scores
        except UnmetNeedError as error:
            say(f"Skipped {spec}: {error}")
    if not parts:
        raise UnmetNeedError(f"None of {', '.join(specs)} can run on this data.")
    _check_on_held_out(list(parts), task, say)
    return Scored(f"a blend of {', '.join(parts)}", _blended(parts, task))


def _blended(parts: dict[str, Floats], task: Task) -> Floats:
    """The weighted mean over families of -log10(the share of unlabelled accounts as suspect).

    Beside propagation, which only starts from the bans, a learner has less say, and the same for
    all of its top tenth: the very top is where it copies the rules.
    """
    infos = {spec: detector(spec).info for spec in parts}
    propagates = not all(info.inductive for info in infos.values())
    surprises, weights, others = defaultdict(list), {}, task.candidates()
    for spec, scores in parts.items():
        as_high = len(others) - np.searchsorted(np.sort(scores[others]), scores)
        share, info = (as_high + 1) / (len(others) + 1), infos[spec]
        is_junior = propagates and info.inductive
        surprises[info.family].append(-np.log10(np.maximum(share, _LEARNER_TOP * is_junior)))
        weights[info.family] = _LEARNER_WEIGHT if is_junior else 1.0
    means = [np.mean(members, axis=0) for members in surprises.values()]
    return np.average(means, axis=0, weights=list(weights.values()))


def _check_on_held_out(specs: list[str], task: Task, say: Callable[[str], None]) -> None:
    """Say how well the blend recovers a fifth of the labels when they are hidden."""
    label = FAKE if len(task.train.fake_nodes) > len(task.train.real_nodes) else REAL
    is_held = (task.train.folds(_FOLDS, task.rng("folds")) == 0) & (task.train.classes == label)
    others = task.candidates()
    if task.train.counts()[label] < 2 * _FOLDS or not len(others):
        return
    rest = replace(task, train=task.train[~is_held])
    scores = _blended({spec: score(spec, rest).scores for spec in specs}, rest)
    held = task.train.nodes[is_held]
    classes = np.repeat([label, 1 - label], [len(held), len(others)])
    auc = Ranking(scores[np.r_[held, others]], classes).auc()
    say(
        f"With {len(held):,} {'bans' if label == FAKE else 'real accounts'} hidden, it told them "
        f"from unlabelled accounts with AUC {auc:.3f}. Expect less on accounts unlike those known."
    )

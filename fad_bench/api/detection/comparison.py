"""Choosing among methods by cross-validation on the known labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from fad_bench.api.detection.scoring import Scored, score
from fad_bench.core.errors import UnmetNeedError
from fad_bench.core.ranking import Ranking
from fad_bench.core.task import Task

_LARGE = 200_000  # accounts, from which three folds are used in place of five


def best_of(specs: Sequence[str], task: Task, say: Callable[[str], None]) -> Scored:
    """Score with the method that has the best mean AUC. Of equals, the first listed wins."""
    n_real, n_fake = task.train.counts()
    count = int(min(3 if task.graph.n_nodes >= _LARGE else 5, n_real, n_fake))
    say(f"{count}-fold cross-validation on {n_fake:,} fake and {n_real:,} real accounts:")
    results, width = {}, max(map(len, specs))
    for spec in specs:
        try:
            auc, auprc = results[spec] = _cross_validated(spec, task, count)
            say(f"  {spec:<{width}}  AUC {auc:.3f}  AUPRC {auprc:.3f}")
        except UnmetNeedError as error:
            say(f"  {spec:<{width}}  skipped: {error}")
    if not results:
        raise UnmetNeedError(f"None of {', '.join(specs)} can run on this data.")
    best = max(results, key=results.__getitem__)
    say(f"{best} won with AUC {results[best][0]:.3f}, on accounts like the labelled ones.")
    if min(n_real, n_fake) < 20:
        say("With so few labels, that figure is rough.")
    return score(best, task)


def _cross_validated(spec: str, task: Task, count: int) -> tuple[float, float]:
    fold, figures = task.train.folds(count, task.rng("folds")), []
    for number in range(count):
        held = task.train[fold == number]
        scores = score(spec, replace(task, train=task.train[fold != number]), presume=False).scores
        ranking = Ranking(scores[held.nodes], held.classes)
        figures.append((ranking.auc(), ranking.auprc()))
    auc, auprc = np.mean(figures, axis=0)
    return float(auc), float(auprc)

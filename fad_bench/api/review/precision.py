"""How many of a queue's accounts to expect to be fake."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Floats, Ints

FEWEST_PER_CLASS = 5
RESAMPLES = 200
MOST_LABELS = 5000


class Estimate(NamedTuple):
    precision: float
    low: float
    high: float


def expected_precision(
    queue: Floats, sample: Floats, classes: Ints, rng: np.random.Generator
) -> Estimate | None:
    """Fit the chance of being fake to a random sample's held-out scores; average it over the queue.

    Scores are probabilities. The 95% interval is a bootstrap over the sample, and over the
    queue's own luck. None means too few labels.
    """
    if np.bincount(classes, minlength=2).min() < FEWEST_PER_CLASS or not len(queue):
        return None
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    queue, sample = (logit(scores.clip(1e-9, 1 - 1e-9))[:, None] for scores in (queue, sample))
    rows = rng.permutation(len(sample))[:MOST_LABELS]

    def chances(weights: Floats) -> Floats:
        model = LogisticRegression(C=10).fit(sample[rows], classes[rows], weights)
        return model.predict_proba(queue)[:, 1]

    # Exponential weights are a bootstrap that never loses a class.
    draws = [
        np.mean(rng.random(len(queue)) < chances(rng.exponential(size=len(rows))))
        for _ in range(RESAMPLES)
    ]
    return Estimate(chances(np.ones(len(rows))).mean(), *np.quantile(draws, [0.025, 0.975]))

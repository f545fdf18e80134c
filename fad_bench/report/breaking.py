"""Breaking points: where a sweep first takes a method's mean score below a level."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Floats

RESAMPLES = 1000


class BreakingPoint(NamedTuple):
    """-inf and +inf mean below and above the sweep's values. The interval is NaN for one seed."""

    value: float
    low: float
    high: float


def is_geometric(values: Floats) -> bool:
    """Whether values are spread over so many sizes that they belong on a log scale."""
    return bool(values.min() > 0 and values.max() >= 10 * values.min())


def breaking_point(values: Floats, scores: Floats, level: str) -> BreakingPoint:
    """Interpolate the first fall of the mean, with a 95% bootstrap interval over the seeds.

    `values` run from the easiest to the hardest, and `scores` has a row per seed. `level` is a
    score, or a percentage of the score at the easiest value.
    """
    draws = np.random.default_rng(0).integers(len(scores), size=(RESAMPLES, len(scores)))
    means = np.vstack([scores.mean(axis=0), scores[draws].mean(axis=1)])
    cut = means[:, 0] * float(level[:-1]) / 100 if level.endswith("%") else float(level)
    excess = means - np.reshape(cut, (-1, 1))
    after = (excess < 0).argmax(axis=1)
    before = np.maximum(after - 1, 0)
    above, below = (np.take_along_axis(excess, at[:, None], axis=1)[:, 0] for at in (before, after))
    share = above / np.where(after > 0, above - below, 1)
    scale, unscale = (np.log, np.exp) if is_geometric(values) else (np.asarray, np.asarray)
    harder = np.inf if values[-1] > values[0] else -np.inf
    between = scale(values)[before] + share * (scale(values)[after] - scale(values)[before])
    points = np.where(after > 0, unscale(between), np.where(below < 0, -harder, harder))
    low, high = np.sort(points[1:])[[RESAMPLES // 40, -1 - RESAMPLES // 40]]
    return BreakingPoint(points[0], *((low, high) if len(scores) > 1 else (np.nan, np.nan)))

import numpy as np
import pytest

from fad_bench.report.breaking import breaking_point


@pytest.mark.parametrize(
    ("values", "scores", "level", "expected"),
    [
        ([0, 10, 20], [1.0, 0.95, 0.75], "0.9", 12.5),
        ([10, 100, 1000], [1.0, 0.8, 0.95], "0.9", 10**1.5),
        ([0, 10], [0.8, 0.4], "75%", 5),
        ([8, 4, 2], [1.0, 1.0, 0.8], "0.9", 3),
        ([1, 2], [1.0, 0.95], "0.9", np.inf),
        ([1, 2], [0.8, 0.7], "0.9", -np.inf),
        ([2, 1], [1.0, 0.95], "0.9", -np.inf),
    ],
)
def test_worked_examples(values, scores, level, expected):
    point = breaking_point(np.array(values, float), np.array([scores]), level)
    assert point.value == pytest.approx(expected)
    assert np.isnan(point.low)


def test_the_interval_is_that_of_the_seeds_mean():
    falls_at = np.random.default_rng(0).normal(5, 1, (100, 1))
    values = np.array([0.0, 10.0])
    value, low, high = breaking_point(values, 0.9 - 0.01 * (values - falls_at), "0.9")
    assert value == pytest.approx(falls_at.mean())
    assert (value - low, high - value) == pytest.approx([1.96 * falls_at.std() / 10] * 2, rel=0.15)

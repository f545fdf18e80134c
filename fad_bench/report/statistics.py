"""Intervals and ranks."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def margins(grouped: Any) -> Any:
    """The half-width of the 95% Student interval of each group's mean. NaN for a single value."""
    return grouped.sem() * stdtrit(grouped.count() - 1, 0.975)


def ranks(scores: pd.Series, higher_is_better: bool, ties: str = "average") -> pd.Series:
    """1 for the best. Scores that differ only by rounding error tie."""
    return np.round(scores, 10).rank(ascending=not higher_is_better, method=ties)

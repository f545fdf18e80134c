"""DeepGL's choice of features: log binning, and pruning of those that agree with an earlier one."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from fad_bench.core.arrays import Ints, Matrix


def log_bins(rows: Matrix, alpha: float = 0.5) -> Ints:
    """Per column, the lowest share `alpha` in bin 0, that share of the rest in bin 1, and so on.

    Equal values share the bin of the first of them.
    """
    bins = np.empty(rows.shape, dtype=np.int16)
    for column, values in enumerate(rows.T):
        below = np.searchsorted(np.sort(values), values) / len(values)
        bins[:, column] = np.log1p(-below) / np.log1p(-alpha) + 1e-9
    return bins


def distinct_columns(rows: Matrix, similarity: float) -> Ints:
    """The earliest column of each group, in order.

    Two columns are grouped if they put more than the share `similarity` of rows in equal bins.
    """
    bins = log_bins(rows)
    agreement = np.array([(bins == column[:, None]).mean(axis=0) for column in bins.T])
    groups = connected_components(agreement > similarity, directed=False)[1]
    return np.sort(np.unique(groups, return_index=True)[1])

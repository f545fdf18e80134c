"""Sums over arcs of a ReLU of both ends, with nothing stored per arc."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Matrix
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel


@parallel
def active_sums(
    indptr: Array, indices: Array, own: Matrix, other: Matrix, values: Matrix
) -> tuple[Matrix, Matrix]:
    """Per column, the sum of values[v] and the count, over arcs with own[u] + other[v] > 0."""
    sums, counts = np.zeros_like(own), np.zeros_like(own)
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            for arc in range(indptr[node], indptr[node + 1]):
                sender = indices[arc]
                for column in range(own.shape[1]):
                    active = np.float32(own[node, column] + other[sender, column] > 0)
                    sums[node, column] += active * values[sender, column]
                    counts[node, column] += active
    return sums, counts

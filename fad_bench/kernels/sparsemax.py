"""Dot-product attention with a bias per arc and sparsemax weights, fused per row.

Only the length of `width` is used: as part of its type, it lets the inner loops unroll.
"""

from typing import Any

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Matrix
from fad_bench.kernels.jit import CHUNKS, chunk_rows, inlined, vectorised


@inlined
def _threshold(scores: Array, largest: Any) -> float:
    """The cut above which the scores' excesses sum to 1, found with no sort (Michelot, 1986)."""
    cut, kept = np.float64(largest) - 1, len(scores) + 1
    while True:
        total, count = 0.0, 0
        for score in scores:
            total += score * (score > cut)
            count += score > cut
        if not 0 < count < kept:
            return cut
        cut, kept = np.float64((total - 1) / count), count


@vectorised
def attend(
    indptr: Array,
    indices: Array,
    queries: Array,
    keys: Array,
    values: Array,
    bias: Matrix,
    width: tuple[int, ...],
    weights: Matrix,
    out: Array,
) -> None:
    """Fill `weights`, (heads, arcs), and add the weighted values to `out`, which starts at 0."""
    scale = np.float32(len(width) ** -0.5)
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            start, stop = indptr[node], indptr[node + 1]
            for head in range(queries.shape[1] if start < stop else 0):
                largest = np.float32(-np.inf)
                for arc in range(start, stop):
                    sender, product = indices[arc], np.float32(0.0)
                    for column in range(len(width)):
                        product += queries[node, head, column] * keys[sender, head, column]
                    weights[head, arc] = product * scale + bias[arc, head]
                    largest = max(largest, weights[head, arc])
                cut = _threshold(weights[head, start:stop], largest)
                for arc in range(start, stop):
                    weight = weights[head, arc] = np.float32(max(weights[head, arc] - cut, 0.0))
                    if weight > 0:
                        sender = indices[arc]
                        for column in range(len(width)):
                            out[node, head, column] += weight * values[sender, head, column]


@vectorised
def attend_backward(
    indptr: Array,
    indices: Array,
    queries: Array,
    keys: Array,
    values: Array,
    weights: Matrix,
    gradient: Array,
    width: tuple[int, ...],
    of_queries: Array,
    of_keys: Array,
    of_values: Array,
    of_bias: Matrix,
) -> None:
    """Add to the four gradients, which start at 0. Arcs of weight 0 cost one comparison.

    A kept arc's score has the gradient of its weight, less the mean of that over the kept arcs.
    Each thread takes a head, so that two never add to the same sender.
    """
    scale = np.float32(len(width) ** -0.5)
    for turn in prange(queries.shape[1]):
        head = np.int64(turn)
        for node in range(len(indptr) - 1):
            total, kept = np.float32(0.0), 0
            for arc in range(indptr[node], indptr[node + 1]):
                if weights[head, arc] > 0:
                    sender, weight, product = indices[arc], weights[head, arc], np.float32(0.0)
                    for column in range(len(width)):
                        product += gradient[node, head, column] * values[sender, head, column]
                        of_values[sender, head, column] += weight * gradient[node, head, column]
                    of_bias[head, arc] = product
                    total += product
                    kept += 1
            for arc in range(indptr[node], indptr[node + 1]):
                if weights[head, arc] > 0:
                    centred = of_bias[head, arc] - total / np.float32(kept)
                    of_bias[head, arc] = centred
                    sender, step = indices[arc], centred * scale
                    for column in range(len(width)):
                        of_queries[node, head, column] += step * keys[sender, head, column]
                        of_keys[sender, head, column] += step * queries[node, head, column]

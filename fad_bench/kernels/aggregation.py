"""Sums and maxima of feature rows over neighbours, in single precision."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Matrix
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel, vectorised

_NARROW = 6  # below this width, a column at a time in a register beats whole rows


def sum_rows(indptr: Array, indices: Array, values: Matrix, weights: Array | None = None) -> Matrix:
    """out[u] = the sum over the arcs u -> v of weight * values[v].

    `weights` has a row per arc. With H columns, each weighs its own H-th of the values' columns.
    """
    values = np.require(values, np.float32, ["C", "W"])
    out = np.empty((len(indptr) - 1, values.shape[1]), dtype=np.float32)
    _sum_rows(indptr, indices, values, weights, out)
    return out


@parallel
def _sum_rows(
    indptr: Array, indices: Array, values: Matrix, weights: Array | None, out: Matrix
) -> None:
    heads = 1 if weights is None else weights.shape[1]
    width = values.shape[1] // heads
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            start, stop = np.int64(indptr[node]), np.int64(indptr[node + 1])
            for head in range(heads):
                low, high = head * width, (head + 1) * width
                if width < _NARROW:
                    for column in range(np.uint64(low), np.uint64(high)):
                        total = np.float32(0.0)
                        for arc in range(indptr[node], indptr[node + 1]):
                            value = values[indices[arc], column]
                            total += value if weights is None else weights[arc, head] * value
                        out[node, column] = total
                    continue
                columns = range(np.uint64(low), np.uint64(high))
                for column in columns:
                    out[node, column] = 0.0
                rest = start + (stop - start) % 4
                for k in range(start, rest):
                    a, wa = indices[k], np.float32(1.0)
                    if weights is not None:
                        wa = weights[k, head]
                    for column in columns:
                        out[node, column] += wa * values[a, column]
                for k in range(rest, stop, 4):  # four rows a pass: a quarter of the stores
                    a, b, c, d = indices[k], indices[k + 1], indices[k + 2], indices[k + 3]
                    wa = wb = wc = wd = np.float32(1.0)
                    if weights is not None:
                        wa, wb = weights[k, head], weights[k + 1, head]
                        wc, wd = weights[k + 2, head], weights[k + 3, head]
                    for column in columns:
                        out[node, column] += (wa * values[a, column] + wb * values[b, column]) + (
                            wc * values[c, column] + wd * values[d, column]
                        )


def max_rows(indptr: Array, indices: Array, values: Matrix) -> Matrix:
    """out[u] = the largest values[v] over the arcs u -> v, or 0 where there is none."""
    values = np.require(values, np.float32, ["C", "W"])
    out = np.zeros((len(indptr) - 1, values.shape[1]), dtype=np.float32)
    _max_rows(indptr, indices, values, out)
    return out


@parallel
def _max_rows(indptr: Array, indices: Array, values: Matrix, out: Matrix) -> None:
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            for arc in range(indptr[node], indptr[node + 1]):
                neighbour, is_first = indices[arc], arc == indptr[node]
                for column in range(values.shape[1]):
                    value = values[neighbour, column]
                    out[node, column] = value if is_first else max(value, out[node, column])


@vectorised
def dot_rows(indptr: Array, indices: Array, left: Array, right: Array, out: Matrix) -> None:
    """out[arc, h] = left[u, h] . right[v, h] for each arc u -> v and head h."""
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            for arc in range(indptr[node], indptr[node + 1]):
                neighbour = indices[arc]
                for head in range(left.shape[1]):
                    total = np.float32(0.0)
                    for column in range(left.shape[2]):
                        total += left[node, head, column] * right[neighbour, head, column]
                    out[arc, head] = total

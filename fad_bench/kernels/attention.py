"""Softmax over each row's arcs, and additive attention with no per-arc storage."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Floats, Matrix
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel

MAX_LOGIT = 300.0  # two factors of exp(300) still fit in double precision


@parallel
def softmax_rows(indptr: Array, scores: Matrix, out: Matrix) -> None:
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            arcs = range(indptr[node], indptr[node + 1])
            for head in range(scores.shape[1]):
                largest, total = np.float32(-np.inf), np.float32(0.0)
                for arc in arcs:
                    largest = max(largest, scores[arc, head])
                for arc in arcs:
                    out[arc, head] = np.exp(scores[arc, head] - largest)
                    total += out[arc, head]
                for arc in arcs:
                    out[arc, head] /= total


@parallel
def attend(
    indptr: Array,
    indices: Array,
    own: Floats,
    other: Floats,
    values: Array,
    width: tuple[int, ...],
    normalise: bool,
    sums: Array,
    totals: Floats,
) -> None:
    """The weighted sums behind GAT's forward and backward passes.

    exp(LeakyReLU(a + b)) is the larger of exp(a) exp(b) and exp(sa) exp(sb), with s the slope.
    So with those factors given per node and head, in the last axis of `own` and `other`, an arc
    needs no exponential. sums[side, u, h] adds weight * values[v, h] over the arcs on each side of
    the kink, which is all that the gradients need. totals[side, u, h] adds the weights, times the
    third factor of `other`. With `normalise`, the sums are divided by the row's total.

    Only the length of `width` is used: as part of its type, it lets the inner loop unroll.
    """
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        longest = max([indptr[node + 1] - indptr[node] for node in range(first, end)] + [indptr[0]])
        weights, sides = np.empty(longest), np.empty(longest, dtype=np.uint8)
        both = np.empty((2, len(width)), dtype=np.float32)
        for node in range(first, end):
            start = indptr[node]
            arcs = range(start, indptr[node + 1])
            for head in range(own.shape[1]):
                steep, shallow = own[node, head, 0], own[node, head, 1]
                total = below = 0.0
                for arc in arcs:
                    neighbour = indices[arc]
                    high = steep * other[neighbour, head, 0]
                    low = shallow * other[neighbour, head, 1]
                    weights[arc - start], sides[arc - start] = max(high, low), high <= low
                    share = max(high, low) * other[neighbour, head, 2]
                    total += share
                    below += share * (high <= low)
                totals[0, node, head], totals[1, node, head] = total - below, below
                scale = 1.0 / total if normalise else 1.0
                for column in range(len(width)):
                    both[0, column] = both[1, column] = 0.0
                for arc in arcs:
                    neighbour, side = indices[arc], sides[arc - start]
                    weight = np.float32(weights[arc - start] * scale)
                    for column in range(len(width)):
                        both[side, column] += weight * values[neighbour, head, column]
                for column in range(len(width)):
                    sums[0, node, head, column] = both[0, column]
                    sums[1, node, head, column] = both[1, column]

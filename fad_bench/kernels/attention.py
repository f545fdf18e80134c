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
    """
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        longest = max([indptr[node + 1] - indptr[node] for node in range(first, end)] + [indptr[0]])
        columns = range(np.uint64(0), np.uint64(values.shape[2]))
        senders, weights = np.empty(longest, dtype=np.uint32), np.empty(longest)
        for node in range(first, end):
            count = np.int64(indptr[node + 1] - indptr[node])
            for head in range(own.shape[1]):
                steep, shallow = own[node, head, 0], own[node, head, 1]
                front, back, total, below = 0, count - 1, 0.0, 0.0
                # Each side of the kink fills one end. A branch would miss half of the time.
                for arc in range(indptr[node], indptr[node + 1]):
                    neighbour = indices[arc]
                    high = steep * other[neighbour, head, 0]
                    low = shallow * other[neighbour, head, 1]
                    senders[np.uint64(front)] = senders[np.uint64(back)] = neighbour
                    larger = high if high > low else low
                    weights[np.uint64(front)] = weights[np.uint64(back)] = larger
                    front, back = front + (high > low), back - (high <= low)
                for k in range(np.uint64(front)):
                    total += weights[k] * other[senders[k], head, 2]
                for k in range(np.uint64(front), np.uint64(count)):
                    below += weights[k] * other[senders[k], head, 2]
                totals[0, node, head], totals[1, node, head] = total, below
                scale = 1.0 / (total + below) if normalise else 1.0
                for side in range(2):
                    start, stop = (front, count) if side else (0, front)
                    rest = start + (stop - start) % 4
                    for column in columns:
                        sums[side, node, head, column] = 0.0
                    for k in range(start, rest):
                        a, wa = senders[k], np.float32(weights[k] * scale)
                        for column in columns:
                            sums[side, node, head, column] += wa * values[a, head, column]
                    for k in range(rest, stop, 4):  # four rows a pass: a quarter of the stores
                        a, b, c, d = senders[k], senders[k + 1], senders[k + 2], senders[k + 3]
                        wa, wb = np.float32(weights[k] * scale), np.float32(weights[k + 1] * scale)
                        wc = np.float32(weights[k + 2] * scale)
                        wd = np.float32(weights[k + 3] * scale)
                        for column in columns:
                            two = wa * values[a, head, column] + wb * values[b, head, column]
                            others = wc * values[c, head, column] + wd * values[d, head, column]
                            sums[side, node, head, column] += two + others

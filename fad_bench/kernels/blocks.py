"""Neighbour sampling: the arcs into a batch of nodes, and compact numbers for their senders."""

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.kernels.jit import serial


def arcs_of(indptr: Ints, rows: Ints, fanout: int | None = None, key: int = 0) -> tuple[Ints, Ints]:
    """The `indptr` of these rows alone, and the positions of their arcs.

    A row with more than `fanout` arcs keeps that many, drawn evenly and without replacement.
    """
    starts = indptr[rows]
    degrees = indptr[rows + 1] - starts
    counts = degrees if fanout is None else np.minimum(degrees, fanout)
    kept = np.concatenate([[0], np.cumsum(counts)])
    if fanout is None:
        return kept, np.repeat(starts - kept[:-1], counts) + np.arange(kept[-1])
    draws = np.random.default_rng(key).random(kept[-1])
    return kept, _sample(starts, degrees, kept, draws)


@serial
def _sample(starts: Ints, degrees: Ints, kept: Ints, draws: np.ndarray) -> Ints:
    """Floyd's algorithm, whose cost does not grow with a hub's degree."""
    arcs = np.empty(len(draws), dtype=np.int64)
    for row in range(len(starts)):
        first, end = kept[row], kept[row + 1]
        for slot in range(first, end):
            newest = degrees[row] - (end - slot)
            arcs[slot] = starts[row] + int(draws[slot] * (newest + 1))
            for earlier in range(first, slot):
                if arcs[earlier] == arcs[slot]:
                    arcs[slot] = starts[row] + newest
                    break
    return arcs


@serial
def renumbered(first: Ints, others: Ints, n_nodes: int) -> tuple[Ints, Ints]:
    """The distinct nodes, starting with `first`, and the place of each of `others` among them."""
    place = np.zeros(n_nodes, dtype=np.int32)  # counted from 1, so untouched pages cost nothing
    nodes = np.empty(len(first) + len(others), dtype=np.int64)
    places = np.empty(len(others), dtype=np.int32)
    count = len(first)
    for position in range(count):
        nodes[position], place[first[position]] = first[position], position + 1
    for position in range(len(others)):
        node = others[position]
        if place[node] == 0:
            nodes[count] = node
            count += 1
            place[node] = count
        places[position] = place[node] - 1
    return nodes[:count], places

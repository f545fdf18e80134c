"""Persistent homology of ego networks, in dimensions 0 and 1."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel, serial

_ABSENT = 2**15


def betti_curves(links: Graph, levels: Ints, n_levels: int, size: int) -> Ints:
    """For each node and level, the components and the loops among the node's neighbours.

    `levels` says when each edge appears. A neighbour appears with its edge to the node, and only
    the first `size` count. Triangles are filled in. The node itself is left out, since it would
    fill every loop. The result has the shape (nodes, 2, n_levels).
    """
    curves = np.zeros((links.n_nodes, 2, n_levels), dtype=np.int32)
    _betti_curves(links.indptr, links.indices, levels.astype(np.int64), size, curves)
    return curves


@parallel
def _betti_curves(indptr: Array, indices: Array, levels: Ints, size: int, curves: Ints) -> None:
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            _sweep(_filtration(indptr, indices, levels, node, size), curves[node])


@serial
def _filtration(indptr: Array, indices: Array, levels: Ints, node: int, size: int) -> Ints:
    """When each neighbour appears, on the diagonal, and each edge between two, below it."""
    arcs = indptr[node] + np.argsort(levels[indptr[node] : indptr[node + 1]], kind="mergesort")
    arcs = arcs[:size]
    appears = np.full((len(arcs), len(arcs)), _ABSENT)
    for later, arc in enumerate(arcs):
        appears[later, later] = levels[arc]
        start = indptr[indices[arc]]
        row = indices[start : indptr[indices[arc] + 1]]
        for earlier in range(later):
            place = np.searchsorted(row, indices[arcs[earlier]])
            if place < len(row) and row[place] == indices[arcs[earlier]]:
                appears[later, earlier] = max(levels[arc], levels[start + place])
    return appears


@serial
def _sweep(appears: Ints, curves: Ints) -> None:
    size = len(appears)
    most_edges = size * (size - 1) // 2
    number, component = np.full((size, size), -1), np.arange(size)
    # The boundaries of filled triangles, as bit sets of edges, each stored under its last edge.
    boundaries = np.zeros((most_edges + 1, most_edges // 64 + 1), dtype=np.uint64)
    n_edges = n_components = n_loops = 0
    for level in range(curves.shape[1]):
        for u in range(size):
            n_components += appears[u, u] == level
            for v in range(u):
                if appears[u, v] != level:
                    continue
                number[u, v] = number[v, u] = n_edges
                n_edges += 1
                absorbed, absorbing = component[u], component[v]
                if absorbed != absorbing:
                    n_components -= 1
                    for w in range(size):
                        if component[w] == absorbed:
                            component[w] = absorbing
                    continue
                n_loops += 1
                for w in range(size):
                    if n_loops and number[u, w] >= 0 and number[v, w] >= 0:
                        n_loops -= _fills_loop(boundaries, number[u, v], number[u, w], number[v, w])
        curves[0, level], curves[1, level] = n_components, n_loops


@serial
def _fills_loop(boundaries: Array, last: int, second: int, third: int) -> bool:
    """Whether a triangle's boundary is independent of the stored ones, modulo 2. If so, keep it."""
    column, one = boundaries[-1], np.uint64(1)
    column[:] = 0
    for edge in (last, second, third):
        column[edge // 64] |= one << np.uint64(edge % 64)
    for edge in range(last, -1, -1):
        if column[edge // 64] >> np.uint64(edge % 64) & one:
            is_new = not boundaries[edge, edge // 64]
            for word in range(len(column)):
                if is_new:
                    boundaries[edge, word] = column[word]
                else:
                    column[word] ^= boundaries[edge, word]
            if is_new:
                return True
    return False

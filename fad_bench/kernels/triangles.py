"""Common neighbours and cores of a simple undirected graph."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel, serial


def twin_arcs(graph: Graph) -> Ints:
    """The position of each arc's reverse."""
    return _twin_arcs(*graph.csr)


@serial
def _twin_arcs(indptr: Array, indices: Array) -> Ints:
    # Rows are sorted, so the arcs into a node are met in the order of that node's own row.
    next_free, twins = indptr.astype(np.int64), np.empty(len(indices), dtype=np.int64)
    for arc, target in enumerate(indices):
        twins[arc] = next_free[target]
        next_free[target] += 1
    return twins


@shared_array
def common_neighbours(graph: Graph) -> Ints:
    """For each arc, the number of triangles that its edge is in."""
    counts = np.zeros(len(graph.indices), dtype=np.int32)
    _common_neighbours(*graph.csr, twin_arcs(graph), counts)
    return counts


@parallel
def _common_neighbours(indptr: Array, indices: Array, twins: Ints, counts: Ints) -> None:
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        marked = np.zeros(len(indptr), dtype=np.uint8)
        for node in range(first, end):
            row = indices[indptr[node] : indptr[node + 1]]
            for neighbour in row:
                marked[neighbour] = 1
            for arc in range(indptr[node], indptr[node + 1]):
                other = np.int64(indices[arc])
                others = indices[indptr[other] : indptr[other + 1]]
                # The end with the longer row does the edge, so a hub's row is never rescanned.
                if len(others) < len(row) or (len(others) == len(row) and other < node):
                    shared = 0
                    for position in range(len(others)):
                        shared += marked[others[position]]
                    counts[arc] = shared
                    counts[twins[arc]] = shared
            for neighbour in row:
                marked[neighbour] = 0


def core_numbers(graph: Graph) -> Ints:
    """The largest k such that each node is in a subgraph whose degrees are all at least k."""
    degree = graph.degrees()
    order = np.argsort(degree, kind="stable")
    bin_start = np.searchsorted(degree[order], np.arange(degree.max(initial=0) + 1))
    _peel(*graph.csr, degree, order, np.argsort(order), bin_start)
    return degree


@serial
def _peel(
    indptr: Array, indices: Array, degree: Ints, order: Ints, position: Ints, bin_start: Ints
) -> None:
    """Batagelj and Zaversnik's bucket algorithm, which leaves core numbers in `degree`."""
    for turn in range(len(order)):
        node = order[turn]
        for neighbour in indices[indptr[node] : indptr[node + 1]]:
            if degree[neighbour] > degree[node]:
                front, place = bin_start[degree[neighbour]], position[neighbour]
                order[place] = order[front]
                position[order[place]] = place
                order[front], position[neighbour] = neighbour, front
                bin_start[degree[neighbour]] += 1
                degree[neighbour] -= 1

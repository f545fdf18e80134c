"""Breadth-first search and connected components."""

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import serial


def breadth_first(graph: Graph, starts: Ints) -> tuple[Ints, Ints]:
    """The nodes reached from `starts` along arcs, nearest first, and every node's hops, or -1."""
    order, hops = np.empty(graph.n_nodes, dtype=np.int64), np.full(graph.n_nodes, -1)
    starts = np.unique(starts)
    order[: len(starts)], hops[starts] = starts, 0
    return order[: _search(*graph.csr, order, len(starts), hops)], hops


@serial
def _search(indptr: Array, indices: Array, queue: Ints, length: int, hops: Ints) -> int:
    head = 0
    while head < length:
        node = queue[head]
        head += 1
        for neighbour in indices[indptr[node] : indptr[node + 1]]:
            if hops[neighbour] < 0:
                hops[neighbour], queue[length] = hops[node] + 1, neighbour
                length += 1
    return length


def components(graph: Graph) -> Ints:
    """A number for each node's connected component, ignoring direction."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(graph.adjacency(), directed=False)[1]


def largest_component(graph: Graph) -> Ints:
    """The nodes of the largest connected component, in ascending order."""
    component = components(graph)
    return np.flatnonzero(component == np.bincount(component, minlength=1).argmax())

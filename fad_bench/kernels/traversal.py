"""Breadth-first search, shortest paths and connected components."""

import numpy as np

from fad_bench.core.arrays import Array, Floats, Ints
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


def arc_betweenness(graph: Graph, starts: Ints) -> Floats:
    """For each arc, how many shortest paths from `starts` use it. Equal paths share one count."""
    load = np.zeros(len(graph.indices))
    for start in starts:
        _add_load(*graph.csr, *breadth_first(graph, start), load)
    return load


@serial
def _add_load(indptr: Array, indices: Array, order: Ints, hops: Ints, load: Floats) -> None:
    """Brandes's accumulation, from the start of one search."""
    paths, beyond = np.zeros(len(hops)), np.zeros(len(hops))
    paths[order[0]] = 1.0
    for node in order:
        for neighbour in indices[indptr[node] : indptr[node + 1]]:
            if hops[neighbour] > hops[node]:
                paths[neighbour] += paths[node]
    for node in order[::-1]:
        for arc in range(indptr[node], indptr[node + 1]):
            neighbour = indices[arc]
            if hops[neighbour] > hops[node]:
                carried = paths[node] / paths[neighbour] * (1 + beyond[neighbour])
                load[arc] += carried
                beyond[node] += carried


def components(graph: Graph) -> Ints:
    """A number for each node's connected component, ignoring direction."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(graph.adjacency(), directed=False)[1]


def largest_component(graph: Graph) -> Ints:
    """The nodes of the largest connected component, in ascending order."""
    component = components(graph)
    return np.flatnonzero(component == np.bincount(component, minlength=1).argmax())

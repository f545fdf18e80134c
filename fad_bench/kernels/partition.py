"""Cutting a graph into parts of equal size with few edges between them."""

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import serial

_PASSES = 10


def partition(graph: Graph, parts: int, rng: np.random.Generator) -> Ints:
    """Each node's part, by restreamed greedy assignment (Nishimura and Ugander, KDD 2013).

    A node joins the part where its neighbours times the room left is largest.
    """
    links, order = graph.undirected(), rng.permutation(graph.n_nodes)
    part = np.full(graph.n_nodes, -1)
    for _ in range(_PASSES):
        _assign(links.indptr, links.indices, order, parts, part)
    return part


@serial
def _assign(indptr: Ints, indices: Ints, order: Ints, parts: int, part: Ints) -> None:
    room, pull = np.full(parts, -(-len(order) // parts)), np.empty(parts)
    for node in order:
        pull[:] = 1e-6  # with no neighbour placed, the emptiest part wins
        for neighbour in indices[indptr[node] : indptr[node + 1]]:
            if part[neighbour] >= 0:
                pull[part[neighbour]] += 1
        pull *= room
        part[node] = pull.argmax()
        room[part[node]] -= 1

"""Growing a graph by preferential attachment."""

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.kernels.jit import serial


@serial
def grow(n_nodes: int, links: int, triads: float, rng: np.random.Generator) -> Array:
    """Holme and Kim's model, from a star; with `triads` = 0, Barabási and Albert's.

    Each new node makes `links` distinct links. After the first, each goes with the chance `triads`
    to a neighbour of its latest preferential pick. Returns a row per edge.
    """
    edges = np.empty(((n_nodes - links) * links, 2), dtype=np.int32)
    ends = edges.reshape(-1)  # a node appears here once per link, so a uniform draw is preferential
    last_linked_by = np.zeros(n_nodes, dtype=np.int32)
    # Neighbour lists share a pool, and move to twice the room when they fill up.
    pool = np.empty(8 * len(edges) if triads else 0, dtype=np.int32)
    lists = np.zeros((n_nodes if triads else 0, 2), dtype=np.int64)  # start and length
    used = 0
    for node in range(links, n_nodes):
        first, pick = (node - links) * links, 0
        for edge in range(first, first + links):
            target = edge if first == 0 else -1
            if first and edge > first and triads and rng.random() < triads:
                start, length = lists[pick]
                offset = int(rng.random() * length)
                for step in range(length):
                    if last_linked_by[pool[start + (offset + step) % length]] != node:
                        target = pool[start + (offset + step) % length]
                        break
            while target < 0 or last_linked_by[target] == node:
                target = pick = ends[int(rng.random() * 2 * first)]
            edges[edge, 0], edges[edge, 1], last_linked_by[target] = node, target, node
        for edge in range(first, first + links if triads else first):
            used = _append(pool, used, lists[node], edges[edge, 1])
            used = _append(pool, used, lists[edges[edge, 1]], node)
    return edges


@serial
def _append(pool: Array, used: int, entry: Array, value: int) -> int:
    start, length = entry[0], entry[1]
    if length & (length - 1) == 0:  # its room is the next power of two
        for position in range(length):
            pool[used + position] = pool[start + position]
        entry[0] = used
        used += max(2 * length, 1)
    pool[entry[0] + length] = value
    entry[1] += 1
    return used

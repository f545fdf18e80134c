"""A capped subgraph around each of some roots, all laid out as one graph of copied nodes."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import serial


class Rooted(NamedTuple):
    """Root r's copies run from starts[r], itself first. `indptr` and `indices` link the copies."""

    starts: Ints
    nodes: Ints
    distances: Ints
    indptr: Ints
    indices: Ints


def rooted_subgraphs(links: Graph, roots: Ints, hops: int, size: int) -> Rooted:
    """The graphs induced on the `size` nodes nearest to each root, within `hops`.

    Where a row of neighbours does not fit, an evenly spaced selection of them is taken.
    """
    starts, nodes, distances = _nearest(links.indptr, links.indices, np.array(roots), hops, size)
    indptr, indices = _induced(links.indptr, links.indices, starts, nodes)
    return Rooted(starts, nodes, distances, indptr, indices)


@serial
def _nearest(
    indptr: Ints, indices: Ints, roots: Ints, hops: int, size: int
) -> tuple[Ints, Ints, Ints]:
    starts = np.zeros(len(roots) + 1, dtype=np.int64)
    nodes, distances = np.empty(len(roots) * size, np.int64), np.empty(len(roots) * size, np.int64)
    taken = np.zeros(len(indptr), dtype=np.bool_)
    for place, root in enumerate(roots):
        start = head = starts[place]
        nodes[start], distances[start], taken[root], end = root, 0, True, start + 1
        while head < end < start + size and distances[head] < hops:
            row = indices[indptr[nodes[head]] : indptr[nodes[head] + 1]]
            stride = max(1, len(row) // size)
            # Each root starts elsewhere in the row, so a hub's neighbours are all seen by someone.
            for turn in range(min(len(row), size)):
                node = row[(root + turn * stride) % len(row)]
                if not taken[node] and end < start + size:
                    nodes[end], distances[end], taken[node] = node, distances[head] + 1, True
                    end += 1
            head += 1
        for copy in range(start, end):
            taken[nodes[copy]] = False
        starts[place + 1] = end
    return starts, nodes[: starts[-1]], distances[: starts[-1]]


@serial
def _induced(indptr: Ints, indices: Ints, starts: Ints, nodes: Ints) -> tuple[Ints, Array]:
    most = 0
    for place in range(len(starts) - 1):
        most += (starts[place + 1] - starts[place]) ** 2
    ends, copies, count = np.zeros(len(nodes) + 1, np.int64), np.empty(most, np.int32), 0
    for place in range(len(starts) - 1):
        for copy in range(starts[place], starts[place + 1]):
            row = indices[indptr[nodes[copy]] : indptr[nodes[copy] + 1]]
            for other in range(starts[place], starts[place + 1]):
                found = np.searchsorted(row, nodes[other])
                if found < len(row) and row[found] == nodes[other]:
                    copies[count] = other
                    count += 1
            ends[copy + 1] = count
    return ends, copies[:count].copy()

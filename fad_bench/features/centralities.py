"""Centralities. Those that need shortest paths are estimated from a sample of accounts."""

import numpy as np

from fad_bench.core.arrays import Floats, Ints, Matrix, generator, ratio
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.features.structural import pagerank
from fad_bench.kernels.propagation import iterate, spread, strengths
from fad_bench.kernels.traversal import arc_betweenness, breadth_first
from fad_bench.kernels.triangles import twin_arcs

CENTRALITY_NAMES = (
    "degree",
    "eigenvector",
    "pagerank",
    "betweenness",
    "closeness",
    "harmonic",
    "local_reaching",
)


@shared_array
def centralities(graph: Graph, pivots: int) -> Matrix:
    """The columns of `CENTRALITY_NAMES`, exact if `pivots` is the number of nodes or more.

    Only PageRank and local reaching, the share of others that an account can reach, see
    direction. Eigenvector and PageRank have a mean of 1; those from paths are shares of all pairs.
    """
    links, starts = graph.undirected(), _pivots(graph, pivots)
    reached, distance, nearness, reaching = np.zeros((4, graph.n_nodes))
    for start in starts:
        hops = np.maximum(breadth_first(links, start)[1], 0)
        reached += hops > 0
        distance += hops
        nearness += ratio(1.0, hops)
        if graph.directed:
            hops = breadth_first(graph.reverse(), start)[1]
        reaching += hops > 0
    others = len(starts) - np.bincount(starts, minlength=graph.n_nodes)
    # Of the paths that arrive at a node, one per pivot ends there and the rest pass through.
    through = strengths(links, _path_load(links, pivots)[twin_arcs(links)]) - reached
    columns = [
        strengths(links),
        eigenvector(links),
        graph.n_nodes * pagerank(graph.simple()),
        ratio(through, others * (graph.n_nodes - 2)),
        ratio(reached**2, distance * others),
        ratio(nearness, others),
        ratio(reaching, others),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def eigenvector(links: Graph) -> Floats:
    """The adjacency's leading eigenvector, with a mean of 1."""

    def step(vector: Floats) -> Floats:
        vector = spread(links, vector, base=vector)  # A + I, which cannot oscillate
        return vector / vector.mean()

    return iterate(step, np.ones(links.n_nodes), steps=200, tol=1e-7)


def edge_betweenness(links: Graph, pivots: int) -> Floats:
    """For each arc, the shortest paths from the pivots that cross its edge either way."""
    load = _path_load(links, pivots)
    return load + load[twin_arcs(links)]


@shared_array
def _path_load(links: Graph, pivots: int) -> Floats:
    return arc_betweenness(links, _pivots(links, pivots))


def _pivots(graph: Graph, count: int) -> Ints:
    # One fixed draw lets methods share the result. A benchmark shuffles the nodes for each seed.
    return generator(0, "pivots").permutation(graph.n_nodes)[:count]

"""Measures of each account's place in the graph."""

import numpy as np

from fad_bench.core.arrays import Floats, Matrix, ratio
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.kernels.propagation import spread, strengths
from fad_bench.kernels.triangles import common_neighbours, core_numbers

STRUCTURAL_NAMES = (
    "log_degree",
    "log_in_degree",
    "log_out_degree",
    "log_neighbour_degree",
    "log_triangles",
    "log_core_number",
    "log_pagerank",
    "clustering",
    "ego_density",
    "reciprocity",
    "neighbour_similarity",
)


@shared_array
def structural_features(graph: Graph) -> Matrix:
    """The columns of `STRUCTURAL_NAMES`. Counts are given as log(1 + count), being heavy-tailed.

    PageRank is scaled to a mean of 1. Ego density counts the account in its own ego network.
    Reciprocity is the share of neighbours linked both ways, and neighbour similarity the mean
    Jaccard index with them. Only degrees, PageRank and reciprocity see direction.
    """
    arcs, links = graph.simple(), graph.undirected()
    degree, out_degree = strengths(links), strengths(arcs)
    in_degree = np.bincount(arcs.indices, minlength=graph.n_nodes)
    closed = triangle_counts(links)
    counts = [
        degree,
        in_degree,
        out_degree,
        ratio(spread(links, degree), degree),
        closed,
        core_numbers(links),
        graph.n_nodes * pagerank(arcs),
    ]
    shares = [
        ratio(2 * closed, degree * (degree - 1)),
        ratio(2 * (closed + degree), degree * (degree + 1)),
        ratio(in_degree + out_degree - degree, degree),
        ratio(strengths(links, jaccard(links)), degree),
    ]
    return np.stack([*map(np.log1p, counts), *shares], axis=1, dtype=np.float32)


def triangle_counts(links: Graph) -> Floats:
    """The triangles at each node of a simple undirected graph."""
    return strengths(links, common_neighbours(links).astype(np.float64)) / 2


def jaccard(links: Graph) -> Floats:
    """For each arc of a simple undirected graph, its ends' shared neighbours over all of theirs."""
    shared, degree = common_neighbours(links), links.degrees()
    return shared / (np.repeat(degree, degree) + degree[links.indices] - shared)


def pagerank(graph: Graph, damping: float = 0.85, tol: float = 1e-7) -> Floats:
    """PageRank of a simple graph. Nodes with no outgoing arc share their rank among all."""
    n, incoming = max(graph.n_nodes, 1), graph.reverse()
    share = ratio(1.0, graph.degrees())
    dangling = np.flatnonzero(share == 0)
    rank, change = np.full(graph.n_nodes, 1 / n), np.inf
    while change > tol:
        everywhere = (1 - damping + damping * rank[dangling].sum()) / n
        previous, rank = rank, spread(incoming, rank * share, scale=damping, base=everywhere)
        change = np.abs(rank - previous).sum()
    return rank

"""Measures of each account's place in the graph."""

import numpy as np

from fad_bench.core.arrays import Floats, Matrix, ratio
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.kernels.propagation import iterate, spread, strengths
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
_MOST_STEPS = 10_000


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
        clustering(links),
        ratio(2 * (closed + degree), degree * (degree + 1)),
        ratio(in_degree + out_degree - degree, degree),
        ratio(strengths(links, jaccard(links)), degree),
    ]
    return np.stack([*map(np.log1p, counts), *shares], axis=1, dtype=np.float32)


def triangle_counts(links: Graph) -> Floats:
    """The triangles at each node of a simple undirected graph."""
    return strengths(links, common_neighbours(links).astype(np.float64)) / 2


def clustering(links: Graph) -> Floats:
    """The share of each node's pairs of neighbours that are linked."""
    degree = strengths(links)
    return ratio(2 * triangle_counts(links), degree * (degree - 1))


def jaccard(links: Graph) -> Floats:
    """For each arc of a simple undirected graph, its ends' shared neighbours over all of theirs."""
    shared, degree = common_neighbours(links), links.degrees()
    return shared / (np.repeat(degree, degree) + degree[links.indices] - shared)


def pagerank(
    graph: Graph,
    damping: float = 0.85,
    tol: float = 1e-7,
    *,
    home: Floats | None = None,
    weighted: bool = False,
) -> Floats:
    """PageRank of a simple graph, for a damping below 1.

    The walk restarts, and leaves a node with no outgoing arc, in proportion to `home`: by default
    evenly.
    """
    start = np.ones(graph.n_nodes) if home is None else home
    start, incoming = start / start.sum(), graph.reverse()
    share = ratio(1.0, strengths(graph, graph.weights if weighted else None))
    dangling, weights = np.flatnonzero(share == 0), incoming.weights if weighted else None

    def step(rank: Floats) -> Floats:
        restarted = (1 - damping + damping * rank[dangling].sum()) * start
        return spread(incoming, rank * share, weights=weights, scale=damping, base=restarted)

    return iterate(step, start, _MOST_STEPS, tol)

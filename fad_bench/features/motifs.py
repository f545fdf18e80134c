"""Counts of small fixed patterns at each account, as log(1 + count). Copies need not be induced."""

import numpy as np

from fad_bench.core.arrays import Matrix
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.features.structural import triangle_counts
from fad_bench.kernels.cliques import four_clique_counts
from fad_bench.kernels.propagation import spread

CLIQUE_NAMES = ("triangle", "four_clique")
MOTIF_NAMES = ("triangle", "path_middle", "path_end", "star_centre", "star_leaf")


@shared_array
def clique_features(graph: Graph) -> Matrix:
    links = graph.undirected()
    return np.log1p(np.c_[triangle_counts(links), four_clique_counts(links)]).astype(np.float32)


@shared_array
def motif_features(graph: Graph) -> Matrix:
    """Triangles, paths of 3 nodes and stars of 4, by the place that the account takes in them."""
    links = graph.undirected()
    degree = links.degrees().astype(np.float64)
    counts = [
        triangle_counts(links),
        degree * (degree - 1) / 2,
        spread(links, degree - 1),
        degree * (degree - 1) * (degree - 2) / 6,
        spread(links, (degree - 1) * (degree - 2) / 2),
    ]
    return np.log1p(np.stack(counts, axis=1)).astype(np.float32)

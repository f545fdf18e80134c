"""Groups of suspects that seem to work together."""

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.core.graph import Graph

SHARED = 0.3  # the Jaccard index from which two accounts keep the same company
SMALLEST_RING = 3


def rings(links: Graph, suspects: Ints) -> Ints:
    """Each suspect's ring, counted from 1 in the order given, or 0 for none.

    Two suspects are in one ring if they are linked, or share two or more neighbours and a good
    part of all theirs. Rings are closed under both.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows = [links.neighbours(node) for node in suspects]
    degree, neighbours = np.array([len(row) for row in rows]), np.concatenate(rows)
    parts = np.ones(len(neighbours)), neighbours, np.r_[0, np.cumsum(degree)]
    company = csr_array(parts, shape=(len(suspects), links.n_nodes))
    shared = (company @ company.T).toarray()
    alike = (shared >= 2) & (shared >= SHARED * (degree[:, None] + degree - shared))
    _, group = connected_components(alike | (company[:, suspects].toarray() > 0), directed=False)
    is_ring = np.bincount(group) >= SMALLEST_RING
    return (np.cumsum(is_ring) * is_ring)[group]

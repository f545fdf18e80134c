"""From training labels to the priors that propagation starts from."""

import numpy as np

from fad_bench.core.arrays import Array, Floats
from fad_bench.core.errors import InputError, UnmetNeedError
from fad_bench.core.graph import Graph
from fad_bench.core.task import FAKE, Labels


def seed_vector(seeds: Labels, n_nodes: int, *, balance: bool = True) -> Floats:
    """+1 on fake seeds and -1 on real ones.

    With `balance`, the larger class is scaled down to the smaller one's total. Otherwise it floods
    the graph, and the ranking follows degree.
    """
    vector = np.zeros(n_nodes)
    size = seeds.balanced_weights() if balance else np.ones(len(seeds))
    vector[seeds.nodes] = np.where(seeds.classes == FAKE, size, -size) / size.max(initial=0)
    return vector


def prior_residuals(
    graph: Graph, seeds: Labels, theta: float, *, prior: str | None, balance: bool
) -> Floats:
    """P(fake) - 1/2: +-theta on the seeds, elsewhere from the feature `prior`, or else 0."""
    residuals = np.zeros(graph.n_nodes)
    if prior is not None:
        # Through text, so that a stored 0.376 is 0.376 again and not its single-precision form.
        values, positions = np.unique(graph.feature(prior), return_inverse=True)
        residuals = np.nan_to_num(values.astype(str).astype(np.float64) - 0.5)[positions]
        if np.abs(residuals).max(initial=0) > 0.5:
            raise InputError(f"The prior {prior!r} must hold P(fake), between 0 and 1.")
    residuals[seeds.nodes] = theta * seed_vector(seeds, graph.n_nodes, balance=balance)[seeds.nodes]
    return residuals


def agreements(links: Graph) -> Array:
    """The edge weights, read as the chance that an edge's ends have the same label."""
    if links.weights is None or not np.all((links.weights >= 0) & (links.weights <= 1)):
        raise UnmetNeedError("weighted=true needs edge weights between 0 and 1: P(same label).")
    return links.weights

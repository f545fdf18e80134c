"""Which links of a directed graph go both ways."""

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.graph import Graph


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One number per ordered pair of nodes. A simple graph's arcs have them in ascending order."""
    return first.astype(np.int64) << 32 | second


def is_returned(arcs: Graph) -> Array:
    """For each arc of a simple graph, whether its reverse is there too."""
    sources = arcs.sources()
    forward, backward = pair_keys(sources, arcs.indices), pair_keys(arcs.indices, sources)
    return np.isin(forward, backward, assume_unique=True)


def keep_links(graph: Graph, keep: Array) -> Graph:
    """Keep every arc between the pairs that a mask over the arcs of `graph.undirected()` marks."""
    links = graph.undirected()
    if links is not graph:
        pairs = pair_keys(links.sources(), links.indices)
        keep = keep[np.searchsorted(pairs, pair_keys(graph.sources(), graph.indices))]
    return graph.keep_arcs(keep)

"""Which links of a directed graph go both ways."""

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import pack


def is_returned(arcs: Graph) -> Array:
    """For each arc of a simple graph, whether its reverse is there too."""
    sources = arcs.sources()
    forward, backward = pack(sources, arcs.indices), pack(arcs.indices, sources)
    return np.isin(forward, backward, assume_unique=True)


def keep_links(graph: Graph, keep: Array) -> Graph:
    """Keep every arc between the pairs that a mask over the arcs of `graph.undirected()` marks."""
    links = graph.undirected()
    if links is not graph:
        pairs = pack(links.sources(), links.indices)
        keep = keep[np.searchsorted(pairs, pack(graph.sources(), graph.indices))]
    return graph.keep_arcs(keep)

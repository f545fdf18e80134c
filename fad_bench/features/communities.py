"""Louvain communities."""

import networkit
import numpy as np

from fad_bench.core.arrays import Floats, Ints, ratio
from fad_bench.core.derived import derived
from fad_bench.core.graph import Graph


@derived
def louvain(graph: Graph, *, weighted: bool = False) -> Ints:
    """A number from 0 for each node's Louvain community, ignoring direction.

    Nodes move in their own order on one thread, so the same graph gives the same communities.
    """
    edges = graph.undirected().edges()
    if not len(edges["source"]):
        return np.arange(graph.n_nodes)
    ends = edges["source"].astype(np.uint64), edges["target"].astype(np.uint64)
    weights = edges["weights"] if weighted else np.ones(len(ends[0]))
    threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)
    try:
        network = networkit.GraphFromCoo((weights, ends), n=graph.n_nodes, weighted=weighted)
        partition = networkit.community.PLM(network, par="none").run().getPartition()
    finally:
        networkit.setNumberOfThreads(threads)
    return np.unique(partition.getVector(), return_inverse=True)[1]


def community_means(community: Ints, values: Floats) -> Floats:
    """For each node, the mean of the values in its community."""
    return ratio(np.bincount(community, values), np.bincount(community))[community]

"""The part of a hidden graph that queries have revealed."""

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import unordered
from fad_bench.core.task import FAKE, UNKNOWN, Labels


class Observed:
    """All that a strategy knows. Nodes are numbered as they are first seen, and it only grows.

    A query reveals a node's label and all its links. The other nodes seen are the border: their
    labels, their true degrees and the links among them are unknown.

    Attributes
    ----------
    labels : per node, 1 for a target, 0 for any other, and -1 if unqueried or given no label.
    queried : the nodes of the finished rounds, in the order of their queries.
    source, target : the ends of each known edge, once, in the order in which they were revealed.
    """

    def __init__(self) -> None:
        self.labels: Array = np.empty(0, dtype=np.int8)
        self.is_queried: Array = np.empty(0, dtype=bool)
        self.queried: Ints = np.empty(0, dtype=np.int32)
        self.source: Ints = np.empty(0, dtype=np.int32)
        self.target: Ints = np.empty(0, dtype=np.int32)

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    def border(self) -> Ints:
        """The nodes that may be queried next, in ascending order."""
        return np.flatnonzero(~self.is_queried)

    def known(self) -> Labels:
        nodes = np.flatnonzero(self.labels != UNKNOWN)
        return Labels(nodes, self.labels[nodes])

    def degrees(self) -> Ints:
        """The known links of each node: all of them, if it has been queried."""
        return np.bincount(np.r_[self.source, self.target], minlength=self.n_nodes)

    def target_neighbours(self) -> Ints:
        """How many of each node's neighbours are known to be targets."""
        is_target = self.labels == FAKE
        beside = np.r_[self.source[is_target[self.target]], self.target[is_target[self.source]]]
        return np.bincount(beside, minlength=self.n_nodes)

    def graph(self) -> Graph:
        """The known edges, as an undirected graph on the nodes seen."""
        return Graph.from_edges(self.source, self.target, n_nodes=self.n_nodes)

    def grow(self, n_nodes: int) -> None:
        """Make room for nodes that have just been seen."""
        added = n_nodes - self.n_nodes
        self.labels = np.pad(self.labels, (0, added), constant_values=UNKNOWN)
        self.is_queried = np.pad(self.is_queried, (0, added))

    def record(self, nodes: Ints, labels: Ints) -> None:
        self.labels[nodes], self.is_queried[nodes] = labels, True
        self.queried = np.concatenate([self.queried, nodes], dtype=np.int32)

    def link(self, source: Ints, target: Ints) -> None:
        """Add the links that the nodes in `source` have just listed, unless they are known."""
        is_fresh = np.zeros(self.n_nodes, dtype=bool)
        is_fresh[source] = True
        listed = is_fresh[self.target]  # a known edge of a fresh node came from its other end
        known = unordered(self.source[listed], self.target[listed])
        first = np.unique(np.r_[known, unordered(source, target)], return_index=True)[1]
        new = np.sort(first[first >= len(known)]) - len(known)
        new = new[source[new] != target[new]]
        self.source = np.concatenate([self.source, source[new]], dtype=np.int32)
        self.target = np.concatenate([self.target, target[new]], dtype=np.int32)


class KnownTopology(Observed):
    """What a reference strategy knows: every node and edge, but only the labels it has queried."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.grow(graph.n_nodes)
        edges = graph.undirected().edges()
        self.source, self.target = edges["source"].astype(np.int32), edges["target"]

    def link(self, source: Ints, target: Ints) -> None:
        """A query reveals no edge that was not known."""

"""Flipping pairs of accounts: linking those that are not linked, and unlinking those that are.

A pair is one number, as `pairs.unordered` packs it. Direction and relation are ignored.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.derived import derived
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import pack, unordered, unpack


def flip_budget(graph: Graph, rate: float) -> int:
    """That share of the linked pairs, rounded down."""
    return int(rate * graph.undirected().n_edges + 1e-9)


@derived
def linked_pairs(graph: Graph) -> Ints:
    """The pairs that an edge joins, in ascending order."""
    edges = graph.undirected().edges()
    return pack(edges["source"], edges["target"])


def random_pairs(n_nodes: int, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` distinct pairs, drawn uniformly, in random order."""
    possible = n_nodes * (n_nodes - 1) // 2
    return numbered_pairs(rng.choice(possible, min(count, possible), replace=False), n_nodes)


def numbered_pairs(numbers: Ints, n_nodes: int) -> Ints:
    """Number k is node k mod n and the one 1 + k // n places after it, round a ring."""
    gap, first = np.divmod(numbers, max(n_nodes, 1))
    return unordered(first, (first + gap + 1) % max(n_nodes, 1))


def position_in(ordered: Ints) -> Callable[[Ints], Ints]:
    """A look-up of where pairs stand among ascending ones. An absent pair is at the end."""
    padded = np.append(ordered, -1)

    def position(pairs: Ints) -> Ints:
        found = np.searchsorted(ordered, pairs)
        return np.where(padded[found] == pairs, found, len(ordered))

    return position


def is_linked(graph: Graph, pairs: Ints) -> Array:
    linked = linked_pairs(graph)
    return position_in(linked)(pairs) < len(linked)


def flipped(graph: Graph, pairs: Ints) -> Graph:
    """The graph with every edge of each linked pair removed, and each other pair linked."""
    edges, linked = graph.edges(), is_linked(graph, pairs)
    kept = ~np.isin(unordered(edges["source"], edges["target"]), pairs[linked])
    new = typical_edges(graph, *unpack(pairs[~linked]))
    joined: dict[str, Any] = {name: np.r_[edges[name][kept], new[name]] for name in edges}
    return graph.with_edges(**joined)


def typical_edges(graph: Graph, source: Ints, target: Ints) -> dict[str, Array]:
    """New edges that do not stand out: the median weight, commonest relation and latest time.

    In a directed graph they go both ways.
    """
    if graph.directed:
        source, target = np.r_[source, target], np.r_[target, source]
    typical: dict[str, Callable[[Array], Any]] = {
        "weights": lambda weights: np.median(weights) if len(weights) else 1.0,
        "relations": lambda codes: np.bincount(codes, minlength=1).argmax(),
        "times": lambda times: np.fmax.reduce(times, initial=np.nan),
    }
    attributes = {
        name: np.full(len(source), choose(getattr(graph, name)))
        for name, choose in typical.items()
        if getattr(graph, name) is not None
    }
    return {"source": source, "target": target, **attributes}

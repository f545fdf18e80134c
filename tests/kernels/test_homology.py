"""Betti curves against the ranks of boundary matrices."""

from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given

from fad_bench.kernels.homology import betti_curves
from tests.methods.planted import from_pairs, to_networkx
from tests.support import graphs


def rank_modulo_2(columns):
    basis = []
    for column in columns:
        for vector in basis:
            column = min(column, column ^ vector)
        basis += [column] * (column > 0)
    return len(basis)


def betti_numbers(network):
    bit = {frozenset(edge): 1 << i for i, edge in enumerate(network.edges)}
    sides = (
        [bit.get(frozenset(e), 0) for e in combinations(t, 2)] for t in combinations(network, 3)
    )
    filled = rank_modulo_2(sum(triangle) for triangle in sides if all(triangle))
    components = nx.number_connected_components(network)
    return [components, len(bit) - len(network) + components - filled]


@given(graphs())
def test_betti_curves_match_linear_algebra(graph):
    curves = betti_curves(graph, (graph.sources() + graph.indices) % 3, 3, size=30)
    for level in range(3):
        present = to_networkx(graph.keep_arcs((graph.sources() + graph.indices) % 3 <= level))
        for node in range(min(graph.n_nodes, 4)):
            assert list(curves[node, :, level]) == betti_numbers(present.subgraph(present[node]))


def test_many_loops_and_the_cap_on_neighbours():
    network = nx.gnp_random_graph(30, 0.3, seed=0)
    graph = from_pairs([*network.edges, *((30, node) for node in network)])
    for size in (30, 10):
        curves = betti_curves(graph, np.zeros(len(graph.indices), int), 1, size)
        assert list(curves[30, :, 0]) == betti_numbers(network.subgraph(range(size)))

"""Structural measures against NetworkX."""

import networkx as nx
import numpy as np
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from fad_bench.features.centralities import CENTRALITY_NAMES, centralities, edge_betweenness
from fad_bench.features.communities import louvain
from fad_bench.features.proximity import pairs_sharing
from fad_bench.features.requests import local_features
from fad_bench.features.structural import STRUCTURAL_NAMES, jaccard, structural_features
from fad_bench.kernels.triangles import common_neighbours, core_numbers, twin_arcs
from tests.methods.planted import from_pairs, to_networkx
from tests.support import graphs, random_graph


def arcs_of(graph):
    return list(zip(graph.sources().tolist(), graph.indices.tolist(), strict=True))


def in_order(values):
    return [values[node] for node in range(len(values))]


@given(graphs())
def test_triangles_and_cores(graph):
    network, arcs = to_networkx(graph), arcs_of(graph)
    assert [arcs[twin] for twin in twin_arcs(graph)] == [(v, u) for u, v in arcs]
    assert list(common_neighbours(graph)) == [len(nx.common_neighbors(network, *a)) for a in arcs]
    assert_allclose(jaccard(graph), [value for *_, value in nx.jaccard_coefficient(network, arcs)])
    assert list(core_numbers(graph)) == in_order(nx.core_number(network))


@given(graphs(directed=True))
def test_structural_features(graph):
    arcs, links = to_networkx(graph), to_networkx(graph.undirected())
    rank = nx.pagerank(arcs, tol=1e-10, max_iter=999)

    def mean_jaccard(u):
        values = nx.jaccard_coefficient(links, [(u, v) for v in links[u]])
        return sum(value for *_, value in values) / max(len(links[u]), 1)

    expected = {
        "log_degree": dict(links.degree),
        "log_in_degree": dict(arcs.in_degree),
        "log_out_degree": dict(arcs.out_degree),
        "log_neighbour_degree": nx.average_neighbor_degree(links),
        "log_triangles": nx.triangles(links),
        "log_core_number": nx.core_number(links),
        "log_pagerank": {u: len(arcs) * rank[u] for u in arcs},
        "clustering": nx.clustering(links),
        "ego_density": {u: nx.density(nx.ego_graph(links, u)) for u in links},
        "reciprocity": {
            u: len(set(arcs.succ[u]) & set(arcs.pred[u])) / max(len(links[u]), 1) for u in arcs
        },
        "neighbour_similarity": {u: mean_jaccard(u) for u in links},
    }
    for name, column in zip(STRUCTURAL_NAMES, structural_features(graph).T, strict=True):
        values = np.expm1(column) if name.startswith("log_") else column
        assert_allclose(values, in_order(expected[name]), rtol=1e-5, atol=1e-5, err_msg=name)


@given(graphs(directed=True))
def test_centralities_from_every_pivot_are_exact(graph):
    arcs, links, others = to_networkx(graph), to_networkx(graph.undirected()), graph.n_nodes - 1
    expected = {
        "betweenness": nx.betweenness_centrality(links),
        "closeness": nx.closeness_centrality(links),
        "harmonic": {u: h / max(others, 1) for u, h in nx.harmonic_centrality(links).items()},
        "local_reaching": {u: len(nx.descendants(arcs, u)) / max(others, 1) for u in arcs},
    }
    for name, values in expected.items():
        column = centralities(graph, 30)[:, CENTRALITY_NAMES.index(name)]
        assert_allclose(column, in_order(values), atol=1e-6, err_msg=name)


def test_eigenvector_and_edge_betweenness():
    graph = random_graph()
    network = to_networkx(graph)
    vector = np.array(in_order(nx.eigenvector_centrality(network, tol=1e-10)))
    assert_allclose(centralities(graph, 40)[:, 1], vector / vector.mean(), atol=1e-5)
    load = nx.edge_betweenness_centrality(network, normalized=False)
    assert_allclose(edge_betweenness(graph, 40), [2 * load[min(a), max(a)] for a in arcs_of(graph)])


def test_louvain_is_as_good_as_networkx_and_reads_weights():
    graph = random_graph(200, 500)
    network, community = to_networkx(graph), louvain(graph)
    ours = [np.flatnonzero(community == c) for c in range(community.max() + 1)]
    theirs = nx.community.louvain_communities(network, seed=0)
    assert nx.community.modularity(network, ours) > nx.community.modularity(network, theirs) - 0.02
    square = from_pairs([(0, 1), (1, 2), (2, 3), (3, 0)], weights=[1, 9, 1, 9])
    community = louvain(square, weighted=True)
    assert community[0] == community[3] != community[1] == community[2]


def test_pairs_sharing_is_complete_up_to_its_window():
    accounts, values = np.arange(7), np.array([5, -1, 5, 2, 5, -1, 5])
    assert pairs_sharing(accounts, values, 7, 3).shape == (2, 6)
    assert_array_equal(pairs_sharing(accounts, values, 7, 1), [[0, 2, 4], [2, 4, 6]])


def test_local_features_read_returned_arcs_as_accepted_requests():
    graph = from_pairs([(0, 1), (1, 0), (0, 2), (0, 3), (4, 0), (1, 2)], directed=True)
    assert_allclose(local_features(graph)[0], [1 / 3, 1 / 2, 1 / 6, np.log(3 / 4)], rtol=1e-6)

"""The wrappers that change edges or seeds before a detector runs."""

from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from fad_bench import InputError, Labels, Task, UnmetNeedError, create
from fad_bench.core.oracle import Oracle
from tests.methods.planted import from_pairs, scores_of, to_networkx
from tests.support import auc_on, graphs, make_case, random_graph


def pairs(graph):
    edges = graph.edges()
    return set(zip(edges["source"].tolist(), edges["target"].tolist(), strict=True))


@given(graphs(directed=True))
def test_strong_link_keeps_the_arcs_in_triangles(graph):
    network = to_networkx(graph.undirected())
    expected = {(u, v) for u, v in pairs(graph) if len(nx.common_neighbors(network, u, v)) >= 2}
    assert pairs(create("strong-link:common=2").prepared(graph)) == expected


@given(graphs())
def test_repeated_strong_link_is_the_truss(graph):
    truss = {tuple(sorted(edge)) for edge in nx.k_truss(to_networkx(graph), 4).edges}
    assert pairs(create("strong-link:common=2,repeat=true").prepared(graph)) == truss


def test_a_wrapper_runs_any_detector_with_its_keys_and_needs():
    graph = random_graph(40, 200)
    expected = scores_of("sybilrank:steps=2", create("strong-link").prepared(graph), real=[0])
    assert_allclose(scores_of("strong-link:detector=sybilrank,steps=2", graph, real=[0]), expected)
    with pytest.raises(UnmetNeedError, match="strong-link needs directed edges"):
        scores_of("strong-link:detector=gang", graph, real=[0])
    with pytest.raises(InputError, match="cannot wrap"):
        create("strong-link:detector=gcn")


def test_tie_strength_cuts_weak_bridges_only():
    # Two grids have no triangle, so that every tie is weak, and one edge joins them.
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(4, 4, periodic=True))
    graph = from_pairs([*grid.edges, *(np.array(grid.edges) + 16), (0, 16), (5, 32)])
    assert pairs(graph) - pairs(create("tie-strength:bridges=0.01").prepared(graph)) == {(0, 16)}


def test_shared_messages_strengthen_a_tie():
    cliques = [*combinations(range(5), 2), *combinations(range(5, 10), 2)]
    graph = from_pairs([*cliques, (0, 5)])
    posts = pd.DataFrame({"account": [0, 5] * 50, "content": np.arange(100) // 2})
    posts = posts.assign(post=range(100), time=0.0, kind="post", parent=-1, engagement=0)
    detector = create("tie-strength:bridges=0.04")
    assert (0, 5) not in pairs(detector.prepared(graph))
    assert (0, 5) in pairs(detector.prepared(replace(graph, tables={"posts": posts})))


def probed(find, budget):
    """0 refuses fakes and has the followers 2 and 3; so does 2, with 4. 1 accepts 5, 6 and 7."""
    arcs = [(2, 0), (3, 0), (4, 2), (5, 1), (1, 5), (6, 1), (7, 1), (0, 1), (0, 7)]
    resists = np.array([1.0, 0, 1, 0, 0, 0, 0, 0])
    oracle = Oracle(resists, 0.1 + 0.8 * resists, budget)
    graph = from_pairs(arcs, directed=True)
    task = Task(graph=graph, train=Labels.of(real=[0, 1]), oracles={"resistance": oracle})
    detector = create("resistance", find=find).fit(task)
    return list(detector.found_), pairs(graph) - pairs(detector.prepared(graph))


def test_resistance_finds_real_accounts_within_its_budget():
    assert probed("real", 1) == ([2, 3], set())
    assert probed("real", 2) == probed("real", 50) == ([2, 3, 4], set())


def test_resistance_removes_the_links_that_an_open_account_accepted():
    suspect = {(5, 1), (1, 5), (6, 1), (7, 1)}
    assert probed("edges", 1) == ([], suspect)
    assert probed("both", 2) == ([2, 3], suspect)


def test_found_accounts_help_the_detector():
    scenario = "sybil:real_nodes=1000,fake=ball,fake_nodes=300,attack=resistance-random"
    case = make_case(scenario + ",attack_edges=2000", "known:real=5,fake=5,val=5")
    ours, plain = (
        auc_on(case, create(name).fit(case.task).score(case.task.graph))
        for name in ("resistance", "sybilscar")
    )
    assert ours > plain

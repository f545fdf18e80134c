import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.random import default_rng

from fad_bench import Graph, InputError
from fad_bench.synthetic import generators

MODELS = {
    "ba": generators.holme_kim,
    "holme-kim": lambda *arguments: generators.holme_kim(*arguments, triads=0.8),
    "er": generators.erdos_renyi,
    "regular": generators.regular,
    "blocks": lambda *arguments: generators.blocks(*arguments, communities=2, mixing=0.1),
}


def draw(model, n_nodes, degree, seed=0):
    return Graph.from_edges(*MODELS[model](n_nodes, degree, default_rng(seed)), n_nodes=n_nodes)


@pytest.mark.parametrize("model", MODELS)
@given(st.integers(3, 60), st.integers(1, 29), st.integers(0, 99))
def test_counts_are_exact_with_no_repeat_or_loop(model, n_nodes, links, seed):
    room = n_nodes // 2 if model == "blocks" else n_nodes
    assume(room >= 3)
    links = 1 + links % ((room - 1) // 2)
    ends, again = (MODELS[model](n_nodes, 2 * links, default_rng(seed)) for _ in range(2))
    expected = (n_nodes - links * (model in ("ba", "holme-kim"))) * links
    graph = Graph.from_edges(*ends, n_nodes=n_nodes)
    assert len(ends[0]) == graph.n_edges == expected
    np.testing.assert_array_equal(ends, again)
    if model == "regular":
        assert set(graph.degrees()) == {2 * links}


def test_barabasi_albert_has_its_power_law():
    degrees = draw("ba", 50_000, 10).degrees()
    for k in (10, 20, 50):
        assert np.mean(degrees >= k) == pytest.approx(5 * 6 / (k * (k + 1)), rel=0.1)


def test_erdos_renyi_has_poisson_degrees():
    degrees = draw("er", 20_000, 8).degrees()
    assert (degrees.mean(), degrees.var()) == pytest.approx((8, 8), rel=0.05)


def test_holme_kim_clusters_as_networkx_does():
    ours = nx.average_clustering(draw("holme-kim", 2000, 10).to_networkx())
    theirs = nx.average_clustering(nx.powerlaw_cluster_graph(2000, 5, 0.8, seed=0))
    assert ours == pytest.approx(theirs, rel=0.1)


def test_blocks_keep_edges_inside():
    source, target = generators.blocks(5000, 10, default_rng(0), communities=10, mixing=0.2)
    assert np.mean(source % 10 != target % 10) == pytest.approx(0.2 * 0.9, abs=0.01)


def test_impossible_and_huge_regions_are_refused():
    with pytest.raises(InputError, match="mean degree"):
        draw("er", 5, 5)
    with pytest.raises(InputError, match="even"):
        draw("regular", 7, 3)
    with pytest.raises(InputError, match="at most"):
        draw("ba", 10**10, 10)

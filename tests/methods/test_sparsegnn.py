"""SparseGNN's subgraphs, descriptors, dictionary and ablations."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fad_bench import Graph, InputError, Labels, Task, create
from fad_bench.features.atoms import (
    coding_errors,
    descriptors,
    learn_atoms,
    node_subgraphs,
    random_atoms,
)
from fad_bench.kernels.bitsets import pursue, union_of
from fad_bench.kernels.subgraphs import pack, unpack
from tests.support import graphs, make_case, random_graph


def obvious_subgraph(network, node, size):
    near = set(nx.single_source_shortest_path_length(network, node, cutoff=2)) - {node}
    members = [node, *sorted(near, key=lambda other: (-network.degree[other], other))][:size]
    return np.pad(nx.to_numpy_array(network, members, weight=None), (0, size - len(members)))


def published_descriptor(subgraph, atoms, sparsity):
    """Equations 2 to 4, on flattened matrices."""
    residual, atoms = subgraph.ravel().astype(float), atoms.reshape(len(atoms), -1)
    weights = np.zeros(len(atoms))
    for _ in range(sparsity):
        falls = ((residual * atoms) ** 2).sum(axis=1)
        weights[falls.argmax()] += falls.max()
        residual *= 1 - atoms[falls.argmax()]
    return weights / np.linalg.norm(weights) if weights.any() else weights


def planted_patterns():
    clique, star, block = matrices = np.zeros((3, 30, 30), dtype=bool)
    clique[:8, :8] = star[9:, 8] = block[20:28, 12:18] = True
    return pack(matrices)


@given(graphs(), st.sampled_from([2, 5, 12, 30]))
def test_subgraphs_match_the_obvious_version(graph, size):
    network = nx.from_scipy_sparse_array(graph.adjacency())
    expected = [obvious_subgraph(network, node, size) for node in network]
    assert_array_equal(unpack(node_subgraphs(graph, size), size), expected)


def test_subgraphs_of_long_rows_and_directed_graphs():
    graph = random_graph(90, 6000, directed=True)
    network = nx.from_scipy_sparse_array(graph.undirected().adjacency())
    expected = [obvious_subgraph(network, node, 70) for node in range(10)]
    assert_array_equal(unpack(node_subgraphs(graph, 70)[:10], 70), expected)


@given(st.integers(0, 10**6), st.integers(1, 6), st.floats(0, 0.6))
def test_descriptors_follow_equations_2_to_4(seed, sparsity, density):
    rng = np.random.default_rng(seed)
    subgraphs, atoms = pack(rng.random((8, 14, 14)) < density), pack(rng.random((5, 14, 14)) < 0.3)
    expected = [published_descriptor(y, unpack(atoms, 14), sparsity) for y in unpack(subgraphs, 14)]
    assert_allclose(descriptors(subgraphs, atoms, sparsity), expected, rtol=1e-6)


@given(st.integers(0, 10**6))
def test_coding_error_is_the_distance_to_the_union_of_the_chosen_atoms(seed):
    rng = np.random.default_rng(seed)
    subgraphs, atoms = pack(rng.random((9, 14, 14)) < 0.55), pack(rng.random((6, 14, 14)) < 0.2)
    rebuilt = union_of(atoms, pursue(subgraphs, atoms, 3, charge_extra=True) > 0)
    expected = np.bitwise_count(subgraphs ^ rebuilt).sum(axis=1)
    assert_array_equal(coding_errors(subgraphs, atoms, 3), expected)


@pytest.mark.parametrize(("count", "noise"), [(3, 0), (5, 0.01), (20, 0.05)])
@pytest.mark.parametrize("seed", range(3))
def test_overlaid_clique_star_and_block_are_recovered(count, noise, seed):
    rng, patterns = np.random.default_rng(seed), planted_patterns()
    subgraphs = union_of(patterns, rng.random((300, 3)) < 0.55)
    atoms = learn_atoms(subgraphs ^ pack(rng.random((300, 30, 30)) < noise), count, 3, rng)
    assert {*map(bytes, patterns)} <= {*map(bytes, atoms)}


def test_patterns_planted_in_a_graph_get_distinct_descriptors():
    shapes = [nx.complete_graph(8), nx.star_graph(15), nx.complete_bipartite_graph(4, 9)]
    network = nx.disjoint_union_all(shapes * 10)
    subgraphs = node_subgraphs(Graph.from_edges(*np.array(network.edges).T), 30)
    atoms = learn_atoms(subgraphs, 8, 5, np.random.default_rng(0))
    assert not coding_errors(subgraphs, atoms, 5).any()
    clique, star, block = descriptors(subgraphs, atoms, 5)[[0, 8, 24]].argmax(axis=1)
    assert len({clique, star, block}) == 3


def test_atoms_stay_in_use():
    subgraphs = node_subgraphs(make_case("social:nodes=600").task.graph, 30)
    atoms = learn_atoms(subgraphs, 20, 5, np.random.default_rng(0))
    assert len(np.unique(atoms, axis=0)) == 20
    assert (pursue(subgraphs, atoms, 5, charge_extra=True) > 0).any(axis=0).all()
    described = descriptors(subgraphs, atoms, 5)
    assert np.count_nonzero(described.any(axis=0)) >= 18
    assert np.bincount(described.argmax(axis=1)).max() < 0.6 * len(described)


def test_random_atoms_are_as_dense_as_the_subgraphs():
    rng = np.random.default_rng(0)
    atoms = random_atoms(pack(rng.random((50, 30, 30)) < 0.2), 20, 30, rng)
    assert np.bitwise_count(atoms).sum() / (20 * 435) == pytest.approx(0.2, abs=0.02)


def test_balancing_gives_each_of_several_classes_an_atom():
    """300 accounts lie on 4-cycles, 4 in a clique and 5 in another."""
    network = nx.disjoint_union_all([nx.complete_graph(4), nx.complete_graph(5)])
    network = nx.disjoint_union_all([network, *[nx.cycle_graph(4)] * 75])
    graph = Graph.from_edges(*np.array(network.edges).T)
    train = Labels(np.arange(309), np.repeat([2, 1, 0], [4, 5, 300]))
    task = Task(graph=graph, train=train, n_classes=3)
    errors = {}
    for sampling in ("balanced", "natural"):
        atoms = create("sparsegnn", sampling=sampling, sample=4, epochs=1).fit(task).atoms_
        errors[sampling] = coding_errors(node_subgraphs(graph, 30), atoms, 5)
    assert not errors["balanced"].any()
    assert errors["natural"][:9].any()


@pytest.mark.parametrize("options", ["", "dictionary=motifs", "dictionary=random"])
def test_descriptors_reveal_a_pattern_that_the_backbone_cannot_see(options):
    """Fakes form triangles and real accounts hexagons, so every degree and feature is the same."""
    network = nx.disjoint_union_all([nx.cycle_graph(3)] * 20 + [nx.cycle_graph(6)] * 10)
    graph = Graph.from_edges(*np.array(network.edges).T, features=np.ones(120))
    is_fake = np.arange(120) < 60
    task = Task(graph=graph, train=Labels(np.arange(30, 90), is_fake[30:90]))
    assert np.ptp(create("gcn:epochs=20").fit(task).score(graph)) < 1e-6
    scores = create(f"sparsegnn:epochs=20,size=5,{options}").fit(task).score(graph)
    assert scores[is_fake].min() > scores[~is_fake].max()


def test_artifacts_hold_each_class_mean_descriptor_on_training_accounts():
    case = make_case("social:nodes=300,fake_share=0.2")
    method, train = create("sparse-sage:epochs=2").fit(case.task), case.task.train
    described = method.descriptors(case.task.graph)
    expected = [described[nodes].mean(axis=0) for nodes in (train.real_nodes, train.fake_nodes)]
    assert_allclose(method.artifacts()["atom_weights"], expected, atol=1e-6)
    assert_allclose(method.score(replace(case.task.graph)), method.score(case.task.graph))


def test_presets_reach_the_backbone_and_yield_to_explicit_keys():
    backbone = create(create("sparse-gcn:preset=li,dropout=0.1").backbone)
    assert (backbone.hidden, backbone.dropout, backbone.standardise) == (128, 0.1, False)
    assert create("gcn:hidden=64,preset=kipf").hidden == 64
    with pytest.raises(InputError, match="Did you mean 'kipf'"):
        create("gcn:preset=kipff")
    with pytest.raises(InputError, match="does not fit sybilrank"):
        create("sybilrank:preset=kipf")

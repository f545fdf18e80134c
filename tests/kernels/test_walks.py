"""Sampled walks, routes and cuts against their laws."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax, xlogy

from fad_bench.kernels.cuts import sample_cuts
from fad_bench.kernels.routes import Tails, admit_in_balance, routing_table, union_along
from fad_bench.kernels.walks import ENDED, coverage, metropolis_ends, random_walks
from tests.methods.planted import from_pairs, two_regions
from tests.support import graphs

KITE = from_pairs([(0, 1), (0, 2), (1, 2), (1, 3), (1, 4)])


def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("bias", "weights"),
    [
        ({}, [1, 1, 1, 1]),
        ({"p": 0.5, "q": 4.0}, [2, 1, 0.25, 0.25]),
        ({"p": 1e9, "q": 1e-3}, [0, 1, 1000, 1000]),
        ({"communities": np.array([0, 1, 0, 0, 1]), "r": 2.0}, [1, 1, 1, 1 / 6]),
    ],
)
def test_second_steps_follow_the_bias(bias, weights):
    walks = random_walks(KITE, np.zeros(40_000, int), 3, rng(), **bias)
    after = walks[walks[:, 1] == 1, 2]
    shares = np.bincount(after, minlength=5)[[0, 2, 3, 4]] / len(after)
    assert_allclose(shares, np.divide(weights, sum(weights)), atol=0.012)


def test_a_walk_ends_at_a_dead_end():
    graph = from_pairs([(0, 1)], directed=True)
    assert random_walks(graph, np.arange(2), 3, rng()).tolist() == [
        [0, 1, ENDED],
        [1, ENDED, ENDED],
    ]


def test_metropolis_walks_end_anywhere_alike():
    ends = metropolis_ends(KITE, np.zeros(20_000, int), 60, rng())
    assert_allclose(np.bincount(ends) / len(ends), 0.2, atol=0.012)


def test_coverage_counts_nodes_with_enough_visits():
    pair = from_pairs([(0, 1)], n_nodes=3)
    covered = coverage(pair, np.array([0, 2]), 2, np.array([2, 5, 6]), 5, rng())
    assert covered.tolist() == [[0, 1, 2], [0, 0, 0]]


@given(graphs(), st.integers(1, 20))
def test_routes_follow_a_permutation_of_the_arcs(graph, length):
    table = routing_table(graph, rng())
    assert_array_equal(np.sort(table), np.arange(len(table)))
    assert_array_equal(graph.sources()[table], graph.indices)
    bits = np.uint64(1) << (np.arange(len(table), dtype=np.uint64) % 64)
    expected, arcs = np.zeros_like(bits), np.arange(len(table))
    for _ in range(length):
        expected, arcs = expected | bits[arcs], table[arcs]
    assert_array_equal(union_along(table, bits, length), expected)


def test_tails_extend_distinct_routes_and_end_on_any_arc_alike():
    graph, _ = two_regions(8, 6, attack_edges=0, degree=3)
    starts = np.flatnonzero(graph.degrees())
    shorter, longer = Tails(graph, 9), Tails(graph, 10)
    assert_array_equal(graph.indices[shorter(starts, 5)], graph.sources()[longer(starts, 5)])
    tails = np.array([longer(starts, instance) for instance in range(0, 6000, 2)])
    assert all(len(set(row)) == len(starts) for row in tails)
    assert_allclose(np.bincount(tails.ravel()) / tails.size, 1 / len(graph.indices), rtol=0.2)


def test_balance_refuses_the_overload_of_one_tail():
    # Ten nodes share only tail 0, which may carry 2 ln 8 = 4.2. The last also has tail 1.
    indptr, tails = np.r_[0:11, 12, 12], np.r_[np.zeros(11, int), 1]
    admitted = admit_in_balance(indptr, tails, np.arange(12), 8, 2.0)
    assert list(np.flatnonzero(admitted)) == [0, 1, 2, 3, 10]


def test_cuts_are_sampled_from_the_posterior():
    starts, ends = np.array([[0, 1], [1, 0], [1, 1], [2, 3], [3, 2], [4, 3], [2, 0], [4, 4]]).T
    sides, likelihoods = np.array([(0, *rest) for rest in product([0, 1], repeat=4)]), []
    for side in sides:
        counts = np.bincount(2 * side[starts] + side[ends], minlength=4).reshape(2, 2)
        expected = np.outer(counts.sum(axis=1), np.bincount(side, minlength=2))
        likelihoods.append(xlogy(counts, counts / np.maximum(expected, 1)).sum())
    shares = sample_cuts(
        starts, ends, sides[3], np.arange(1, 5), samples=50_000, flips=5, rng=rng()
    )
    assert_allclose(shares, softmax(likelihoods) @ sides, atol=0.015)

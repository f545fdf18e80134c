"""Small graphs with a known answer, for the tests of the classical methods."""

from itertools import product

import networkx as nx
import numpy as np
from sklearn.metrics import roc_auc_score

from fad_bench import Graph, Labels, Task, create


def scores_of(spec, graph, *, real=(), fake=(), seed=0, **options):
    task = Task(graph=graph, train=Labels.of(real=real, fake=fake), seed=seed)
    detector = create(spec, **options)
    detector.check(task)
    return detector.fit(task).score(graph)


def from_pairs(pairs, **options):
    return Graph.from_edges(*np.array(list(pairs)).T, **options)


def to_networkx(graph):
    kind = nx.DiGraph if graph.directed else nx.Graph
    return nx.from_scipy_sparse_array(graph.adjacency(), create_using=kind)


def two_regions(n_real=300, n_fake=60, attack_edges=4, degree=6, seed=0):
    """Two random regular graphs, real nodes first, and a few random edges between them."""
    rng = np.random.default_rng(seed)
    real = np.array(nx.random_regular_graph(degree, n_real, seed).edges)
    fake = np.array(nx.random_regular_graph(degree, n_fake, seed).edges) + n_real
    attacks = rng.integers([0, n_real], [n_real, n_real + n_fake], (attack_edges, 2))
    return from_pairs([*real, *fake, *attacks]), np.arange(n_real + n_fake) >= n_real


def auc(is_fake, scores, skip=()):
    return roc_auc_score(np.delete(is_fake, skip), np.delete(scores, skip))


def exact_log_odds(prior, edges, potentials):
    """Marginal log-odds of a pairwise field, by adding up every assignment."""
    states = np.array(list(product([0, 1], repeat=len(prior))))
    weight = np.exp(states @ prior)
    for (u, v), potential in zip(edges, potentials, strict=True):
        weight *= np.asarray(potential)[states[:, u], states[:, v]]
    return np.log(weight @ states) - np.log(weight @ (1 - states))


def symmetric(agreement):
    return [[agreement, 1 - agreement], [1 - agreement, agreement]]

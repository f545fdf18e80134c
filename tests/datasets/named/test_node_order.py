"""Node numbers, as methods get them, must say nothing of the labels."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency, kruskal
from sklearn.metrics import roc_auc_score

from fad_bench import load_dataset
from tests.support import make_case

REAL = [
    "tolokers",
    "reddit",
    "weibo",
    "yelpchi-users",
    "botsim-24",
    "bitcoin-otc",
    "bitcoin-alpha",
    "cora",
    "citeseer",
]
CHANCE = 1e-4


def order_p_value(nodes, classes):
    """Small if classes drift along the node numbers, or gather in blocks of them."""
    drift = kruskal(*(nodes[classes == label] for label in np.unique(classes))).pvalue
    blocks = np.array_split(classes[np.argsort(nodes)], 8)
    table = [np.bincount(block, minlength=classes.max() + 1) for block in blocks]
    return min(drift, chi2_contingency(table).pvalue)


@pytest.mark.parametrize("name", ["sybil", "social", *REAL])
def test_order_predicts_nothing(name, request):
    if name in REAL:
        request.getfixturevalue("data")
    case = make_case(name)
    given = case.task.train + case.task.val
    nodes = np.r_[given.nodes, case.truth["test"]]
    classes = np.r_[given.classes, case.truth["classes"]]
    assert order_p_value(nodes, classes) > CHANCE
    assert case.task.graph.ids is None


@pytest.mark.parametrize("name", ["yelpchi-users", "botsim-24", "bitcoin-alpha"])
def test_the_files_own_order_would_leak(name, data):
    known = load_dataset(name).known()
    assert order_p_value(known.nodes, known.classes) < CHANCE
    assert abs(roc_auc_score(known.classes, known.nodes) - 0.5) > 0.35

"""SybilEdge and PreAttack against their formulas, one request at a time."""

from math import log

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fad_bench import Graph
from tests.methods.planted import scores_of

N, REAL, FAKE = 14, [0, 1, 2, 3, 4], [5, 6, 7]


@pytest.fixture(scope="module")
def requests():
    rng = np.random.default_rng(0)
    columns = {"sender": rng.integers(N - 1, size=80), "target": rng.integers(N - 1, size=80)}
    answers = rng.choice([0, 1, np.nan], 80, p=[0.4, 0.5, 0.1])
    return pd.DataFrame(columns).assign(accepted=answers, time=1.0 * rng.integers(30, size=80))


def scored(spec, requests):
    graph = Graph.from_edges([], [], n_nodes=N, tables={"requests": requests})
    return scores_of(spec, graph, real=REAL, fake=FAKE)


def each_with_its_history(requests, history):
    rows = list(requests.itertuples())
    for row in rows:
        yield row, [r for r in rows if (r.time < row.time if history == "earlier" else r != row)]


@pytest.mark.parametrize("history", ["earlier", "all"])
def test_sybiledge_follows_its_formula(requests, history):
    expected = np.full(N, log(3 / 5))
    for request, others in each_with_its_history(requests, history):
        labelled = [r for r in others if r.sender in REAL + FAKE]
        asked = [r for r in labelled if r.target == request.target]
        answered = [r for r in asked if r.accepted in (0, 1)]
        for sign, members in ((1, FAKE), (-1, REAL)) if asked else ():
            chance = sum(r.sender in members for r in asked) + 2 * len(asked) / len(labelled)
            chance /= sum(r.sender in members for r in labelled) + 2
            if answered and request.accepted in (0, 1):
                own = [r.accepted for r in answered if r.sender in members]
                rate = (sum(own) + np.mean([r.accepted for r in answered])) / (len(own) + 1)
                chance *= np.clip(rate if request.accepted else 1 - rate, 1e-6, 1 - 1e-6)
            expected[request.sender] += sign * log(chance)
    assert_allclose(scored(f"sybiledge:kappa=2,history={history}", requests), expected)


@pytest.mark.parametrize("history", ["earlier", "all"])
def test_preattack_follows_its_formula(requests, history):
    expected = np.full(N, log(3 / 5))
    for request, others in each_with_its_history(requests, history):
        for sign, members in ((1, FAKE), (-1, REAL)):
            targets = [r.target for r in others if r.sender in members]
            senders = [r.sender for r in others if r.target in members]
            asks = (1 + targets.count(request.target)) / (N + len(targets))
            is_asked = (1 + senders.count(request.sender)) / (N + len(senders))
            expected[request.sender] += sign * log(asks)
            expected[request.target] += sign * log(is_asked)
    assert_allclose(scored(f"preattack:history={history}", requests), expected)


@pytest.mark.parametrize("name", ["sybiledge", "preattack"])
@pytest.mark.parametrize("time", [0.0, np.nan])
def test_a_log_with_no_order_counts_in_full(name, time, requests):
    expected = scored(f"{name}:history=all", requests)
    assert_allclose(scored(name, requests.assign(time=time)), expected)


@pytest.mark.parametrize("name", ["sybiledge", "preattack"])
def test_an_empty_log_leaves_the_base_rate(name, requests):
    assert_allclose(scored(name, requests[:0]), log(3 / 5))

"""The propagation methods against the scores that their authors' programs gave."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from fad_bench import Graph
from tests.methods.planted import scores_of

# How each program's output follows from our score. Most give P(real).
READINGS = {
    "trust": np.negative,
    "residual": lambda scores: 0.5 - scores,
    "log-odds": lambda scores: expit(-scores),
    "same": np.positive,
}
SCAR, BELIEF = "sybilscar:tol=0,", "sybilbelief:tol=0,seeds=soft,steps=300,"
GOLDEN = {
    "sybilrank": ("sybilrank:steps=9", "trust"),
    "sybilrank_restart": ("sybilrank:steps=20,restart=0.15", "trust"),
    "sybilscar": (SCAR + "rule=accumulating,steps=4,weight=0.02", "residual"),
    "sybilscar_saturated": (SCAR + "rule=accumulating,steps=6,theta=0.4,weight=0.1", "residual"),
    "sybilscar_weighted": (SCAR + "rule=accumulating,steps=2,weighted=true,prior=p", "residual"),
    "sybilscar_product": (SCAR + "rule=product,steps=5,theta=0.4,weight=0.1", "log-odds"),
    "sybilscar_paper": (SCAR + "steps=20,weight=0.02", "same"),
    "sybilscar_paper_clipped": (SCAR + "steps=6,theta=0.5,weight=0.05", "same"),
    "sybilbelief": (BELIEF + "weight=0.55", "log-odds"),
    "sybilbelief_weighted": (BELIEF + "weighted=true,prior=p", "log-odds"),
    "gang": ("gang:tol=0,rule=accumulating,steps=4,theta=0.1,weight=0.02", "residual"),
}


def read_seeds(file):
    real, fake = (np.array(line.split(), int) for line in file.read_text().splitlines()[:2])
    return {"real": real, "fake": fake}


def read_values(file):
    nodes, values = np.loadtxt(file).T
    return values[np.argsort(nodes)]


def golden_graph(folder, name):
    if name == "gang":
        return Graph.from_edges(*np.loadtxt(folder / "graph_directed.txt", int).T, directed=True)
    if not name.endswith("weighted"):
        return Graph.from_edges(*np.loadtxt(folder / "graph.txt", int).T)
    rows = np.loadtxt(folder / "graph_weighted.txt")
    rows = rows[rows[:, 0] < rows[:, 1]]
    graph = Graph.from_edges(*rows[:, :2].T.astype(int), weights=rows[:, 2])
    return graph.with_features(1 - read_values(folder / "prior.txt"), ["p"])


def test_every_golden_file_is_compared(data):
    assert {file.stem for file in (data / "golden-classical/expected").iterdir()} == set(GOLDEN)


@pytest.mark.parametrize("name", GOLDEN)
def test_matches_golden_scores(name, data):
    folder, (spec, reading) = data / "golden-classical", GOLDEN[name]
    scores = scores_of(spec, golden_graph(folder, name), **read_seeds(folder / "train.txt"))
    expected = read_values(folder / "expected" / f"{name}.txt")
    assert_allclose(READINGS[reading](scores), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("spec", ["sybilscar:theta=0.5,steps=6,tol=0", "ricc:rounds=0"])
def test_matches_the_scores_that_ricc_ships(spec, data):
    graph = Graph.from_edges(*np.loadtxt(data / "sybilscar-facebook/graph.txt.gz", int).T)
    prior = read_values(data / "ricc-facebook/prior_0.txt.gz")
    seeds = {"real": np.flatnonzero(prior < 0), "fake": np.flatnonzero(prior > 0)}
    expected = read_values(data / "ricc-facebook/post_sybilscar_before_attack.txt.gz")
    assert_allclose(scores_of(spec, graph, **seeds, weight=0.01), expected, rtol=0, atol=1e-8)

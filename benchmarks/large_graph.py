"""The peak memory of training and scoring on a graph of TwiBot-22's size.

Each method runs with its defaults, but for one epoch, in a fresh process. The peak is that of the
whole process, with the graph and its 3.1 GB of features.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from benchmarks.timing import header, row, skewed_graph
from fad_bench import Graph, Labels, Task, create
from fad_bench.features.text import text_names

LIMIT_GB, FEATURES = 10, 768


def peak_gb(name, n_nodes, n_edges):
    rng, edges = np.random.default_rng(0), skewed_graph(n_nodes, n_edges).edges()
    relations = rng.integers(2, size=len(edges["source"]))
    graph = replace(
        Graph.from_edges(**edges, n_nodes=n_nodes, directed=True, relations=relations),
        features=rng.random((n_nodes, FEATURES), dtype=np.float32),
        feature_names=tuple(text_names("description", FEATURES)),
    )
    labels = Labels(np.arange(n_nodes), rng.random(n_nodes) < 0.14)
    part = rng.integers(10, size=n_nodes)
    task = Task(graph=graph, train=labels[part < 7], val=labels[part > 7])
    assert np.isfinite(create(name, epochs=1).fit(task).score(graph)).all()
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main(n_nodes=1_000_000, n_edges=4_000_000):
    for name in ("sage", "botrgcn"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_gb, name, n_nodes, n_edges).result()
        work = f"`{name}` peak memory, {n_nodes:,} nodes, {FEATURES} features"
        row(work, "the limit", peak, LIMIT_GB, target=1, unit="GB")


if __name__ == "__main__":
    header()
    main()

"""The peak memory of whole processes on large graphs, against the limits that we set ourselves.

python -m benchmarks.memory [networks] [stack] [parquet]
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import header, random_task, row, skewed_edges, skewed_graph, whole_process
from fad_bench import Graph, create
from fad_bench.features.text import text_names


def fit(spec, graph):
    assert np.isfinite(create(spec).fit(random_task(graph)).score(graph)).all()


def twibot_sized(n_nodes=1_000_000, n_edges=4_000_000, width=768):
    rng = np.random.default_rng(0)
    options = {"n_nodes": n_nodes, "directed": True, "relations": rng.integers(2, size=n_edges)}
    return replace(
        Graph.from_edges(*skewed_edges(n_nodes, n_edges), **options),
        features=rng.random((n_nodes, width), dtype=np.float32),
        feature_names=tuple(text_names("description", width)),
    )


def with_profiles(n_nodes=1_000_000):
    return skewed_graph(n_nodes, 10 * n_nodes).with_features(
        np.random.default_rng(0).normal(size=(n_nodes, 10))
    )


def report(work, arguments, limit_gb, folder=None):
    seconds, peak = whole_process(arguments, folder)
    row(f"{work} ({seconds:.0f} s)", "the limit", peak / 1e3, limit_gb, target=1, unit="GB")


def in_child(call):
    return ["-c", f"from benchmarks.memory import *; {call}"]


def networks():
    for name in ("sage", "botrgcn"):
        work = f"`{name}`, one epoch and scoring: 1M accounts, 4M edges, 768 features"
        report(work, in_child(f"fit('{name}:epochs=1', twibot_sized())"), 10)


def stack():
    work = "`stack`: 1M accounts, 10M edges, 10 features, 750,000 labels"
    report(work, in_child("fit('stack', with_profiles())"), 8)


def parquet(n_nodes=10_000_000):
    with TemporaryDirectory() as folder:
        source, target = skewed_edges(n_nodes, 10 * n_nodes)
        pd.DataFrame({"source": source, "target": target}).to_parquet(Path(folder, "edges.parquet"))
        seeds = pd.DataFrame({"id": pd.unique(source[:2000])[:200], "label": np.arange(200) % 2})
        seeds.to_csv(Path(folder, "labels.csv"), index=False)
        del source, target
        command = "-m fad_bench detect edges.parquet --labels labels.csv -m sybilscar -o out.csv"
        report("`detect -m sybilscar`: 10M accounts, 100M edges", command.split(), 8, folder)


if __name__ == "__main__":
    header()
    for check in (networks, stack, parquet):
        if check.__name__ in sys.argv[1:] or not sys.argv[1:]:
            check()

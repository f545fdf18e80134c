"""Generating a whole scenario of 1M nodes and 10M edges, against NetworkX's generators alone."""

from time import perf_counter

import networkx as nx

from benchmarks.timing import best_times, header, row
from fad_bench import load_dataset

NODES, DEGREE = 1_000_000, 20
PEERS = {
    "ba": lambda: nx.barabasi_albert_graph(NODES, DEGREE // 2, seed=0),
    "er": lambda: nx.fast_gnp_random_graph(NODES, DEGREE / NODES, seed=0),
}


def compare(model):
    spec = f"sybil:real={model},real_nodes={NODES},degree={DEGREE},fake=er,fake_nodes=1000"
    (ours,) = best_times(lambda: load_dataset(spec), repeats=1)
    start = perf_counter()
    _kept_until_timed = PEERS[model]()
    return ours, perf_counter() - start


def main():
    for model in PEERS:
        row(f"Generating `{model}`", "NetworkX", *compare(model), target=10, unit="s")


if __name__ == "__main__":
    header()
    main()

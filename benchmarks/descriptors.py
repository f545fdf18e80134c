"""What SparseGNN's descriptors cost beside its backbone's training, and how that cost grows."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.timing import best_times, header, row, skewed_graph
from fad_bench import Labels, Task, create, load_dataset
from fad_bench.features.atoms import descriptors, learn_atoms, node_subgraphs

MOST_OVERHEAD, MOST_GROWTH = 0.25, 13


def describe(task):
    """All that SparseGNN adds: subgraphs, dictionary and codes, with nothing cached."""
    method, rng = create("sparsegnn"), task.rng("atoms")
    subgraphs = node_subgraphs(replace(task.graph), method.size)
    sample = task.train.balanced_sample(rng, method.sample)
    atoms = learn_atoms(subgraphs[sample.nodes], method.atoms, method.sparsity, rng)
    return descriptors(subgraphs, atoms, method.sparsity)


def overhead(dataset="tolokers"):
    data = load_dataset(dataset)
    train, val, _ = map(data.known, data.official[0])
    task = Task(graph=data.graph, train=train, val=val, n_classes=data.n_classes)
    for backbone in ("gcn", "sage", "gcn:hidden=128,dropout=0.5"):
        fit = partial(create(backbone).fit, task)
        ours, theirs = best_times(partial(describe, task), fit, repeats=2)
        row(f"Descriptors, {dataset}", f"Training {backbone}", ours, theirs, 1 / MOST_OVERHEAD)


def growth(n_nodes=100_000):
    def task_of(size):
        nodes = np.arange(size // 2)
        return Task(graph=skewed_graph(size, 10 * size), train=Labels(nodes, nodes % 2))

    sizes = n_nodes, 10 * n_nodes
    small, large = best_times(*(partial(describe, task_of(size)) for size in sizes), repeats=2)
    peer = f"{MOST_GROWTH} times their cost at {n_nodes:,} nodes (it is {large / small:.1f})"
    row(f"Descriptors, {10 * n_nodes:,} nodes", peer, large, MOST_GROWTH * small, 1)


def main():
    overhead()
    growth()


if __name__ == "__main__":
    header()
    main()

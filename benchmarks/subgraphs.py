"""SparseGNN's subgraph extraction, per node, against a SciPy loop over a sample of the nodes."""

import numpy as np

from benchmarks.timing import best_times, header, row, skewed_graph
from fad_bench.kernels.subgraphs import aligned_subgraphs, unpack

SIZE, SAMPLE = 30, 1000


def scipy_subgraph(matrix, degree, node):
    first = matrix[[node]].indices
    near = np.setdiff1d(np.union1d(first, matrix[first].indices), [node])
    members = np.r_[node, near[np.argsort(-degree[near], kind="stable")[: SIZE - 1]]]
    return np.pad(matrix[members][:, members].toarray(), (0, SIZE - len(members)))


def main():
    for n_nodes in (100_000, 1_000_000):
        graph = skewed_graph(n_nodes, 10 * n_nodes)
        ours, theirs = compare(graph)
        row(f"Subgraph per node, {n_nodes:,} nodes", "SciPy loop", ours, theirs, 200, "µs")


def compare(graph):
    matrix, degree = graph.adjacency(dtype=np.uint8), graph.degrees()

    def scipy():
        return [scipy_subgraph(matrix, degree, node) for node in range(SAMPLE)]

    np.testing.assert_array_equal(unpack(aligned_subgraphs(graph, SIZE)[:SAMPLE], SIZE), scipy())
    ours, theirs = best_times(lambda: aligned_subgraphs(graph, SIZE), scipy, repeats=2)
    return ours / graph.n_nodes, theirs / SAMPLE


if __name__ == "__main__":
    header()
    main()

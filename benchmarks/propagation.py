"""One step of SybilSCAR and of belief propagation, at 1M nodes and 10M edges, in float64."""

import numpy as np

from benchmarks.timing import best_times, header, row, skewed_graph
from fad_bench.kernels.beliefs import BeliefPropagation
from fad_bench.kernels.propagation import spread


class NumpyBeliefs:
    """Vectorised log-odds messages, with the two directions of each edge side by side."""

    def __init__(self, graph, prior, agreement):
        edges = graph.edges()
        self.ends = edges["source"].astype(np.intp), edges["target"].astype(np.intp)
        self.prior, self.log_odds, self.coupling = prior, prior, 2 * agreement - 1
        self.forward, self.backward = np.zeros((2, graph.n_edges))

    def step(self):
        (source, target), n = self.ends, len(self.prior)
        self.forward, self.backward = (
            2 * np.arctanh(self.coupling * np.tanh((self.log_odds[end] - received) / 2))
            for end, received in ((source, self.backward), (target, self.forward))
        )
        arriving = np.bincount(target, self.forward, n) + np.bincount(source, self.backward, n)
        self.log_odds = self.prior + arriving


def main():
    graph = skewed_graph(1_000_000, 10_000_000)
    prior = np.random.default_rng(0).uniform(-0.1, 0.1, graph.n_nodes)
    matrix = graph.adjacency() * 0.002

    def ours():
        return spread(graph, prior, scale=0.002, base=prior, limit=0.5)

    def scipy():
        return np.clip(prior + matrix @ prior, -0.5, 0.5)

    np.testing.assert_allclose(ours(), scipy(), atol=1e-12)
    row("SybilSCAR step", "SciPy", *best_times(ours, scipy, repeats=20), target=2)

    kernel, vectorised = BeliefPropagation(graph, prior, 0.6), NumpyBeliefs(graph, prior, 0.6)
    row("LBP step", "NumPy", *best_times(kernel.step, vectorised.step), target=1.8)
    np.testing.assert_allclose(kernel.log_odds, vectorised.log_odds, atol=1e-8)


if __name__ == "__main__":
    header()
    main()

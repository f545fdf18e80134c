"""Loopy belief propagation on a pairwise field with two states."""

from typing import Any

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Floats
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel

HARD = 1e4  # the log-odds of a known label
_SATURATED = 200.0  # log-odds past which a node's messages no longer change in double precision


class BeliefPropagation:
    """Synchronous message passing on a simple undirected graph.

    With h the prior log-odds of "fake" and w the chance that an edge's ends agree:

        b_u = h_u + sum_k M_ku,    M_uv <- 2 atanh((2w - 1) tanh((b_u - M_vu) / 2))

    Messages are kept as odds, which turns that into one division. Each arc holds both messages of
    its edge, so that a row reads memory in order and no two threads write to one place.
    """

    def __init__(self, graph: Graph, prior: Floats, agreement: Floats | float) -> None:
        self.log_odds = np.array(prior, dtype=np.float64)
        self._graph = graph
        self._prior = self.log_odds.copy()
        self._agreement = np.clip(np.atleast_1d(agreement), 1e-9, 1 - 1e-9, dtype=np.float64)
        self._incoming = np.ones(len(graph.indices))
        self._outgoing = np.ones(len(graph.indices))

    def step(self) -> float:
        """Update every message, and return their total change as probabilities."""
        odds = np.exp(np.clip(self.log_odds, -_SATURATED, _SATURATED))
        change = np.zeros(CHUNKS)
        messages = self._incoming, self._outgoing
        _step(
            *self._graph.csr, self._agreement, self._prior, odds, *messages, self.log_odds, change
        )
        return float(change.sum())

    def run(self, steps: int, tol: float = 0.0) -> Floats:
        """The log-odds after `steps` steps, or once the messages change by less than `tol`."""
        for _ in range(steps):
            if self.step() < tol:
                break
        return self.log_odds


@parallel
def _step(
    indptr: Array,
    indices: Array,
    agreement: Floats,
    prior: Floats,
    odds: Floats,
    incoming: Floats,
    outgoing: Floats,
    log_odds: Floats,
    change: Floats,
) -> None:
    last: Any = np.uint64(len(agreement) - 1)
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        moved = 0.0
        for node in range(first, end):
            own, product, total = odds[node], 1.0, prior[node]
            for arc in range(indptr[node], indptr[node + 1]):
                same = agreement[min(arc, last)]
                other, received, sent = odds[indices[arc]], incoming[arc], outgoing[arc]
                arriving = (same * other + (1 - same) * sent) / ((1 - same) * other + same * sent)
                leaving = (same * own + (1 - same) * received) / (
                    (1 - same) * own + same * received
                )
                incoming[arc], outgoing[arc] = arriving, leaving
                moved += abs(arriving - received) / ((1 + arriving) * (1 + received))
                product *= arriving
                if not 1e-200 < product < 1e200:  # a hub's product would overflow
                    total += np.log(product)
                    product = 1.0
            log_odds[node] = total + np.log(product)
        change[chunk] = moved

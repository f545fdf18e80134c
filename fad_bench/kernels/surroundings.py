"""The accounts that a diffusion from a pair reaches most."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Ints
from fad_bench.kernels.jit import parallel, serial

FAR = 5  # the hops of an account that is farther than this or missing
RESTART = 0.15
TOLERANCE = 2e-3  # mass per arc below which an account passes nothing on
_PARTS = 8


@parallel
def context_hops(indptr: Array, indices: Array, ends: Ints, size: int) -> Array:
    """(pairs, size): the hops to each pair's nearer end of the accounts that it reaches most."""
    out = np.full((ends.shape[1], size), FAR, dtype=np.uint8)
    for part in prange(_PARTS):
        _fill(indptr, indices, ends[:, part::_PARTS], out[part::_PARTS])
    return out


@serial
def _fill(indptr: Array, indices: Array, ends: Ints, out: Array) -> None:
    """Personalised PageRank by pushing (Andersen, Chung and Lang, 2006), breadth first."""
    n_nodes = len(indptr) - 1
    degrees = np.diff(indptr).astype(np.float64)
    received, residual = np.zeros(n_nodes), np.zeros(n_nodes)
    hops, reached = np.full(n_nodes, -1), np.empty(n_nodes + 2, dtype=np.int64)
    for pair in range(ends.shape[1]):
        reached[:2], count, pushing = ends[:, pair], 2, True
        for node in reached[:2]:
            hops[node], residual[node] = 0, max(0.5, TOLERANCE * degrees[node])
        while pushing:
            pushing = False
            for node in reached[:count]:
                if degrees[node] == 0 or residual[node] < TOLERANCE * degrees[node]:
                    continue
                share = (1 - RESTART) * residual[node] / degrees[node]
                residual[node], pushing = 0.0, True
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if hops[other] < 0:
                        hops[other], reached[count] = FAR, other
                        count += 1
                    hops[other] = min(hops[other], hops[node] + 1)
                    received[other] += share
                    residual[other] += share
        for place in range(min(out.shape[1], count - 2)):
            best, most = reached[2], -1.0
            for node in reached[2:count]:
                # The root turns the walk's mass into that of the symmetric diffusion.
                mass = received[node] / np.sqrt(degrees[node])
                if mass > most:
                    best, most = node, mass
            out[pair, place], received[best] = hops[best], -np.inf
        for node in reached[:count]:
            hops[node], received[node], residual[node] = -1, 0.0, 0.0

"""Linear propagation: the step behind every walk and linearised belief method."""

import math
from collections.abc import Callable

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Floats, ratio
from fad_bench.core.derived import derived
from fad_bench.core.graph import Graph
from fad_bench.kernels.jit import CHUNKS, chunk_rows, parallel


def spread(
    graph: Graph,
    values: Floats,
    *,
    weights: Array | None = None,
    scale: Floats | float = 1.0,
    base: Floats | float = 0.0,
    limit: float = np.inf,
) -> Floats:
    """One step: clip(base_u + scale_u * sum over arcs u -> v of weight * values_v, +-limit)."""
    out = np.empty(graph.n_nodes)
    _spread(*graph.csr, weights, _readable(values), _readable(scale), _readable(base), limit, out)
    return out


def _readable(values: Floats | float) -> Floats:
    """One array type for every input, so that the kernel compiles once."""
    view = np.ascontiguousarray(values, dtype=np.float64).view()
    view.flags.writeable = False
    return view


@parallel
def _spread(
    indptr: Array,
    indices: Array,
    weights: Array | None,
    values: Floats,
    scale: Floats,
    base: Floats,
    limit: float,
    out: Floats,
) -> None:
    for chunk in prange(CHUNKS):
        first, end = chunk_rows(indptr, chunk)
        for node in range(first, end):
            total = 0.0
            for arc in range(indptr[node], indptr[node + 1]):
                value = values[indices[arc]]
                total += value if weights is None else weights[arc] * value
            total = base[min(node, len(base) - 1)] + scale[min(node, len(scale) - 1)] * total
            out[node] = min(max(total, -limit), limit)


def strengths(graph: Graph, weights: Array | None = None) -> Floats:
    """Each node's degree, or the sum of its arcs' weights."""
    if weights is None:
        return graph.degrees().astype(np.float64)
    return spread(graph, np.ones(graph.n_nodes), weights=weights)


def iterate(step: Callable[[Floats], Floats], values: Floats, steps: int, tol: float) -> Floats:
    """Apply `step` that many times, or until it changes the values by `tol` of their L1 norm."""
    for _ in range(steps):
        previous, values = values, step(values)
        if tol and np.abs(values - previous).sum() <= tol * np.abs(values).sum():
            break
    return values


def mixing_steps(graph: Graph) -> int:
    """ceil(log2 n): about the steps that a walk needs to spread over a well-connected region."""
    return math.ceil(math.log2(max(graph.n_nodes, 2)))


def walk(
    graph: Graph,
    start: Floats,
    steps: int | None = None,
    *,
    restart: float = 0.0,
    weights: Array | None = None,
    least_degree: float = 0.0,
) -> tuple[Floats, Floats]:
    """A random walk's mass on an undirected graph after `steps` steps, and each node's degree.

    x <- (1 - restart) A D^-1 x + restart * start. By default it takes `mixing_steps`, and one more
    if those end on the far side of a bipartite graph. A self-loop tops each degree up to
    `least_degree`; without one, mass on an isolated node is lost.
    """
    linked = strengths(graph, weights)
    degree = np.maximum(linked, least_degree)
    share, restarted = ratio(1.0, degree), restart * start
    staying = (1 - restart) * (degree - linked) * share

    def step(mass: Floats) -> Floats:
        base = restarted + staying * mass if least_degree else restarted
        return spread(graph, mass * share, weights=weights, scale=1 - restart, base=base)

    mass = iterate(step, start, steps or mixing_steps(graph), tol=0)
    if steps is None and not mass[(start != 0) & (linked > 0)].any():
        mass = step(mass)
    return mass, degree


@derived
def spectral_radius(graph: Graph) -> float:
    """The largest eigenvalue of an undirected graph's adjacency, to about a percent."""
    vector, radius = strengths(graph), 0.0
    if not graph.n_edges:
        return radius
    vector /= np.sqrt(np.square(vector).sum())
    for _ in range(50):
        vector = spread(graph, vector)
        previous, radius = radius, float(np.sqrt(np.square(vector).sum()))
        vector /= radius
        if radius - previous < 1e-3 * radius:
            break
    return radius

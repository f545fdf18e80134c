"""Random graph models. Each returns the two ends of distinct undirected edges."""

import numpy as np
from numpy.random import Generator

from fad_bench.core.errors import InputError
from fad_bench.core.pairs import Pairs, unordered, unpack
from fad_bench.kernels.growth import grow
from fad_bench.synthetic.distinct import distinct_edges

MAX_EDGES = 200_000_000


def _check(n_nodes: int, degree: int) -> None:
    if degree >= n_nodes:
        raise InputError(f"A region of {n_nodes} nodes cannot have a mean degree of {degree}.")
    if n_nodes * max(degree, 2) > 2 * MAX_EDGES:
        raise InputError(f"A region may have at most {MAX_EDGES:,} nodes or edges.")


def holme_kim(n_nodes: int, degree: int, rng: Generator, triads: float = 0.0) -> Pairs:
    """Each new node makes degree // 2 links. With no triads it is Barabási and Albert's model."""
    _check(n_nodes, degree)
    edges = grow(n_nodes, max(degree // 2, 1), float(triads), rng)
    return edges[:, 0], edges[:, 1]


def erdos_renyi(n_nodes: int, degree: int, rng: Generator) -> Pairs:
    """Exactly n * degree // 2 edges, uniform among all pairs."""
    _check(n_nodes, degree)
    pair = rng.choice(n_nodes * (n_nodes - 1) // 2, n_nodes * degree // 2, False, shuffle=False)
    # Pair k joins a node to the one k // n + 1 places further round a circle.
    return pair % n_nodes, (pair + pair // n_nodes + 1) % n_nodes


def regular(n_nodes: int, degree: int, rng: Generator) -> Pairs:
    """Pair up `degree` stubs per node, then swap ends until no self-loop or repeat is left."""
    _check(n_nodes, degree)
    if n_nodes * degree % 2:
        raise InputError(f"No graph has {n_nodes} nodes of degree {degree}: one must be even.")
    if 2 * degree >= n_nodes:  # swaps seldom find a free pair, so draw the pairs to leave out
        absent = unordered(*regular(n_nodes, n_nodes - 1 - degree, rng))
        return unpack(np.setdiff1d(unordered(*np.triu_indices(n_nodes, 1)), absent))
    keys = unordered(*rng.permutation(np.repeat(np.arange(n_nodes), degree)).reshape(2, -1))
    while True:
        keys.sort()
        first, second = unpack(keys)
        faulty = np.flatnonzero((first == second) | (np.diff(keys, prepend=-1) == 0))
        if not len(faulty):
            return first, second
        faulty = rng.permutation(faulty)[: max(len(keys) // 4, 1)]
        partners = rng.choice(len(keys), len(faulty), replace=False)
        a, b = first[faulty], second[faulty]
        c, d = rng.permuted([first[partners], second[partners]], axis=0)
        new = np.stack([unordered(a, c), unordered(b, d)])
        is_free = keys[np.minimum(np.searchsorted(keys, new), len(keys) - 1)] != new
        swap = ((is_free[0] & (a != c)) | (is_free[1] & (b != d))) & ~np.isin(partners, faulty)
        keys[faulty[swap]], keys[partners[swap]] = new[:, swap]


def blocks(n_nodes: int, degree: int, rng: Generator, communities: int, mixing: float) -> Pairs:
    """Node u is in community u mod `communities`. The share `mixing` of edges ignores them."""
    _check(n_nodes, degree)
    if degree >= n_nodes // communities:
        raise InputError(
            f"{communities} communities of {n_nodes // communities} nodes are too small for a mean "
            f"degree of {degree}. Lower communities or degree."
        )

    def draw(size: int) -> Pairs:
        first, anywhere = rng.integers(n_nodes, size=(2, size))
        home = first % communities
        inside = home + communities * rng.integers((n_nodes - 1 - home) // communities + 1)
        return first, np.where(rng.random(size) < mixing, anywhere, inside)

    return distinct_edges(draw, n_nodes * degree // 2)

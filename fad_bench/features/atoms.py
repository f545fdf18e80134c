"""SparseGNN's dictionary of small subgraph patterns, and the descriptors that it gives."""

import numpy as np

from fad_bench.core.arrays import Array, Matrix, ratio
from fad_bench.core.derived import shared_array
from fad_bench.core.graph import Graph
from fad_bench.kernels.bitsets import bit_columns, pursue, union_of
from fad_bench.kernels.subgraphs import aligned_subgraphs


@shared_array
def node_subgraphs(graph: Graph, size: int) -> Array:
    return aligned_subgraphs(graph.undirected(), size)


def descriptors(subgraphs: Array, atoms: Array, sparsity: int) -> Matrix:
    """Equations 2 to 4 of the paper: the edges that each greedily chosen atom covers, L2-normed."""
    gains = pursue(subgraphs, atoms, sparsity, charge_extra=False)
    gains *= ratio(1.0, np.linalg.norm(gains, axis=1, keepdims=True))
    return gains


def learn_atoms(
    subgraphs: Array, count: int, sparsity: int, rng: np.random.Generator, rounds: int = 10
) -> Array:
    """Binary K-SVD. A subgraph is reconstructed as the union of its atoms.

    Atoms are assigned by the true fall in error: the paper's gain never charges for edges that a
    subgraph lacks, and learning with it collapses onto one dense atom.
    """
    distinct = rng.permutation(np.unique(subgraphs[subgraphs.any(axis=1)], axis=0))[:count]
    atoms = np.zeros((count, subgraphs.shape[1]), dtype=np.uint64)
    atoms[: len(distinct)] = distinct
    for _ in range(rounds if len(distinct) else 0):
        before = atoms.copy()
        uses = pursue(subgraphs, atoms, sparsity, charge_extra=True) > 0
        for atom in range(count):
            users = np.flatnonzero(uses[:, atom])
            atoms[atom] = 0
            if len(users):
                atoms[atom] = _best_atom(subgraphs[users], union_of(atoms, uses[users]))
            if not atoms[atom].any():
                errors = np.bitwise_count(subgraphs ^ union_of(atoms, uses)).sum(axis=1)
                if errors.any():
                    worst = errors.argmax()
                    atoms[atom] = subgraphs[worst]
                    uses[:, atom], uses[worst] = False, np.arange(count) == atom
        if np.array_equal(atoms, before):
            break
    return atoms


def _best_atom(subgraphs: Array, covered: Array) -> Array:
    """The leading singular vector of the residual, cut where the squared error is least."""
    residual = bit_columns(subgraphs & ~covered).astype(np.float32)
    missing = residual.sum(axis=0)
    vector = missing
    for _ in range(4):  # the residual is non-negative, so its column sums are a close start
        vector = (residual @ (vector / max(vector.max(), 1e-9))) @ residual
    order = np.argsort(-vector, kind="stable")
    extra = bit_columns(~subgraphs & ~covered).sum(axis=0, dtype=np.int32)
    fall = np.concatenate([[0], np.cumsum((missing - extra)[order])])
    chosen = np.zeros(len(order), dtype=bool)
    chosen[order[: fall.argmax()]] = True
    return np.packbits(chosen, bitorder="little").view(np.uint64)

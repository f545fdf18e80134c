"""Sparse coding of bit sets: each row of 64-bit words is a set, and so is each atom."""

from typing import Any

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array, Matrix
from fad_bench.kernels.jit import parallel, serial


@serial
def popcount(word: np.uint64) -> int:
    count = 0
    while word:  # LLVM turns this loop into one instruction
        word &= word - np.uint64(1)
        count += 1
    return count


def pursue(sets: Array, atoms: Array, budget: int, *, charge_extra: bool) -> Matrix:
    """Cover each set greedily with up to `budget` atoms, and return each chosen atom's gain.

    The gain is the number of the set's bits newly covered. With `charge_extra` it is the true fall
    in error: the bits newly covered that the set lacks count against it.
    """
    gains = np.zeros((len(sets), len(atoms)), dtype=np.float32)
    _pursue(np.require(sets, requirements="W"), atoms, budget, int(charge_extra), gains)
    return gains


@parallel
def _pursue(sets: Array, atoms: Array, budget: int, charge: int, gains: Matrix) -> None:
    for block in prange((len(sets) + 255) // 256):
        uncovered = np.empty(sets.shape[1], dtype=np.uint64)
        first: Any = np.int64(block) * 256
        for row in range(first, min(first + 256, len(sets))):
            for word in range(len(uncovered)):
                uncovered[word] = ~np.uint64(0)
            for _ in range(budget):
                best, best_gain = 0, 0
                for atom in range(len(atoms)):
                    gain = 0
                    for word in range(len(uncovered)):
                        new = atoms[atom, word] & uncovered[word]
                        gain += (1 + charge) * popcount(new & sets[row, word]) - charge * popcount(
                            new
                        )
                    if gain > best_gain:
                        best, best_gain = atom, gain
                if best_gain == 0:
                    break
                gains[row, best] = best_gain
                for word in range(len(uncovered)):
                    uncovered[word] &= ~atoms[best, word]


@serial
def union_of(atoms: Array, chosen: Array) -> Array:
    """For each row of the mask `chosen`, the union of the atoms that it marks."""
    unions = np.zeros((len(chosen), atoms.shape[1]), dtype=np.uint64)
    for row in range(len(chosen)):
        for atom in range(len(atoms)):
            if chosen[row, atom]:
                for word in range(atoms.shape[1]):
                    unions[row, word] |= atoms[atom, word]
    return unions


def bit_columns(sets: Array) -> Array:
    """The sets as a 0/1 matrix, with a column per bit."""
    return np.unpackbits(sets.view(np.uint8), axis=1, bitorder="little")

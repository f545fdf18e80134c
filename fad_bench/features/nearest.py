"""Nearest neighbours by cosine, without comparing all pairs."""

import numpy as np

from fad_bench.core.arrays import Ints, Matrix

CELL = 2048  # the most rows that are all compared with each other


def nearest_pairs(unit: Matrix, k: int) -> tuple[Ints, Ints]:
    """Pair each row, of length 1, with the `k` most like it.

    Rows are halved along their main axis until they fit in a cell, and neighbours are sought
    within it. So the search is exact up to `CELL` rows, and O(n log n) beyond.
    """
    cells, rows, nearest = [np.arange(len(unit))], [], []
    while cells:
        cell = cells.pop()
        vectors = unit[cell]
        if len(cell) > CELL:
            axis = np.linalg.eigh(np.atleast_2d(np.cov(vectors.T))).eigenvectors[:, -1]
            cells += np.array_split(cell[np.argsort(vectors @ axis)], 2)
            continue
        distances, count = -vectors @ vectors.T, min(k, len(cell) - 1)
        np.fill_diagonal(distances, np.inf)
        rows.append(np.repeat(cell, count))
        nearest.append(cell[np.argpartition(distances, count)[:, :count]].ravel())
    return np.concatenate(rows), np.concatenate(nearest)

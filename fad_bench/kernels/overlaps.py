"""Products of chosen pairs of sparse rows."""

from typing import Any

import numpy as np

from fad_bench.core.arrays import Floats, Ints
from fad_bench.kernels.jit import serial


def row_products(matrix: Any, first: Ints, second: Ints) -> Floats:
    """The dot product of rows `first[i]` and `second[i]` of a CSR matrix with sorted rows."""
    return _row_products(matrix.indptr, matrix.indices, matrix.data, first, second)


@serial
def _row_products(indptr: Ints, indices: Ints, data: Floats, first: Ints, second: Ints) -> Floats:
    products = np.zeros(len(first))
    for pair in range(len(first)):
        left, right = indptr[first[pair]], indptr[second[pair]]
        while left < indptr[first[pair] + 1] and right < indptr[second[pair] + 1]:
            gap = indices[left] - indices[right]
            if gap == 0:
                products[pair] += data[left] * data[right]
            left += gap <= 0
            right += gap >= 0
    return products

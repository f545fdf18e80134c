"""Dropout from a hash of each position, so that the backward pass needs no stored mask."""

import numpy as np
from numba import prange

from fad_bench.core.arrays import Array
from fad_bench.kernels.jit import parallel

_BLOCK = 4096


@parallel
def drop(values: Array, rate: float, key: int, out: Array) -> None:
    """Zero each value with probability `rate`, and scale the rest to keep the mean."""
    threshold, scale = np.uint32(min(rate * 2.0**32, 2.0**32 - 1)), np.float32(1 / (1 - rate))
    for block in prange((len(values) + _BLOCK - 1) // _BLOCK):
        start = np.int64(block) * _BLOCK
        source, target = values[start : start + _BLOCK], out[start : start + _BLOCK]
        for position in range(len(source)):
            # MurmurHash3's finaliser over a Weyl sequence, in 32 bits so that it vectorises.
            bits = np.uint32(np.uint32(start + position) * np.uint32(0x9E3779B9) + np.uint32(key))
            bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
            bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
            target[position] = source[position] * (scale if bits >= threshold else np.float32(0.0))

"""Checking what a method returns."""

from typing import Any

import numpy as np

from fad_bench.core.arrays import Floats


def checked(values: Any, shape: tuple[int, ...], source: str) -> Floats:
    """The values as floats, provided that they have this shape and are all finite."""
    array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values, dtype=float)
    if array.shape != shape:
        raise ValueError(f"{source} must return the shape {shape}, but returned {array.shape}")
    if not (finite := np.isfinite(array)).all():
        raise ValueError(f"{source} returned {np.count_nonzero(~finite)} NaN or infinite values")
    return array

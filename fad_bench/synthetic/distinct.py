"""Drawing distinct pairs of nodes."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fad_bench.core.pairs import Pairs, pack, unordered, unpack


def first_distinct(draw: Callable[[int], Pairs], count: int) -> Pairs:
    """The first `count` distinct pairs of a random stream, so a larger count extends a smaller."""
    keys, size = np.empty(0, dtype=np.int64), 1024
    while len(keys) < count:
        keys = pd.unique(np.concatenate([keys, pack(*draw(size))]))
        size = min(2 * size, 1 << 22)
    return unpack(keys[:count])


def distinct_edges(draw: Callable[[int], Pairs], count: int) -> Pairs:
    """`count` distinct undirected edges with no self-loop, redrawing as many as fall short."""
    keys = np.empty(0, dtype=np.int64)
    while len(keys) < count:
        first, second = draw(count - len(keys))
        keys = np.sort(np.concatenate([keys, unordered(first, second)[first != second]]))
        keys = keys[np.diff(keys, prepend=-1) != 0]
    return unpack(keys)

"""From lists of arcs to compressed sparse rows."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Array, Ints

MAX_NODES = 2**31 - 1
_BLOCK = 1 << 16


class Rows(NamedTuple):
    indptr: Ints
    indices: Ints
    weights: Array | None = None
    relations: Array | None = None
    times: Array | None = None


def build_rows(
    n_nodes: int,
    source: Ints,
    target: Ints,
    *,
    mirror: bool,
    weights: Array | None = None,
    relations: Array | None = None,
    times: Array | None = None,
) -> Rows:
    """Sort arcs into rows, drop self-loops, and merge repeats within a relation.

    Merged arcs add their weights and keep their earliest time. `mirror` adds each arc's reverse.
    """
    if weights is None and relations is None and times is None:
        return _bare_rows(n_nodes, source, target, mirror)

    rows = np.flatnonzero(source != target)
    keys, rows = _pair_keys(source[rows], target[rows], mirror), np.tile(rows, 1 + mirror)
    order = np.argsort(keys) if relations is None else np.lexsort((relations[rows], keys))
    keys, rows = keys[order], rows[order]
    first = _starts_run(keys)
    if relations is not None:
        first |= _starts_run(relations[rows])
    starts = np.flatnonzero(first)
    return Rows(
        *_unpack(n_nodes, keys[starts]),
        weights=None if weights is None else np.add.reduceat(weights[rows], starts),
        relations=None if relations is None else relations[rows[starts]],
        times=None if times is None else np.fmin.reduceat(times[rows], starts),
    )


def _bare_rows(n_nodes: int, source: Ints, target: Ints, mirror: bool) -> Rows:
    """One vectorised sort of packed pairs, several times as fast as an argsort, and no copy."""
    keys, loops = _pair_keys(source, target, mirror), np.flatnonzero(source == target)
    keys.reshape(1 + mirror, len(source))[:, loops] = -1
    keys.sort()
    keys = keys[(1 + mirror) * len(loops) :]
    first, count = _starts_run(keys), 0
    for start in range(0, len(keys), _BLOCK):  # move the distinct keys to the front
        distinct = keys[start : start + _BLOCK][first[start : start + _BLOCK]]
        keys[count : count + len(distinct)] = distinct
        count += len(distinct)
    del first
    return Rows(*_unpack(n_nodes, keys[:count]))


def _pair_keys(source: Ints, target: Ints, mirror: bool) -> Ints:
    keys = np.empty((1 + mirror, len(source)), dtype=np.int64)
    for half, (row, column) in zip(keys, [(source, target), (target, source)], strict=False):
        half[:] = row
        half <<= 32
        np.bitwise_or(half, column, out=half, dtype=np.int64, casting="unsafe")
    return keys.reshape(-1)


def _starts_run(values: Array) -> Array:
    first = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def _unpack(n_nodes: int, keys: Ints) -> tuple[Ints, Ints]:
    indptr = np.searchsorted(keys, np.arange(n_nodes + 1, dtype=np.int64) << 32)
    return indptr, keys.astype(np.int32)  # the cast keeps the low half, which is the column

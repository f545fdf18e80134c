"""A stream as a graph per snapshot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Array, Floats, Ints, Matrix, ratio
from fad_bench.core.derived import derived
from fad_bench.core.stream import Stream

DAY = 86_400
N_ATTRIBUTES = 5


class Tally:
    """Running counts of each account's events, snapshot by snapshot."""

    def __init__(self, source: Ints, target: Ints, snapshots: Ints) -> None:
        self._keys = np.sort(np.r_[source, target] << 32 | np.tile(snapshots, 2))

    def before(self, accounts: Ints, snapshot: Ints | int) -> Ints:
        start = accounts.astype(np.int64) << 32
        end = np.searchsorted(self._keys, start | np.maximum(snapshot, 0))
        return end - np.searchsorted(self._keys, start)


@dataclass(frozen=True, kw_only=True, eq=False)
class Contacts:
    """The rows of each snapshot, merged by pair and relation. A contact points as its first row.

    Attributes
    ----------
    stream : one row per contact.
    of_row : the contact of each row of the original stream.
    counts : the number of rows in each contact.
    attributes : the log of that number, then the sine and cosine of the first row's place in its
        snapshot and of its time of day.
    degrees, partners, rows : tallies of contacts, of distinct partners, and of rows.
    """

    stream: Stream
    of_row: Ints
    counts: Ints
    attributes: Matrix
    degrees: Tally
    partners: Tally
    rows: Tally

    def ends(self, contacts: Ints | slice) -> Ints:
        """Sources and targets, as (2, contacts)."""
        return np.stack([self.stream.source[contacts], self.stream.target[contacts]])


@derived
def contacts_of(stream: Stream) -> Contacts:
    view = stream.snapshots * len(stream.relation_names) + stream.relations
    of_row = pd.factorize(view * len(stream) + stream.pairs())[0]
    _, firsts, counts = np.unique(of_row, return_index=True, return_counts=True)
    merged = stream[firsts]
    angles = np.c_[np.pi * _place_in_snapshot(merged), 2 * np.pi * (merged.times % DAY) / DAY]
    return Contacts(
        stream=merged,
        of_row=of_row,
        counts=counts,
        attributes=np.c_[np.log(counts), np.sin(angles), np.cos(angles)].astype(np.float32),
        degrees=_tally(merged),
        partners=_tally(stream[stream.first_rows()]),
        rows=_tally(stream),
    )


def recent_degrees(stream: Stream, ends: Ints) -> Ints:
    """The contacts of one end of each row, in the row's snapshot and in the one before."""
    degrees, now = contacts_of(stream).degrees, stream.snapshots
    return degrees.before(ends, now + 1) - degrees.before(ends, now - 1)


def _tally(stream: Stream) -> Tally:
    return Tally(stream.source, stream.target, stream.snapshots)


def _place_in_snapshot(stream: Stream) -> Floats:
    """From 0 at a snapshot's first moment to 1 at its last."""
    by_snapshot = pd.Series(stream.times).groupby(stream.snapshots)
    first: Array = by_snapshot.transform("min").to_numpy()
    return ratio(stream.times - first, by_snapshot.transform("max").to_numpy() - first)

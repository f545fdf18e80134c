"""What a network may see of a few snapshots while it predicts some contacts of one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from fad_bench.core.arrays import Array, Ints
from fad_bench.features.snapshots import Contacts

N_STATISTICS = 5


@dataclass(frozen=True)
class Query:
    """Pairs to judge in a snapshot. `ends`, (2, pairs), has the `hidden` contacts' ends first."""

    snapshot: int
    hidden: Ints
    ends: Ints

    @property
    def is_negative(self) -> Array:
        return np.arange(self.ends.shape[1]) >= len(self.hidden)

    def visible(self, contacts: Contacts, first: int, end: int) -> Ints:
        """The contacts of these snapshots that are not hidden."""
        rows = contacts.stream.rows(first, end)
        hidden = self.hidden[(self.hidden >= rows.start) & (self.hidden < rows.stop)]
        return np.delete(np.r_[rows], hidden - rows.start)

    def accounts(self) -> tuple[Ints, Ints]:
        """The distinct accounts asked about, and `ends` as positions among them."""
        positions, accounts = pd.factorize(self.ends.ravel())
        return accounts, positions.reshape(2, -1)


def hidden_folds(contacts: Contacts, snapshot: int, folds: int, rng: Generator) -> list[Query]:
    """A snapshot's contacts in random parts. A pair's contacts in all relations stay together."""
    rows = contacts.stream.rows(snapshot)
    pair, distinct = pd.factorize(contacts.stream.pairs()[rows])
    fold = (rng.permutation(len(distinct)) % folds)[pair]
    parts = (rows.start + np.flatnonzero(fold == part) for part in range(folds))
    return [Query(snapshot, part, contacts.ends(part)) for part in parts if len(part)]


class View(NamedTuple):
    """One relation's arcs, by receiver. Arc 2i runs along the window's contact i, 2i + 1 back."""

    indptr: Ints
    senders: Ints
    arcs: Ints


class Window(NamedTuple):
    """Snapshots side by side as one graph, with a node for each account in each snapshot.

    The first nodes are the accounts asked about, snapshot by snapshot. `statistics` counts a node's
    partners and rows before the window, then the contacts that it made and got, and their rows.
    """

    accounts: Ints
    statistics: Array
    contacts: Ints
    views: list[View]


def window(contacts: Contacts, query: Query, asked: Ints, first: int, end: int) -> Window:
    stream, visible = contacts.stream, query.visible(contacts, first, end)
    wanted = np.arange(first, end)[:, None] * stream.n_nodes + asked
    present = stream.snapshots[visible] * stream.n_nodes + contacts.ends(visible)
    nodes, keys = pd.factorize(np.r_[wanted.ravel(), present.ravel()])
    ends, n_nodes = nodes[wanted.size :].reshape(2, -1), len(keys)
    accounts = keys % stream.n_nodes
    statistics = np.c_[
        contacts.partners.before(accounts, first),
        contacts.rows.before(accounts, first),
        np.bincount(ends[0], minlength=n_nodes),
        np.bincount(ends[1], minlength=n_nodes),
        np.bincount(ends.ravel(), np.tile(contacts.counts[visible], 2), n_nodes),
    ]
    senders, receivers = ends.T.ravel(), ends[::-1].T.ravel()
    relations, views = stream.relations[visible].repeat(2), []
    for relation in range(len(stream.relation_names)):
        arcs = np.flatnonzero(relations == relation)
        # Sorting packed numbers is several times as fast as an argsort.
        packed = np.sort(receivers[arcs] << 32 | arcs)
        indptr, arcs = np.searchsorted(packed, np.arange(n_nodes + 1) << 32), packed & 0xFFFFFFFF
        views.append(View(indptr, senders[arcs], arcs))
    return Window(accounts, statistics, visible, views)

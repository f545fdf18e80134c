"""Datasets in which users link only to items, such as hashtags or products."""

import numpy as np

from fad_bench.core.arrays import Array, Ints
from fad_bench.core.dataset import Dataset
from fad_bench.core.graph import Graph
from fad_bench.core.task import UNKNOWN


def users_and_items(
    users: Ints, items: Ints, fake_users: Array, *, item_type: str, note: str
) -> Dataset:
    """One edge per pair of ids, which users and items do not share. Items are unlabelled."""
    ids, ends = np.unique([users, items], return_inverse=True)
    is_item = np.isin(ids, items)
    graph = Graph.from_edges(
        *ends, ids=ids.astype(str), node_types=is_item, node_type_names=("user", item_type)
    )
    labels = np.where(is_item, UNKNOWN, np.isin(ids, fake_users))
    return Dataset(graph=graph, labels=labels, notes=(note,))

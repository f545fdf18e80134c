"""From a dataset's log to a stream."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Ints
from fad_bench.core.dataset import Dataset
from fad_bench.core.errors import InputError
from fad_bench.core.stream import Stream
from fad_bench.datasets.contacts import events_of, relation_labels
from fad_bench.tracks.interactions.split import TimeSplit


class Log(NamedTuple):
    """A stream, the dataset's row for each of its rows, and how many rows it left out."""

    stream: Stream
    rows: Ints
    n_dropped: int


def read_log(dataset: Dataset, split: TimeSplit) -> Log:
    """The dated rows between two accounts, over the accounts that they name."""
    graph, events = dataset.graph, events_of(dataset)
    source, target, times = events["source"], events["target"], events["times"]
    relations = events.get("relations", np.zeros(len(times), dtype=int))
    rows = np.lexsort((relations, target, source, times))
    rows = rows[((source != target) & np.isfinite(times))[rows]]
    if not len(rows):
        raise InputError(f"{dataset.info.name} has no dated interaction between two accounts.")
    accounts, ends = np.unique([source[rows], target[rows]], return_inverse=True)
    codes, relations = np.unique(relations[rows], return_inverse=True)
    names = relation_labels(dataset, codes).tolist() if "relations" in events else ["interaction"]
    stream = Stream(
        source=ends[0],
        target=ends[1],
        times=times[rows],
        relations=relations,
        snapshots=split.cut(times[rows]),
        n_nodes=len(accounts),
        directed=graph.directed,
        relation_names=tuple(names),
        features=None if graph.features is None else graph.features[accounts],
        feature_names=graph.feature_names,
    )
    return Log(stream, rows, len(times) - len(rows))

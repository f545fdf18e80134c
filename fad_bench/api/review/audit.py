"""Random accounts in a review queue, whose verdicts are a fair sample of all accounts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Ints
from fad_bench.core.errors import InputError
from fad_bench.core.graph import Graph
from fad_bench.datasets.own.header import Expected
from fad_bench.datasets.own.ids import find, id_text
from fad_bench.datasets.own.names import ID
from fad_bench.datasets.own.options import Options
from fad_bench.datasets.own.sheets import open_sheet

AUDIT = "audit"


def audited(label_sources: Iterable[Any], graph: Graph, options: Options) -> Ints:
    """The nodes that reviewed queues, among the tables of labels, mark as drawn for the audit."""
    found = [np.empty(0, dtype=np.int64)]
    for source in label_sources:
        if not isinstance(source, str | Path | pd.DataFrame):
            continue
        try:
            sheet = open_sheet(source, Expected("labels", {AUDIT, *ID}), options)
        except InputError:  # a list of ids, or another form that no queue has
            continue
        marks, ids = sheet.find([AUDIT]), sheet.find(ID)
        if marks is not None and ids is not None:
            drawn = sheet.columns[marks].text().to_pandas().str.lower().eq("yes").to_numpy()
            found.append(find(graph.node_ids(), id_text(sheet.columns[ids]))[drawn])
    return np.setdiff1d(np.concatenate(found), [-1])

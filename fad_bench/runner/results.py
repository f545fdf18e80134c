"""A store's latest plan as a table, with metrics derived from the stored arrays."""

from functools import lru_cache
from typing import Any

import pandas as pd

from fad_bench.core.arrays import Arrays
from fad_bench.runner.store import Store
from fad_bench.tracks.base import Metric, get_track

COLUMNS = ["track", "dataset", "split", "attack", "method", "backend", "seed"]
COLUMNS += ["status", "reason", "seconds", "peak_mb"]


class Results:
    """`rows` has a row per planned run, with the public columns and what the report also needs.

    A run that has not finished has the status `pending`.
    """

    def __init__(self, store: Store) -> None:
        self.suite = store.suite()
        self._store = store
        self._truth = lru_cache(maxsize=16)(store.truth)
        rows = [self._measured(row) for row in store.rows()]
        self.metrics: dict[str, Metric] = {}
        for track in dict.fromkeys(row["track"] for row in rows):
            self.metrics |= get_track(track).metrics
        self.rows = pd.DataFrame(rows)
        missing = [name for name in [*COLUMNS, "record", *self.metrics] if name not in self.rows]
        self.rows[missing] = float("nan")

    def table(self) -> pd.DataFrame:
        """The finished runs, as in `results.csv`."""
        finished = self.rows[self.rows["status"] != "pending"]
        return finished[[*COLUMNS, *self.metrics]].reset_index(drop=True)

    def arrays(self, row: Any) -> tuple[Arrays, Arrays]:
        """The truth and the raw outputs of a successful run."""
        return self._truth(row["case_key"]), self._store.outputs(row["run_key"])

    def _measured(self, row: dict[str, Any]) -> dict[str, Any]:
        record = self._store.record(row["run_key"]) if row["status"] == "ok" else None
        if record is None:
            return row
        cost = {"seconds": round(record["seconds"], 5), "peak_mb": round(record["peak_mb"], 1)}
        return row | cost | get_track(row["track"]).measure(*self.arrays(row)) | {"record": record}

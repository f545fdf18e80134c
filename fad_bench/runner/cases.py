"""Preparing each cell's case, and describing its rows."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

from fad_bench.core.dataset import Dataset
from fad_bench.core.errors import UnmetNeedError
from fad_bench.datasets.load import Source, is_seeded, load
from fad_bench.runner.plan import Cell, Entry, with_varied
from fad_bench.tracks.base import Case, Setting, get_track

# Keeps a test scenario from being the very graph that was fitted.
_TEST_SEED_OFFSET = 1_000_000


class CaseMaker:
    """Loads a dataset once for the cells in a row that share it."""

    def __init__(self) -> None:
        self._load = lru_cache(maxsize=2)(load)

    def make(self, cell: Cell) -> tuple[Case | UnmetNeedError, dict[str, Any]]:
        """The case, or why there is none, and the values that all the cell's rows share."""
        track, dataset = get_track(cell.track), self._dataset(cell.source, cell.seed)
        split = cell.split or track.default_split(dataset)
        other = cell.test_dataset
        setting = Setting(
            split=with_varied(split, cell.varied, "split"),
            attack=cell.varied_attack,
            test_dataset=None
            if other is None
            else self._dataset(other, cell.seed + _TEST_SEED_OFFSET),
            seed=cell.seed,
            device=cell.device,
        )
        tested_on = "" if other is None else f" → {_name(other)}"
        shared = {
            "track": cell.track,
            "dataset": _name(cell.source) + tested_on,
            "split": setting.split,
            "attack": setting.attack or "",
            "seed": cell.seed,
            "typed": [_name(cell.dataset) + tested_on, split, cell.attack or ""],
        }
        try:
            case = track.prepare(dataset, setting)
        except UnmetNeedError as error:
            return error, shared | {"case": {}}
        return case, shared | {"case": case.info}

    def _dataset(self, source: Source, seed: int) -> Dataset:
        return self._load(source, seed if is_seeded(source) else 0)


def describe_entry(cell: Cell, entry: Entry, method: Any) -> dict[str, Any]:
    info = asdict(method.info)
    return {
        "method": entry.spec,
        "typed_method": entry.typed,
        "backend": method.library or (entry.backend if method.neural else ""),
        "device": entry.device if method.neural else "cpu",
        "trials": entry.trials,
        "varied": {**cell.varied, **entry.varied},
        **{name: info[name] for name in ("family", "fidelity", "summary", "citation", "offline")},
    }


def _name(source: Source) -> str:
    return source.info.name if isinstance(source, Dataset) else str(source)

"""Runs grouped into leaderboards: one per dataset, split and attack."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from fad_bench.core.errors import InputError, unknown
from fad_bench.report.statistics import margins, ranks
from fad_bench.runner.results import Results
from fad_bench.tracks.base import Metric, get_track

SETTING = ["track", "dataset", "split", "attack"]


@dataclass
class Board:
    """The runs of one setting. A method's `label` marks tuning and other back ends."""

    rows: pd.DataFrame

    def __post_init__(self) -> None:
        first = self.rows.iloc[0]
        self.track, self.dataset, self.split, self.attack = first[SETTING]
        self.info: dict[str, Any] = next(filter(None, self.rows["case"]), {})
        self.metrics: dict[str, Metric] = dict(get_track(self.track).metrics)
        self.ok = self.rows[self.rows["status"] == "ok"]
        self.is_sweep = any(
            not k.startswith("method.") for keys in self.rows["varied"] for k in keys
        )

    @property
    def title(self) -> str:
        return " · ".join(filter(None, [self.dataset, self.split, self.attack]))

    @cached_property
    def metric(self) -> str:
        """The dataset's main metric, or the track's first where that is undefined."""
        main = self.info.get("metric", "")
        defined = main in self.metrics and self.ok[main].notna().any()
        return main if defined else next(iter(self.metrics))

    @cached_property
    def methods(self) -> pd.DataFrame:
        """A row per method that has a result, best first. Only complete ones have a `rank`."""
        by_method = self.ok.groupby("label", sort=False)
        table = by_method[[*self.metrics, "seconds", "peak_mb"]].mean()
        table = table.join(by_method[["family", "fidelity", "offline", "device"]].first())
        table["runs"] = by_method[self.metric].count()
        higher = self.metrics[self.metric].higher_is_better
        complete = table[self.metric].where(table["runs"] == self.n_seeds)
        table["rank"] = ranks(complete, higher, "min")
        return table.sort_values(["rank", self.metric], ascending=[True, not higher])

    @cached_property
    def margins(self) -> pd.DataFrame:
        return margins(self.ok.groupby("label")[list(self.metrics)])

    @cached_property
    def n_seeds(self) -> int:
        return self.rows["seed"].nunique()


@dataclass
class Report:
    """What each section is given. `names` holds display names by spec, and `baseline` a spec."""

    results: Results
    names: Mapping[str, str] = field(default_factory=dict)
    baseline: str | None = None
    with_published: bool = True

    def __post_init__(self) -> None:
        rows = self.results.rows
        specs = [*rows["method"], *rows.get("typed_method", ())]
        for spec in [*self.names, *filter(None, [self.baseline])]:
            if spec not in specs:
                raise unknown("method of these results", spec, set(specs))
        shown = [self.names.get(spec, spec) for spec in set(specs)]
        if len(set(shown)) < len(shown):
            raise InputError("Two methods would have the same name. Give each its own.")

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self.results.rows
        if rows.empty:
            return rows.assign(label="", typed_label="", family="", varied="")
        engine = rows["backend"] + rows["device"].map({"cpu": "", "cuda": ", cuda"})
        several = (
            engine.groupby([rows[key] for key in (*SETTING, "method")]).transform("nunique") > 1
        )
        suffix = (" [" + engine + "]").where(several & (engine != "numba"), "")
        suffix += rows["trials"].gt(0).map({True: " [tuned]", False: ""})
        named = rows[["method", "typed_method"]].map(lambda spec: self.names.get(spec, spec))
        return rows.assign(
            label=named["method"] + suffix, typed_label=named["typed_method"] + suffix
        )

    @cached_property
    def boards(self) -> list[Board]:
        # A point of a sweep may repeat a setting that the suite also names outright.
        distinct = self.rows.drop_duplicates([*SETTING, "label", "seed"])
        return [Board(rows) for _, rows in distinct.groupby(SETTING, sort=False)]

    @cached_property
    def families(self) -> dict[str, str]:
        """Each method label's family."""
        rows = self.rows
        return dict(zip([*rows["label"], *rows["typed_label"]], [*rows["family"]] * 2, strict=True))

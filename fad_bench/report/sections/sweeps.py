"""Each metric against the varied value, breaking points, and heat maps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Floats
from fad_bench.report.blocks import Block, Cell, Figure, Fold, Note, Section, Table, number
from fad_bench.report.boards import Report
from fad_bench.report.breaking import breaking_point, is_geometric
from fad_bench.report.plots import LINES_PER_PANEL, heat_map, lines, panels
from fad_bench.report.sections.leaderboards import badges, notes
from fad_bench.report.sweep import Sweep, as_numbers, axis, sweeps

ORDER = 20
MOST_HEAT_MAPS = 24


def sections(report: Report) -> Iterator[Section]:
    for sweep in sweeps(report) if len(report.rows) else ():
        title = f"{sweep.title}, varying {' and '.join(sweep.keys)}"
        yield Section(title, list(_blocks(report, sweep)), badges(sweep.board))


def _blocks(report: Report, sweep: Sweep) -> Iterator[Block]:
    board = sweep.board
    facts, *warnings = notes(board)
    yield from [Note(f"At the first point: {facts.text}"), *warnings]
    values = as_numbers(sweep.values[sweep.keys[0]])
    if values is not None and len(values) > 1 and "auc" in board.metrics:
        yield from _breaking_points(sweep, values, report.results.suite["break_at"])
    for name, rows in sweep.slices():
        means = sweep.means(rows, board.metric)
        if means.empty:
            continue
        yield _table(sweep, name, means)
        yield from _curves(report, sweep, name, means, board.metric, every_method=True)
        others = [metric for metric in board.metrics if metric != board.metric]
        figures = [
            figure
            for metric in others
            # With two keys, every metric for every value would swamp the page.
            if not name or board.metrics[metric].headline
            for figure in _curves(report, sweep, name, sweep.means(rows, metric), metric)
        ]
        yield Fold(f"Other metrics of the leading methods {name}".strip(), figures)
    if len(sweep.keys) == 2:
        yield Fold("Heat maps", list(_heat_maps(sweep)))


def _table(sweep: Sweep, name: str, means: pd.DataFrame) -> Table:
    key, metric = sweep.keys[0], sweep.board.metrics[sweep.board.metric]
    means = means.assign(
        best=means.groupby("x")["y"].transform("max" if metric.higher_is_better else "min")
    )
    rows = [
        [
            Cell(label),
            *(number(p.y, metric.digits, p.margin, best=p.y == p.best) for p in line.itertuples()),
        ]
        for label, line in means.groupby("label", sort=False)
    ]
    title = ", ".join(filter(None, [f"{metric.label} by {key}", name]))
    return Table(title, ["Method", *sweep.values[key]], rows, in_terminal=True)


def _curves(
    report: Report,
    sweep: Sweep,
    name: str,
    means: pd.DataFrame,
    metric: str,
    every_method: bool = False,
) -> Iterator[Figure]:
    if means.empty:
        return
    key, label = sweep.keys[0], sweep.board.metrics[metric].label
    labels, values = list(means["label"].unique()), as_numbers(sweep.values[key])
    groups = panels(labels, report.families) if every_method else [labels[:LINES_PER_PANEL]]
    limits: dict[str, object] = {}
    if values is not None:
        means = means.assign(x=means["x"].astype(float))
        limits["xscale"] = "log" if is_geometric(values) else "linear"
    if len(groups) > 1:  # panels that sit side by side share their scale
        pad = 0.05 * np.ptp(means["y"].dropna()) + 1e-3
        limits["ylim"] = means["y"].min() - pad, means["y"].max() + pad
    caption = ", ".join(filter(None, [f"{label} against {key}", name]))
    for group in groups:
        yield lines(means[means["label"].isin(group)], caption, key, label, markers=True, **limits)


def _breaking_points(sweep: Sweep, values: Floats, level: str) -> Iterator[Block]:
    key = sweep.keys[0]
    trend = sweep.rows.groupby(axis(key))["auc"].mean().reindex(sweep.values[key]).dropna()
    if trend.empty:
        return
    direction = -1 if trend.iloc[-1] > trend.iloc[0] else 1  # as with labels, where fewer is harder
    columns: dict[str, dict[str, Cell]] = {}
    for name, rows in sweep.slices():
        cells = columns[name or "Breaking point"] = {}
        for label, runs in rows.groupby("typed_label", sort=False):
            scores = runs.groupby(["seed", axis(key)])["auc"].first().unstack()
            scores = scores.reindex(columns=sweep.values[key]).to_numpy()[:, ::direction]
            if not np.isnan(scores).any():
                point, low, high = breaking_point(values[::direction], scores, level)
                ends = [_bounded(end, values) for end in (low, high)]
                interval = "" if np.isnan(low) or low == high else f"({ends[0]} to {ends[1]})"
                order = np.clip(point, values[0] - 1, values[-1] + 1)
                cells[label] = Cell(_bounded(point, values), order, interval)
    table = pd.DataFrame(columns)
    if table.empty:
        return
    table = table.map(lambda cell: cell if isinstance(cell, Cell) else Cell(""))
    lasts = direction * table.map(lambda cell: cell.value)
    rows_out = [
        [Cell(label)]
        + [
            replace(c, best=lasts.loc[label, n] == lasts[n].max() > lasts[n].min())
            for n, c in table.loc[label].items()
        ]
        for label in lasts.mean(axis=1).sort_values(ascending=False, kind="stable").index
    ]
    what = f"{level} of its value at the easiest point" if level.endswith("%") else level
    moving = "grows" if direction == 1 else "shrinks"
    title = f"Breaking points: where mean AUC first falls below {what} as {key} {moving}"
    yield Table(title, ["Method", *table.columns], rows_out, in_terminal=True)
    yield Note("Brackets give a 95% bootstrap interval over seeds. < and > lie outside the sweep.")


def _bounded(point: float, values: Floats) -> str:
    inside = np.clip(point, values[0], values[-1])
    sign = "" if inside == point else "< " if point < inside else "> "
    return f"{sign}{float(f'{inside:.3g}') if not sign else inside:,.10g}"


def _heat_maps(sweep: Sweep) -> Iterator[Figure]:
    metric, (across, down) = sweep.board.metric, sweep.keys
    means = sweep.rows.groupby(["typed_label", axis(down), axis(across)])[metric].mean().dropna()
    for label in means.groupby("typed_label").mean().nlargest(MOST_HEAT_MAPS).index:
        grid = (
            means[label].unstack().reindex(index=sweep.values[down], columns=sweep.values[across])
        )
        caption = f"{label}: mean {sweep.board.metrics[metric].label}"
        yield heat_map(
            grid.rename_axis(index=down, columns=across), caption, means.min(), means.max()
        )

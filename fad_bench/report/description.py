"""A dataset's description as tables and a plot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fad_bench.report.blocks import Cell, Note, Section, Table

_BAR = 24


def facts_table(name: str, facts: Mapping[str, Any]) -> Table:
    rows = [
        [Cell(key.replace("_", " ").capitalize()), Cell(_text(value))]
        for key, value in facts.items()
        if key != "degree_counts"
    ]
    return Table(name, ["Measure", "Value"], rows)


def degree_bars(counts: Mapping[str, Sequence[int]]) -> Table:
    """A histogram in text, with each group scaled to its own tallest bar."""
    columns = [
        [Cell(f"{'#' * int(np.ceil(_BAR * n / max(group)))} {n:,}" if n else "") for n in group]
        for group in counts.values()
    ]
    spans = [_span(place) for place in range(len(columns[0]))]
    rows = [[Cell(span), *cells] for span, *cells in zip(spans, *columns, strict=True)]
    return Table("Accounts by degree", ["Degree", *counts], rows)


def description_page(name: str, facts: Mapping[str, Any], notes: Sequence[Note]) -> str:
    from fad_bench.report.page import to_html
    from fad_bench.report.plots import lines

    points = pd.DataFrame(
        {"label": group, "x": 2 ** (place - 1), "y": sum(counts[place:]) / sum(counts)}
        for group, counts in facts["degree_counts"].items()
        for place in range(1, len(counts))
        if any(counts[place:])
    )
    blocks: list[Any] = [*notes, facts_table("Size and shape", facts)]
    if len(points):
        caption = "The share of accounts with at least each degree."
        axes = {"xscale": "log", "yscale": "log"}
        blocks.append(lines(points, caption, "Degree", "Share", markers=True, **axes))
    return to_html(name, "", [Section("Description", blocks)], {})


def _span(place: int) -> str:
    return str(place) if place < 2 else f"{2 ** (place - 1):,}-{2**place - 1:,}"


def _text(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.3f}".rstrip("0").rstrip(".")
        case dict():
            return ", ".join(f"{count:,} {name}" for name, count in value.items())
    return ", ".join(value) or "none"

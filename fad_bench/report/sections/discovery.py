"""The discovery track: query costs across datasets, and the course of each crawl."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fad_bench.report.blocks import Block, Cell, Fold, Note, Section, Table, number
from fad_bench.report.boards import Board, Report
from fad_bench.report.crawls import Runs, arm_choices, importance, progress
from fad_bench.report.plots import LINES_PER_PANEL, panels

ORDER = 25
COSTS = (
    "A cost is the queries that a strategy needs to find a share of the targets, the initial ones "
    "included, over those of the better known-topology model on the same seed. That reference "
    "knows every edge and may query any node. A border cost, where shown, is against a reference "
    "that knows every edge but keeps to the border."
)


def sections(report: Report) -> Iterator[Section]:
    boards = [b for b in report.boards if b.track == "discovery" and len(b.ok) and not b.is_sweep]
    if len(boards) > 1:
        tables = [table for percent in (10, 90) for table in _cost_table(boards, percent)]
        yield Section("Normalised query cost", [Note(COSTS), *tables])
    for board in boards:
        blocks = list(_plots(report, board))
        yield Section(
            f"Crawls of {_name(board, boards)}", blocks + [Note(COSTS)] * (len(boards) == 1)
        )


def _name(board: Board, boards: list[Board]) -> str:
    distinct = len({other.dataset for other in boards}) == len(boards)
    return board.dataset if distinct else board.title


def _cost_table(boards: list[Board], percent: int) -> Iterator[Table]:
    """A strategy that did not get that far on every seed has no mean."""
    by_board = {
        _name(board, boards): board.ok.groupby("label")[f"cost_at_{percent}"].sum(
            min_count=board.n_seeds
        )
        / board.n_seeds
        for board in boards
    }
    costs = pd.DataFrame(by_board).dropna(how="all")
    costs.insert(0, "Worst", costs.max(axis=1, skipna=False))
    rows = [
        [Cell(str(label)), *(number(value, 2) for value in values)]
        for label, values in costs.sort_values("Worst").iterrows()
    ]
    if rows:
        yield Table(f"Mean cost at {percent}% of the targets", ["Method", *costs.columns], rows)


def _plots(report: Report, board: Board) -> Iterator[Block]:
    runs: dict[str, Runs] = {}
    for label in board.methods.index:
        rows = board.ok[board.ok["label"] == label].to_dict("records")
        runs[label] = [report.results.arrays(row) for row in rows]
    told = [label for label, seeds in runs.items() if np.any(seeds[0][1]["saw_topology"])]
    crawlers = [label for label in runs if label not in told]
    # The first panel spans the field: the best reference, the leaders, and the last.
    first = list(dict.fromkeys([*told[:1], *crawlers[: LINES_PER_PANEL - 2], *crawlers[-1:]]))
    yield from progress({label: runs[label] for label in first})
    for label in crawlers:
        yield from arm_choices(label, runs[label])
    learners = [label for label in crawlers if "artifact:importance" in runs[label][0][1]]
    for label in learners[:1]:
        yield from importance(label, runs[label])
    if rest := [label for label in runs if label not in first]:
        parts = panels(rest, report.families)
        figures = [figure for part in parts for figure in progress({n: runs[n] for n in part})]
        yield Fold("The other strategies", figures)
    if told:
        yield Note(f"Given the whole graph, and so not competitors: {'; '.join(told)}.")

"""Mean rank across datasets."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from fad_bench.report.blocks import Block, Cell, Note, Section, Table, number
from fad_bench.report.boards import Board, Report
from fad_bench.report.comparison import critical_difference, win_rates
from fad_bench.report.statistics import ranks

ORDER = 10


def sections(report: Report) -> Iterator[Section]:
    groups: dict[tuple[str, str], list[Board]] = defaultdict(list)
    for board in report.boards:
        if board.info.get("role") == "ranked" and not board.is_sweep:
            groups[board.track, board.attack].append(board)
    for (_, attack), boards in groups.items():
        if len(boards) > 1:
            title = "Mean rank" + (f" under {attack}" if attack else "")
            yield Section(title, _blocks(boards))


def _blocks(boards: list[Board]) -> list[Block]:
    distinct = len({board.dataset for board in boards}) == len(boards)
    names = [board.dataset if distinct else board.title for board in boards]
    columns = [board.methods.dropna(subset="rank")[board.metric] for board in boards]
    scores = pd.concat(columns, axis=1, keys=range(len(boards)))
    complete, metrics = scores.dropna(), [board.metrics[board.metric] for board in boards]
    placed = [ranks(complete[i], metric.higher_is_better) for i, metric in enumerate(metrics)]
    mean = pd.concat(placed, axis=1).mean(axis=1).sort_values()
    rows = [
        [Cell(label), number(rank, 2, best=rank == mean.min())]
        + [
            number(complete.loc[label, i], metric.digits, best=placed[i][label] == placed[i].min())
            for i, metric in enumerate(metrics)
        ]
        for label, rank in mean.items()
    ]
    headers = [f"{name} ({metric.label})" for name, metric in zip(names, metrics, strict=True)]
    title = "The rank on each dataset's main metric, averaged"
    blocks: list[Block] = [Table(title, ["Method", "Mean rank", *headers], rows, in_terminal=True)]
    if len(rows) > 1:
        blocks.append(win_rates(boards, list(mean.index)))
        blocks += critical_difference(pd.concat(placed, axis=1))
    everyone = {label for board in boards for label in board.rows["label"]}
    if left_out := sorted(everyone - set(complete.index)):
        text = f"Not ranked, for lack of a full set of results: {', '.join(left_out)}."
        blocks.append(Note(text, warning=True))
    return blocks if rows else blocks[1:]

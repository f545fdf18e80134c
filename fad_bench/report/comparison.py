"""Whether one method really beats another: paired tests, win rates and critical differences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fad_bench.report.blocks import Block, Cell, Note, Table, number
from fad_bench.report.boards import Board
from fad_bench.report.paired import LEVEL, by_seed, difference, verdicts
from fad_bench.report.plots import WIDE, plot

MOST_IN_MATRIX, MOST_IN_DIAGRAM = 10, 20


def against(board: Board, reference: str) -> Table:
    """Each ranked method's difference from the reference, on the main metric."""
    metric = board.metrics[board.metric]
    others = [label for label in board.methods.dropna(subset="rank").index if label != reference]
    base = by_seed(board, reference, board.metric)
    gaps = [difference(by_seed(board, label, board.metric), base) for label in others]
    words = ("better", "worse") if metric.higher_is_better else ("worse", "better")
    rows = [
        [Cell(label), gap.cell(metric.digits), Cell(verdict)]
        for label, gap, verdict in zip(others, gaps, verdicts(gaps, *words), strict=True)
    ]
    title = (
        f"{metric.label} less that of {reference}, paired by seed; t-tests with Holm's correction"
    )
    return Table(title, ["Method", "Difference", "Verdict"], rows, in_terminal=True)


def win_rates(boards: list[Board], labels: list[str]) -> Table:
    """The share of seeds and datasets on which the row beats the column. A tie is half a win."""
    labels, per_board = labels[:MOST_IN_MATRIX], []
    for board in boards:
        scores = pd.concat([by_seed(board, label, board.metric) for label in labels], axis=1)
        signed = scores.round(10).to_numpy() * (
            1 if board.metrics[board.metric].higher_is_better else -1
        )
        per_board.append((np.sign(signed[:, :, None] - signed[:, None, :]).mean(axis=0) + 1) / 2)
    rates = np.mean(per_board, axis=0)
    np.fill_diagonal(rates, np.nan)
    rows = [
        [number(place, 0), Cell(label), *(number(rate, 2, best=rate > 0.5) for rate in row)]
        for place, (label, row) in enumerate(zip(labels, rates, strict=True), 1)
    ]
    columns = ["#", "Method", *(row[0].text for row in rows)]
    return Table("How often the row beats the method with the column's number", columns, rows)


def critical_difference(ranks: pd.DataFrame) -> Iterator[Block]:
    """Demšar's diagram, from a row of ranks per method and a column per dataset."""
    if min(ranks.shape) < 3:
        return
    import scikit_posthocs
    from scipy.stats import friedmanchisquare

    with np.errstate(invalid="ignore"):  # methods that tie everywhere give NaN
        p = friedmanchisquare(*ranks.to_numpy()).pvalue
    if not p < LEVEL:
        yield Note(f"No clear difference across these {ranks.shape[1]} datasets (Friedman's test).")
        return
    mean = ranks.mean(axis=1).nsmallest(MOST_IN_DIAGRAM)
    pairwise = scikit_posthocs.posthoc_nemenyi_friedman(ranks.T).loc[mean.index, mean.index]
    caption = (
        f"Mean ranks of the best {len(mean)} methods. A bar joins those with no clear difference, "
        f"by Nemenyi's test among all {len(ranks)} at the 5% level."
    )

    @plot(caption, (WIDE, 1.2 + 0.13 * len(mean)))
    def figure(axes: Axes) -> None:
        scikit_posthocs.critical_difference_diagram(
            mean,
            pairwise,
            ax=axes,
            elbow_props={"color": ".35", "linewidth": 0.8},
            label_fmt_left="{label} ({rank:.1f}) ",
            label_fmt_right=" ({rank:.1f}) {label}",
        )
        axes.grid(False)

    yield figure

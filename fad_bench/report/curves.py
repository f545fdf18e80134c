"""ROC and precision-recall curves, averaged over the seeds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Arrays
from fad_bench.core.ranking import Ranking
from fad_bench.report.blocks import Block, Figure, Fold
from fad_bench.report.boards import Board, Report
from fad_bench.report.plots import LINES_PER_PANEL, lines, panels

MOST_METHODS = 24
_GRID = np.linspace(0, 1, 61)


def held_out(truth: Arrays, outputs: Arrays) -> tuple[np.ndarray, np.ndarray] | None:
    """The test scores and labels of a run that ranks fakes, or None for any other."""
    if "test" not in truth or "scores" not in outputs or outputs["scores"].ndim != 1:
        return None
    return outputs["scores"][truth["test"]], truth["classes"]


def curves(report: Report, board: Board) -> Iterator[Block]:
    """The leaders' curves, and the next methods' on a click."""
    labels = list(board.methods.index[:MOST_METHODS])
    points = _points(report, board, labels)
    if points.empty:
        return
    yield from _figures(points, labels[:LINES_PER_PANEL])
    if rest := labels[LINES_PER_PANEL:]:
        figures = [f for part in panels(rest, report.families) for f in _figures(points, part)]
        yield Fold(f"Curves of the next {len(rest)} methods", figures)


def _points(report: Report, board: Board, labels: list[str]) -> pd.DataFrame:
    frames = []
    for label in labels:
        runs = board.ok[board.ok["label"] == label].to_dict("records")
        tests = filter(None, (held_out(*report.results.arrays(run)) for run in runs))
        if rankings := [r for test in tests if (r := Ranking(*test)).has_both]:
            roc = np.mean([np.interp(_GRID**2, r.fpr, r.tpr) for r in rankings], axis=0)
            at_recall = [r.precision[np.searchsorted(r.tpr, _GRID.clip(1e-3))] for r in rankings]
            values = {
                "fpr": _GRID**2,
                "tpr": roc,
                "recall": _GRID,
                "precision": np.mean(at_recall, 0),
            }
            frames.append(pd.DataFrame({"label": label, **values}))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def _figures(points: pd.DataFrame, labels: list[str]) -> Iterator[Figure]:
    part, limits = points[points["label"].isin(labels)], {"xlim": (0, 1), "ylim": (0, 1.02)}
    if part.empty:
        return
    roc = part.assign(x=part["fpr"], y=part["tpr"])
    yield lines(
        roc, "ROC curves", "False positive rate", "True positive rate", markers=False, **limits
    )
    precision = part.assign(x=part["recall"], y=part["precision"])
    yield lines(
        precision, "Precision-recall curves", "Recall", "Precision", markers=False, **limits
    )

"""Setting each attacked leaderboard beside the clean one with the same data and split."""

import pandas as pd

from fad_bench.report.boards import Board, Report
from fad_bench.report.paired import by_seed


def clean_board(report: Report, attacked: Board) -> Board | None:
    setting = attacked.track, attacked.dataset, attacked.split, ""
    twins = (b for b in report.boards if (b.track, b.dataset, b.split, b.attack) == setting)
    return next(twins, None) if attacked.attack else None


def drops(clean: Board, attacked: Board, label: str) -> pd.Series:
    """For each seed, how much worse the attack made a method's main metric."""
    metric = attacked.metric
    fall = (by_seed(clean, label, metric) - by_seed(attacked, label, metric)).dropna()
    return fall if attacked.metrics[metric].higher_is_better else -fall


def marked(board: Board) -> str:
    """A board's attack, with its stage and whether it was transferred or adaptive."""
    kind = board.info.get("attack", {}).get("kind")
    return f"{board.attack} ({kind})" if kind else board.attack

"""The results in `reports/`, which ship with the package so that a new method can join them.

Each is filed under the content hash of its task and truth. So it is found only for the very same
graph, split, attack and seed.
"""

from pathlib import Path

import pandas as pd

from fad_bench.report.boards import Board, Report

FILE = Path(__file__).with_name("published.csv")


def published_rows(report: Report) -> pd.DataFrame:
    """What `FILE` holds: each successful run's value of its leaderboard's main metric."""
    boards = (board for board in report.boards if len(board.ok))
    rows = pd.concat(
        board.ok[["case_key", "method"]].assign(metric=board.metric, value=board.ok[board.metric])
        for board in boards
    )
    rows = rows.dropna().drop_duplicates(["case_key", "method"])
    return rows.round(6).sort_values(["case_key", "method"])


def published_scores(board: Board, published: pd.DataFrame) -> pd.DataFrame:
    """A row per published method, and a column for each seed of the board that was published."""
    seeds = board.rows[["case_key", "seed"]].drop_duplicates()
    found = published[published["metric"] == board.metric].merge(seeds, on="case_key")
    return found.pivot_table("value", "method", "seed", "first").dropna()


def read_published() -> pd.DataFrame:
    return pd.read_csv(FILE, dtype={"case_key": "str"})

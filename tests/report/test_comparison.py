import numpy as np
import pandas as pd

from fad_bench.report.blocks import Figure, Note
from fad_bench.report.boards import Board
from fad_bench.report.comparison import against, critical_difference, win_rates
from fad_bench.tracks.accounts.metrics import METRICS


def board(**aucs):
    setting = {"track": "accounts", "dataset": "d", "split": "s", "attack": "", "status": "ok"}
    about = {
        "case": {},
        "varied": {},
        "family": "",
        "fidelity": "",
        "offline": False,
        "device": "cpu",
    }
    measures = dict.fromkeys([*METRICS, "seconds", "peak_mb"], 1.0)
    rows = [
        setting | about | measures | {"label": label, "seed": seed, "auc": auc}
        for label, values in aucs.items()
        for seed, auc in enumerate(values)
    ]
    return Board(pd.DataFrame(rows))


def test_pairing_finds_a_small_steady_gap_and_not_a_large_erratic_one():
    leader = np.array([0.7, 0.8, 0.9, 0.75])
    steady, erratic = leader - [0.010, 0.011, 0.009, 0.010], leader - [0.2, -0.05, -0.05, 0.1]
    table = against(board(leader=leader, steady=steady, erratic=erratic), "leader")
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["steady", "-0.010", "worse"],
        ["erratic", "-0.050", "no clear difference"],
    ]


def test_win_rates_weigh_datasets_alike_and_halve_ties():
    boards = [board(a=[0.9, 0.8], b=[0.7, 0.8]), board(a=[0.1], b=[0.2])]
    first, second = win_rates(boards, ["a", "b"]).rows
    assert (first[3].value, second[2].value) == (0.375, 0.625)


def test_a_diagram_is_drawn_only_where_ranks_differ_beyond_chance():
    steady = pd.DataFrame([[1] * 6, [2] * 6, [3] * 6], index=list("abc"))
    rotating = pd.DataFrame([[1, 2, 3], [2, 3, 1], [3, 1, 2]], index=list("abc"))
    assert [type(block) for block in critical_difference(steady)] == [Figure]
    assert [type(block) for block in critical_difference(rotating)] == [Note]

"""BotSim-24: real Reddit users among bots that a language model played."""

import numpy as np
import pandas as pd

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.core.task import FAKE, REAL
from fad_bench.datasets.download import GITHUB, RawFile
from fad_bench.datasets.tensors import load_tensors

REPOSITORY = GITHUB + "QQQQQQBY/BotSim/"
TENSORS = REPOSITORY + "2893d43cc0bba8bfc8bebb0140d4c9121c3a5279/BotSim-24-mini-sample/"
USERS = RawFile(
    "botsim-24/Users.csv",
    REPOSITORY + "255566396d6b528619925da27e34ff75626fdb8f/BotSim-24-Dataset/Users.csv",
    "b23a30dcbc2f9cfbbe5b9ebdf88c430eb66e74290033c2d95c2986b7808e7b47",
)
EDGES = RawFile(
    "botsim-24/edge_index.pt",
    TENSORS + "edge_index.pt",
    "0b6b53a451615f7f70c7cadbdc80842f44ae81e3f59373dbac598ac8499acc84",
)
RELATIONS = RawFile(
    "botsim-24/edge_type.pt",
    TENSORS + "edge_type.pt",
    "05c56d96530b3240649bba1dfe44b57a31c1f4857e3ad69bfca8e9a3c1b0db3d",
)
WEIGHTS = RawFile(
    "botsim-24/edge_weight.pt",
    TENSORS + "edge_weight.pt",
    "e3c3f460db2d5a9a25696bf1ff9c62e1565c1fb6e7b27814ff95a5121b6de170",
)
N_HUMANS = 1907
COUNTS = ["submission_num", "comment_num", "comment_num_1", "comment_num_2"]


@register_dataset(
    "botsim-24",
    label_meaning="1 = simulated bot, 0 = real Reddit user",
    citation="Qiao et al., AAAI 2025",
    licence="none stated",
    split="known:real=20,fake=20,val=20",
    simulated=True,
)
def botsim_24() -> Dataset:
    """1,907 Reddit users and 1,000 simulated bots, linked by their comments."""
    users = pd.read_csv(USERS.fetch(), usecols=["user_id", *COUNTS], dtype={"user_id": str})
    graph = Graph.from_edges(
        *load_tensors(EDGES.fetch()).T,
        weights=load_tensors(WEIGHTS.fetch()).ravel(),
        relations=load_tensors(RELATIONS.fetch()),
        relation_names=("comment", "reply-1", "reply-2"),
        ids=users["user_id"],
        features=users[COUNTS],
    )
    return Dataset(
        graph=graph,
        labels=np.where(np.arange(len(users)) < N_HUMANS, REAL, FAKE),
        notes=(
            "Direction and text are left out, since they give the labels away: no human "
            "comments on a bot, and every bot has a description.",
        ),
    )

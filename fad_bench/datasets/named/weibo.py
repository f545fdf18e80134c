"""Suspicious users of Tencent Weibo, and the hashtags that they used."""

import numpy as np
import pandas as pd

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.datasets.bipartite import users_and_items
from fad_bench.datasets.download import GITHUB, RawFile
from fad_bench.datasets.pickles import load_pickle

REPOSITORY = (
    GITHUB + "zhao-tong/Graph-Anomaly-Loss/443394bcc4d30df42ceb0f760804987192d181d9/data/weibo_s/"
)
EDGES = RawFile(
    "weibo/edgelist_weibo_s.gz",
    REPOSITORY + "edgelist_weibo_s",
    "380981e44c2665e2a19a0e43b5723f19193b8f1b137c584b2d585b4f8cac44d3",
)
LABELS = RawFile(
    "weibo/weibo_s_labels_u.pkl",
    REPOSITORY + "weibo_s_labels_u.pkl",
    "f325d6df2db157f949363135e7a4b9de218b7ef85aa60b5acc1b358b8cc2c498",
)


@register_dataset(
    "weibo",
    label_meaning="1 = suspicious, by a rule on bursts of posts",
    citation="Zhao et al., CIKM 2020",
    licence="MIT",
    split="known:real=5,fake=5,val=5",
)
def weibo() -> Dataset:
    """8,405 Tencent Weibo users, linked to the 61,964 hashtags that they posted."""
    uses = pd.read_csv(EDGES.fetch(), sep="\t", names=["user", "hashtag", "count"])
    return users_and_items(
        uses["user"].to_numpy(),
        uses["hashtag"].to_numpy(),
        fake_users=np.flatnonzero(load_pickle(LABELS.fetch())),
        item_type="hashtag",
        note="Post counts are left out, since the labels came from a rule on bursts of posts.",
    )

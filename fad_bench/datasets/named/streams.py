"""Unlabelled logs of who contacted whom, for the interactions track."""

import numpy as np
import pandas as pd

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.download import GITHUB, SNAP, RawFile
from fad_bench.datasets.named.snap import UNLABELLED

UCI = RawFile(
    "uci-messages/CollegeMsg.txt.gz",
    SNAP + "CollegeMsg.txt.gz",
    "e00ba2415373dee52c00616065bcceaa4750e78de60d1855c76470600f10740f",
)
DIGG = RawFile(
    "digg-reply/out.munmun_digg_reply.gz",
    GITHUB + "yuetan031/TADDY_pytorch/c0315cd8cee7bc9306e74f9c9b5a16dd573f54ad/data/raw/digg",
    "dfecbc74d71465d011286daaf8a777a0349f70bb0cef3f8d8dc69041710e4344",
)
DNC = RawFile(
    "email-dnc/email-dnc.edges.gz",
    GITHUB + "liu-yihong/maximize-influence-spread/46eec970ea4cea5b7245c387ce0837daf6a11855/"
    "data/email-dnc.edges",
    "d4038e40292df380a35bc6d8c48548a60282097e38e493ad68069c59e380d8b2",
)


def _log(file: RawFile, separator: str) -> Dataset:
    """A file whose rows start with two accounts and end with a time."""
    table = pd.read_csv(file.fetch(), sep=separator, comment="%", header=None).to_numpy()
    ids, ends = np.unique(table[:, :2], return_inverse=True)
    events = {"source": ends[:, 0], "target": ends[:, 1], "times": table[:, -1].astype(float)}
    graph = Graph.from_edges(
        **events, weights=np.ones(len(table)), ids=ids.astype(str), directed=True
    )
    return Dataset(graph=graph, events=events)


@register_dataset(
    "uci-messages", citation="Opsahl and Panzarasa, Social Networks 2009", **UNLABELLED
)
def uci_messages() -> Dataset:
    """59,835 private messages among 1,899 students in an online community."""
    return _log(UCI, r"\s+")


@register_dataset("digg-reply", citation="De Choudhury et al., 2009", **UNLABELLED)
def digg_reply() -> Dataset:
    """87,627 replies among 30,398 users of the news site Digg."""
    return _log(DIGG, r"\s+")


@register_dataset("email-dnc", citation="Rossi and Ahmed, AAAI 2015", **UNLABELLED)
def email_dnc() -> Dataset:
    """39,264 emails among 1,891 addresses of the Democratic National Committee's leaked mail."""
    return _log(DNC, ",")

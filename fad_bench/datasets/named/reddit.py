"""Banned Reddit users, as packaged for the BOND benchmark."""

import numpy as np

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.core.task import UNKNOWN
from fad_bench.datasets.download import GITHUB, RawFile
from fad_bench.datasets.tensors import load_tensors

REDDIT = RawFile(
    "pygod/reddit.pt.zip",
    GITHUB + "pygod-team/data/main/reddit.pt.zip",
    "e91a05acc0b51c892398ab477ee6d3ba9edf254d35643ab8016e0ffd58c74b74",
)
N_USERS = 10_000


@register_dataset(
    "reddit",
    label_meaning="1 = banned user",
    citation="Kumar, Zhang and Leskovec, KDD 2019; Liu et al., NeurIPS 2022",
    licence="MIT",
)
def reddit() -> Dataset:
    """10,000 Reddit users, linked to the 984 communities that they posted in."""
    data = load_tensors(REDDIT.fetch())
    # The file labels communities as real, and any method would find them by degree.
    is_community = np.arange(len(data["y"])) >= N_USERS
    graph = Graph.from_edges(
        *data["edge_index"],
        features=data["x"],
        node_types=is_community,
        node_type_names=("user", "community"),
    )
    return Dataset(graph=graph, labels=np.where(is_community, UNKNOWN, data["y"].astype(int)))

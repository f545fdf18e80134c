"""MGTAB: Twitter accounts that experts labelled, with seven relations."""

from typing import Literal

import numpy as np

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.download import RawFile
from fad_bench.datasets.layout import reading
from fad_bench.datasets.release import Release
from fad_bench.datasets.tensors import load_tensors
from fad_bench.features.text import text_names

MGTAB = Release(
    "mgtab",
    "https://github.com/GraphDetec/MGTAB",
    RawFile(
        "mgtab/MGTAB.zip",
        "https://drive.google.com/uc?export=download&id=1gbWNOoU1JB8RrTu2a5j9KMNVa9wX72Fe",
    ),
)
RELATIONS = ("followers", "friends", "mention", "reply", "quoted", "url", "hashtag")
MUTUAL = [RELATIONS.index("url"), RELATIONS.index("hashtag")]
N_PROFILE_COLUMNS = 20


@register_dataset(
    "mgtab",
    label_meaning="1 = bot, as judged by the dataset's experts",
    citation="Shi et al., arXiv 2301.01123",
    licence="CC BY-NC-ND 4.0",
    split="ratio:train=0.7,val=0.2",
)
def mgtab(*, relations: Literal["all", "follows"] = "all") -> Dataset:
    """10,199 Twitter accounts with tweet embeddings, linked in seven ways. Directed."""
    names = ("features", "edge_index", "edge_type", "edge_weight", "labels_bot")
    paths = [MGTAB.fetch(f"{name}.pt") for name in names]
    features, ends, types, weights, labels = map(load_tensors, paths)
    kept = RELATIONS if relations == "all" else RELATIONS[:2]
    with reading(paths[0].parent, "MGTAB's tensors"):
        ends, types = ends.astype(np.int64), types.astype(np.int64)
        if not np.isin(types, range(len(RELATIONS))).all():
            raise ValueError(f"edge types must run from 0 to {len(RELATIONS) - 1}")
        rows = np.flatnonzero(types < len(kept))
        # Sharing a URL or a hashtag has no direction, but each such pair is listed once.
        mutual = rows[np.isin(types[rows], MUTUAL)]
        graph = Graph.from_edges(
            *np.hstack([ends[:, rows], ends[::-1, mutual]]),
            directed=True,
            weights=weights[np.r_[rows, mutual]],
            relations=types[np.r_[rows, mutual]],
            relation_names=kept,
            features=features,
            feature_names=[f"profile:{i}" for i in range(N_PROFILE_COLUMNS)]
            + text_names("tweets", features.shape[1] - N_PROFILE_COLUMNS),
        )
    return Dataset(graph=graph, labels=labels)

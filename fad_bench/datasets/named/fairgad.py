"""FairGAD: spreaders of misinformation, with each user's political leaning."""

import numpy as np

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.layout import reading, require_names
from fad_bench.datasets.release import Release
from fad_bench.datasets.tensors import load_tensors

FAIRGAD = Release(
    "fairgad", "its authors, under their data use agreement (https://github.com/nigelnnk/FairGAD)"
)
DESCRIBED = {
    "label_meaning": "1 = spreader of misinformation, not bot",
    "citation": "Neo et al., CIKM 2024",
    "licence": "the authors' data use agreement",
}


@register_dataset("fairgad-reddit", **DESCRIBED)
def fairgad_reddit() -> Dataset:
    """9,892 users of political subreddits, each with a political leaning."""
    return _read("reddit.pt", directed=False)


@register_dataset("fairgad-twitter", **DESCRIBED)
def fairgad_twitter() -> Dataset:
    """47,712 Twitter users, each with a political leaning. Directed."""
    return _read("twitter.pt", directed=True)


def _read(name: str, *, directed: bool) -> Dataset:
    path = FAIRGAD.fetch(name)
    data = load_tensors(path)
    with reading(path, "a FairGAD graph"):
        # PyGOD has a reddit.pt too, which lacks the sensitive attribute.
        require_names(data.keys(), ["x", "edge_index", "y", "sensitive"])
        graph = Graph.from_edges(*data["edge_index"], features=data["x"], directed=directed)
        leaning = np.reshape(data["sensitive"], graph.n_nodes).astype(int)
        return Dataset(
            graph=graph,
            labels=np.reshape(data["y"], graph.n_nodes).astype(bool),
            sensitive=np.char.add("leaning ", leaning.astype(str)),
        )

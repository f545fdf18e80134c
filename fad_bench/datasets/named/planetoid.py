"""Citation graphs, for checking networks against their published accuracy."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.core.task import UNKNOWN
from fad_bench.datasets.download import GITHUB, RawFile
from fad_bench.datasets.layout import reading
from fad_bench.datasets.pickles import load_pickle

REPOSITORY = GITHUB + "kimiyoung/planetoid/master/data/"
# PubMed has none, since no complete copy was at hand to take them from.
HASHES = {
    "citeseer.allx": "2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668",
    "citeseer.ally": "f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95",
    "citeseer.graph": "d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7",
    "citeseer.test.index": "2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4",
    "citeseer.tx": "539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21",
    "citeseer.ty": "55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce",
    "citeseer.y": "8ba87e515d8e3ee3cf52f6d2c5b86aa73f11ecad825a808455209ec26cd54924",
    "cora.allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
    "cora.ally": "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
    "cora.graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
    "cora.test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
    "cora.tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
    "cora.ty": "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
    "cora.y": "94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1",
}
PICKLES = ("allx", "ally", "tx", "ty", "y", "graph")
N_VALIDATION = 500
DESCRIBED = {
    "role": "sanity",
    "metric": "accuracy",
    "label_meaning": "the paper's topic",
    "citation": "Sen et al., AI Magazine 2008; Yang, Cohen and Salakhutdinov, ICML 2016",
    "licence": "MIT",
}


@register_dataset("cora", **DESCRIBED)
def cora() -> Dataset:
    """Citations among 2,708 papers on 7 topics."""
    return _read("cora")


@register_dataset("citeseer", **DESCRIBED)
def citeseer() -> Dataset:
    """Citations among 3,327 papers on 6 topics."""
    return _read("citeseer")


@register_dataset("pubmed", **DESCRIBED)
def pubmed() -> Dataset:
    """Citations among 19,717 papers on 3 kinds of diabetes."""
    return _read("pubmed")


def _read(name: str) -> Dataset:
    def fetch(part: str) -> Path:
        file = f"ind.{name}.{part}"
        return RawFile(f"planetoid/{file}", REPOSITORY + file, HASHES.get(f"{name}.{part}")).fetch()

    parts = {part: load_pickle(fetch(part)) for part in PICKLES}
    index = fetch("test.index")
    with reading(index.parent, f"the Planetoid files of {name}"):
        return _dataset(parts, np.loadtxt(index, dtype=int))


def _dataset(parts: Mapping[str, Any], test: Array) -> Dataset:
    """The `all` files hold the first nodes, training ones first; the `t` files the test nodes."""
    n_nodes, n_train = len(parts["graph"]), len(parts["y"])
    first = np.arange(len(parts["ally"]))
    described = np.r_[first, test]

    # Citeseer has 15 nodes that no file describes. They keep zero features and no label.
    features = np.zeros((n_nodes, parts["tx"].shape[1]), dtype=np.float32)
    features[described] = np.vstack([parts["allx"], parts["tx"]])
    labels = np.full(n_nodes, UNKNOWN)
    labels[described] = np.vstack([parts["ally"], parts["ty"]]).argmax(axis=1)
    return Dataset(
        graph=Graph.from_edges(*_pairs(parts["graph"]), features=features),
        labels=labels,
        class_names=tuple(f"topic {i}" for i in range(parts["ty"].shape[1])),
        official=((first[:n_train], first[n_train:][:N_VALIDATION], np.sort(test)),),
    )


def _pairs(neighbours: dict[int, list[int]]) -> tuple[Array, Array]:
    source = np.repeat(list(neighbours), [len(cited) for cited in neighbours.values()])
    return source, np.fromiter(chain.from_iterable(neighbours.values()), dtype=int)

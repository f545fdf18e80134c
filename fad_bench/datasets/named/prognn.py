"""The citation graphs of the Pro-GNN benchmark, and its published Metattack copies of them."""

import json

import numpy as np

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.download import GITHUB, RawFile

CLEAN = GITHUB + "danielzuegner/gnn-meta-attack/master/data/"
PRO_GNN = GITHUB + "ChandlerBang/Pro-GNN/master/"
HASHES = {
    "citeseer.npz": "5b305fd4e5cd2b8263c8dfe2b538e5fe117f5baa225edd34b50d5c4ba3bd5b98",
    "citeseer_meta_adj_0.05.npz": (
        "db0d5b00fe3f293b41f5933a10e823f67d10a64db327de78cc30c32e29fee60d"
    ),
    "citeseer_meta_adj_0.1.npz": (
        "45a064943c5fe499295f4a82ef9fa8b9dc59ca8e57814b330489ac1a1017de05"
    ),
    "citeseer_meta_adj_0.15.npz": (
        "e564ab870b8ee00e85f68cb7497b7a12060fbd2fbb7909f2841167e5a9f05fc9"
    ),
    "citeseer_meta_adj_0.2.npz": (
        "d0ba705b9e4d261083752d5bf78d81504d10e53d40ecd2b9689f7cd724a04b05"
    ),
    "citeseer_meta_adj_0.25.npz": (
        "3ab9b06cfeb4146a717288030a4136dfceb98f05a08e9fe973d2f044324d98cc"
    ),
    "citeseer_prognn_splits.json": (
        "12ab5787371b8826691d0c6f33ba7c250dff2754a0f571578bc83920594bb9a3"
    ),
    "cora.npz": "a0d4d1658d47f3467734563a662c1874f4295f597a97af9a37b156703bb4aae5",
    "cora_meta_adj_0.05.npz": "dfcce07d7a650566dcc90d8e2b70ae40512de19f96b0d9f09290d7d708bae626",
    "cora_meta_adj_0.1.npz": "4c0c7c97c050cb30aee1f6c93dffdc5325f8f062f5d436962e5c230e7be8d54e",
    "cora_meta_adj_0.15.npz": "f558b532acaaa42aba3fad3897a52932bb13b39591ee146f2fae776a694c6057",
    "cora_meta_adj_0.2.npz": "779aa9318bc2c67fd43e106e6ccdcb0c980cf141821ce09cbb4e0944b4a1a36f",
    "cora_meta_adj_0.25.npz": "f35263874c63c1e36c06085f1f884de846788efee77df3aa3702616c41bc6f39",
    "cora_prognn_splits.json": ("40a3e7e4025c349095d425c597a9db53b2ddd2437f0d5ccf7b46417d912f1db0"),
}
NAME_BY_SIZE = {2485: "cora", 2110: "citeseer"}
RATES = (0.05, 0.1, 0.15, 0.2, 0.25)
DESCRIBED = {
    "role": "sanity",
    "metric": "accuracy",
    "label_meaning": "the paper's topic",
    "citation": "Zügner and Günnemann, ICLR 2019; Jin et al., KDD 2020",
    "licence": "MIT for the graph; none stated for the split",
}


@register_dataset("cora-lcc", **DESCRIBED)
def cora_lcc() -> Dataset:
    """Cora's largest component, 2,485 papers, with Pro-GNN's 10/10/80 split."""
    return read_component("cora")


@register_dataset("citeseer-lcc", **DESCRIBED)
def citeseer_lcc() -> Dataset:
    """Citeseer's largest component, 2,110 papers, with Pro-GNN's 10/10/80 split."""
    return read_component("citeseer")


def read_component(name: str) -> Dataset:
    """The split and the attacked graphs number the largest component in ascending node order."""
    from scipy.sparse import csr_array

    from fad_bench.kernels.traversal import largest_component

    with np.load(_file(CLEAN, f"{name}.npz").fetch()) as arrays:
        links, words = (
            csr_array(
                tuple(arrays[f"{matrix}_{part}"] for part in ("data", "indices", "indptr")),
                shape=arrays[f"{matrix}_shape"],
            )
            for matrix in ("adj", "attr")
        )
        labels = arrays["labels"]
    graph = Graph.from_edges(*links.nonzero(), features=words.toarray())
    nodes = largest_component(graph)
    split = json.loads(_file(PRO_GNN + "splits/", f"{name}_prognn_splits.json").fetch().read_text())
    train, val, test = (np.array(split[f"idx_{part}"]) for part in ("train", "val", "test"))
    return Dataset(
        graph=graph.subgraph(nodes),
        labels=labels[nodes],
        class_names=tuple(f"topic {i}" for i in range(labels.max() + 1)),
        official=((train, val, test),),
    )


def read_attacked(name: str, rate: float) -> Graph:
    from scipy.sparse import load_npz

    links = load_npz(_file(PRO_GNN + "meta/", f"{name}_meta_adj_{rate}.npz").fetch())
    return Graph.from_edges(*links.nonzero(), n_nodes=links.shape[0])


def _file(folder: str, name: str) -> RawFile:
    return RawFile(f"prognn/{name}", folder + name, HASHES[name])

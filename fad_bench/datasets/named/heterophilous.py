"""Graphs from Platonov et al.'s heterophily benchmark."""

import numpy as np

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.core.graph import Graph
from fad_bench.datasets.download import GITHUB, RawFile
from fad_bench.datasets.layout import reading

REPOSITORY = GITHUB + "yandex-research/heterophilous-graphs/main/data/"
TOLOKERS = RawFile(
    "tolokers/tolokers.npz",
    REPOSITORY + "tolokers.npz",
    "921e8db6bc4d28af74881115ca35550c581e206f1f287f2d3b8ddb607863c3dc",
)
QUESTIONS = RawFile("questions/questions.npz", REPOSITORY + "questions.npz")


def _read(file: RawFile) -> Dataset:
    path = file.fetch()
    with reading(path, "a graph with its splits"), np.load(path) as arrays:
        masks = zip(*(arrays[f"{part}_masks"] for part in ("train", "val", "test")), strict=True)
        return Dataset(
            graph=Graph.from_edges(*arrays["edges"].T, features=arrays["node_features"]),
            labels=arrays["node_labels"],
            official=tuple(
                (np.flatnonzero(train), np.flatnonzero(val), np.flatnonzero(test))
                for train, val, test in masks
            ),
        )


@register_dataset(
    "tolokers",
    label_meaning="1 = banned from a project",
    citation="Platonov et al., ICLR 2023",
    licence="MIT",
)
def tolokers() -> Dataset:
    """11,758 crowd workers, linked if they worked on the same task. Undirected."""
    return _read(TOLOKERS)


@register_dataset(
    "questions",
    label_meaning="1 = later deleted or blocked",
    citation="Platonov et al., ICLR 2023",
    licence="MIT",
)
def questions() -> Dataset:
    """48,921 users of Yandex Q, linked if one answered the other. Undirected."""
    return _read(QUESTIONS)

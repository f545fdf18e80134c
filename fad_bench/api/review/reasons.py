"""A model's attributions, in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Ints
from fad_bench.core.task import Task

MOST_REASONS = 3
TYPICAL_ACCOUNTS = 500


def reasons(method: Any, task: Task, nodes: Ints) -> list[list[str]]:
    """For each node, the evidence that most raises its score above a typical account's.

    The lists are empty for a method that gives no attributions.
    """
    if not hasattr(method, "attributions") or not len(nodes):
        return [[] for _ in nodes]
    graph, population = task.graph, np.r_[task.candidates(), task.train.nodes]
    typical = task.rng("typical accounts").permutation(population)[:TYPICAL_ACCOUNTS]
    shares = (
        method.attributions(graph, nodes) - method.attributions(graph, typical).mean().to_numpy()
    )
    by_phrase = shares.T.groupby(level=0).sum().T
    evidence = method.evidence(graph)

    def sentence(node: int, phrase: str, share: float) -> str:
        columns = np.flatnonzero(np.equal(evidence.phrases, phrase))
        state = "resembles that of known fakes"
        if len(columns) == 1:
            values = evidence.matrix[:, columns[0]]
            state = _standing(values[node], values[population])
        return f"{phrase[0].upper()}{phrase[1:]} {state} (+{share:.2f})"

    return [
        [sentence(node, *item) for item in row[row > 0].nlargest(MOST_REASONS).items()]
        for node, (_, row) in zip(nodes, by_phrase.iterrows(), strict=True)
    ]


def _standing(value: float, others: np.ndarray) -> str:
    if pd.isna(value):
        return "is missing"
    below, above = np.mean(others < value), np.mean(others > value)
    word, share = ("higher", below) if below >= above else ("lower", above)
    return f"is {word} than for {int(100 * share)}% of accounts"

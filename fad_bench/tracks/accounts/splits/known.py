"""A fixed number of labels per class, as in the Sybil literature."""

from dataclasses import dataclass

import numpy as np

from fad_bench.core.arrays import generator
from fad_bench.core.dataset import Dataset, Split
from fad_bench.core.errors import InputError
from fad_bench.core.spec import Count, Natural, Share
from fad_bench.core.task import REAL, Labels
from fad_bench.tracks.accounts.splits import Splitter, register_split


@register_split("known")
@dataclass(kw_only=True)
class Known(Splitter):
    """Draw `real` and `fake` training accounts, and `val` more per class. All others are tested.

    Parameters
    ----------
    noise : the share of each class's training and validation labels that is wrong.
    budget : labels per class in all, in place of the three counts. A fifth go to validation.
    """

    real: Natural = 100
    fake: Natural = 100
    val: Natural = 25
    noise: Share = 0.0
    budget: Count | None = None

    def draw(self, dataset: Dataset, seed: int) -> Split:
        known, rng = dataset.known(), generator(seed, "split")
        n_val = self.val if self.budget is None else self.budget // 5
        train = val = Labels()
        for label, name in enumerate(dataset.class_names):
            asked = self.real if label == REAL else self.fake
            n_train = asked if self.budget is None else self.budget - n_val
            nodes = rng.permutation(known.nodes[known.classes == label])
            if n_train + n_val >= len(nodes):
                raise InputError(
                    f"The split takes {n_train} + {n_val} {name} accounts, but {dataset.info.name} "
                    f"has {len(nodes)}, and some must be left to test on. Ask for fewer, as in "
                    f"--split known:budget={max(len(nodes) // 4, 1)}."
                )
            # From opposite ends, so that a larger training set extends a smaller one.
            train += self._labelled(nodes[:n_train], label, dataset.n_classes)
            val += self._labelled(nodes[::-1][:n_val], label, dataset.n_classes)
        test = np.setdiff1d(known.nodes, (train + val).nodes, assume_unique=True)
        return Split(train, val, test, balanced=True)

    def _labelled(self, nodes: np.ndarray, label: int, n_classes: int) -> Labels:
        turn = np.arange(len(nodes))
        other = (label + 1 + turn % (n_classes - 1)) % n_classes
        return Labels(nodes, np.where(turn < round(self.noise * len(nodes)), other, label))

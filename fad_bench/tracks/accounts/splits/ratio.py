"""Fixed shares of each class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fad_bench.core.arrays import generator
from fad_bench.core.dataset import Dataset, Split
from fad_bench.core.errors import InputError
from fad_bench.core.spec import Share
from fad_bench.tracks.accounts.splits import Splitter, register_split


@register_split("ratio")
@dataclass(kw_only=True)
class Ratio(Splitter):
    """Random shares, stratified by class and by the sensitive attribute where there is one."""

    train: Share = 0.6
    val: Share = 0.2

    def __post_init__(self) -> None:
        if self.train + self.val >= 1:
            raise InputError("ratio: train + val must be below 1, to leave accounts to test on.")

    def draw(self, dataset: Dataset, seed: int) -> Split:
        known, rng = dataset.known(), generator(seed, "split")
        strata = known.classes
        if dataset.sensitive is not None:
            groups = pd.factorize(dataset.sensitive[known.nodes], use_na_sentinel=False)[0]
            strata = strata + dataset.n_classes * groups
        part = np.full(len(known), 2)
        for stratum in np.unique(strata):
            rows = rng.permutation(np.flatnonzero(strata == stratum))
            part[rows[: round((self.train + self.val) * len(rows))]] = 1
            part[rows[: round(self.train * len(rows))]] = 0
        return Split(known[part == 0], known[part == 1], known.nodes[part == 2])

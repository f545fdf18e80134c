"""The splits that come with a dataset."""

from dataclasses import dataclass

from fad_bench.core.dataset import Dataset, Split
from fad_bench.core.errors import InputError
from fad_bench.tracks.accounts.splits import Splitter, register_split


@register_split("official")
@dataclass(kw_only=True)
class Official(Splitter):
    """Seed i takes published split i, starting over when they run out."""

    def draw(self, dataset: Dataset, seed: int) -> Split:
        if not dataset.official:
            raise InputError(f"{dataset.info.name} has no official split. Use ratio or known.")
        train, val, test = map(dataset.known, dataset.official[seed % len(dataset.official)])
        return Split(train, val, test.nodes)

"""No labels at all."""

from dataclasses import dataclass

from fad_bench.core.dataset import Dataset, Split
from fad_bench.core.task import Labels
from fad_bench.tracks.accounts.splits import Splitter, register_split


@register_split("unsupervised")
@dataclass(kw_only=True)
class Unsupervised(Splitter):
    """Methods get no labels, and every labelled account is tested."""

    def draw(self, dataset: Dataset, seed: int) -> Split:
        return Split(Labels(), Labels(), dataset.known().nodes)

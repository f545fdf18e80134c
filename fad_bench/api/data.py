"""Loading a dataset as a benchmark would see it."""

from fad_bench.core.dataset import Dataset
from fad_bench.datasets.load import Source, load


def load_dataset(dataset: Source, seed: int = 0, split: str | None = None) -> Dataset:
    """Load a dataset by its spec, with its labels and the user's own node order.

    A scenario is drawn from `seed`. Its attack edges can depend on the `split`.
    """
    data = load(dataset, seed)
    if data.after_split is None:
        return data
    from fad_bench.tracks.accounts.splits import create_split

    return data.finished(create_split(split or data.default_split).draw(data, seed))

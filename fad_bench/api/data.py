"""Loading and writing datasets."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fad_bench.core.dataset import Dataset
from fad_bench.datasets.load import Source, is_named, load, parse


def load_dataset(dataset: Source, seed: int = 0, split: str | None = None) -> Dataset:
    """Load a dataset by its spec, with its labels and the user's own node order.

    A scenario is drawn from `seed`. Its attack edges can depend on the `split`.
    """
    data = load(dataset, seed)
    if data.after_split is None:
        return data
    from fad_bench.tracks.accounts.splits import create_split

    return data.finished(create_split(split or data.default_split).draw(data, seed))


def read_own(
    edges: Any,
    labels: Any = None,
    features: Any = None,
    *,
    say: Callable[[str], None] | None = None,
    **options: Any,
) -> Dataset:
    """Like `read_dataset`, but `edges` may be any dataset's spec. Says what was read."""
    from fad_bench.datasets.own.sources import read_dataset

    if isinstance(edges, str):
        spec = parse(edges)
        if is_named(spec):
            edges = load_dataset(edges)
        else:
            edges, options = spec.name, {**spec.options, **options}
    dataset = read_dataset(edges, labels, features, **options)
    if say is not None:
        say("\n".join(dataset.notes))
    return dataset


def synth(dataset: Source, out: str | Path, seed: int = 0, split: str | None = None) -> list[Path]:
    """Write a dataset as a folder that reads back to it, and return the files.

    The labels get a `split` column if `split` is given, or if the dataset is a scenario, whose
    attack edges may aim at the training accounts.
    """
    from fad_bench.datasets.own.folder import write_folder
    from fad_bench.tracks.accounts.splits import create_split

    data = load(dataset, seed)
    if split or data.after_split is not None:
        drawn = create_split(split or data.default_split).draw(data, seed)
        data = replace(
            data.finished(drawn),
            official=((drawn.train.nodes, drawn.val.nodes, drawn.test),),
            info=replace(data.info, split=None),
        )
    return write_folder(data, Path(out).expanduser())

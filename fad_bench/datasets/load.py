"""From whatever names a dataset to the dataset."""

from dataclasses import replace
from pathlib import Path

from fad_bench.core.dataset import DATASETS, Dataset
from fad_bench.core.spec import Spec, parameters, resolve

Source = str | Path | Dataset


def load(source: Source, seed: int = 0) -> Dataset:
    """Load a spec. A scenario still lacks its attack edges: see `Dataset.finished`."""
    if isinstance(source, Dataset):
        return source
    spec = Spec.parse(str(source))
    loader, info = DATASETS[spec.name]
    values = _values(spec)
    if "seed" in parameters(loader):
        values["seed"] = seed
    return replace(loader(**values), info=info)


def check(source: Source) -> None:
    """Raise if a spec has an unknown name, key or value, without loading anything."""
    if not isinstance(source, Dataset):
        _values(Spec.parse(str(source)))


def is_seeded(source: Source) -> bool:
    """Whether each seed draws different data."""
    if isinstance(source, Dataset):
        return False
    return "seed" in parameters(DATASETS[Spec.parse(str(source)).name][0])


def _values(spec: Spec) -> dict[str, object]:
    known = parameters(DATASETS[spec.name][0])
    return resolve(spec, {key: value for key, value in known.items() if key != "seed"})

"""From a column of any kind to numeric features, whose names say how they were made.

A number, a yes or no, and a date (in days since 1970) keep the column's name. A category gives
`COLUMN=VALUE` for its commonest values, and `COLUMN:count` if there are more. Free text gives
`text:COLUMN:i`.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fad_bench.core.arrays import Array
from fad_bench.core.consulted import UNTRACEABLE
from fad_bench.core.errors import InputError
from fad_bench.core.graph import TEXT_PREFIX
from fad_bench.datasets.own.columns import Column
from fad_bench.datasets.own.dates import DAY, are_serials, date_share, seconds
from fad_bench.datasets.own.options import Options, flag
from fad_bench.features.text import embed_texts, text_names

MAX_CATEGORIES = 32
_DATE_NAME = re.compile(r"date|created|joined|registered|signup|seen|_(at|on)$", re.IGNORECASE)
_MOSTLY = 0.6  # from this share of numbers or dates, any other cell is a mistake


def made_from(column: str, features: Sequence[str]) -> list[str]:
    """The features that come from one column."""
    marks = (f"{column}=", f"{TEXT_PREFIX}{column}:")
    return [n for n in features if n in (column, f"{column}:count") or n.startswith(marks)]


def origin(feature: str) -> str:
    """The column that a feature comes from."""
    if feature.startswith(TEXT_PREFIX):
        return feature.removeprefix(TEXT_PREFIX).rpartition(":")[0]
    return feature.partition("=")[0].removesuffix(":count")


def are_days(name: str, values: Array) -> bool:
    """Whether a feature looks like a date, by its name and by most values being in 2000 to 2060."""
    return bool(_DATE_NAME.search(name) and 10_957 <= np.median(values) < 32_872)


def encode(column: Column, options: Options, notes: list[str]) -> dict[str, Array]:
    """A column's features: those in `options.feature_names`, or else whatever suits its values."""
    if options.feature_names is not None:
        wanted = made_from(column.name, options.feature_names)
        if not wanted:
            return {}
        if wanted == [column.name]:
            values = _measure(column, options, notes)
            return {column.name: column.numbers() if values is None else values}
        if wanted[0].startswith(TEXT_PREFIX):
            return _embedded(column, options)
        return _indicators(column, wanted)
    if column.is_blank():
        return _left_out(column, "it is empty", notes)
    if (values := _measure(column, options, notes)) is not None:
        return {column.name: values}

    words = column.words().to_pandas().dropna()
    counts = words.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    is_varied = len(counts) > min(MAX_CATEGORIES, len(words) / 2)
    if is_varied and counts.index.str.count(r"\s+").to_numpy().mean() >= 2:
        try:
            return _embedded(column, options)
        except InputError as error:
            UNTRACEABLE.add("a text model that may be at hand next time")
            return _left_out(column, f"it is free text. {str(error).rstrip('.')}", notes)
    if counts.iloc[0] == 1 and len(counts) > MAX_CATEGORIES:
        return _left_out(column, "no two accounts share a value", notes)
    if len(counts) <= MAX_CATEGORIES:
        return _indicators(column, [f"{column.name}={value}" for value in sorted(counts.index)])
    common = sorted(counts[counts > 1].index[:MAX_CATEGORIES])
    return _indicators(column, [*(f"{column.name}={v}" for v in common), f"{column.name}:count"])


def _measure(column: Column, options: Options, notes: list[str]) -> Array | None:
    if column.number_share() >= _MOSTLY:
        numbers = column.numbers(f"Correct it, or use {flag('drop', column.name)}.")
        if _DATE_NAME.search(column.name) and are_serials(numbers):
            return seconds(column, None, notes) / DAY
        return np.where(np.abs(numbers) <= np.finfo(np.float32).max, numbers, np.nan)
    if date_share(column) >= _MOSTLY:
        return seconds(column, options.dates, notes) / DAY
    return column.booleans()


def _indicators(column: Column, features: Sequence[str]) -> dict[str, Array]:
    codes, values = pd.factorize(column.words().to_pandas())
    code_of = {f"{column.name}={value}": code for code, value in enumerate(values)}
    made = {}
    for name in features:
        if name == f"{column.name}:count":
            by_code = np.bincount(codes[codes >= 0], minlength=len(values))
        else:
            by_code = np.arange(len(values)) == code_of.get(name, -1)
        made[name] = np.append(by_code, np.nan).astype(np.float32)[codes]
    return made


def _embedded(column: Column, options: Options) -> dict[str, Array]:
    if options.text_model is None:
        raise InputError("Name a text model to embed it.")
    text = column.text()
    vectors = embed_texts(text.to_pylist(), model=options.text_model)
    vectors[pc.equal(text, "").to_numpy()] = np.nan
    return dict(zip(text_names(column.name, vectors.shape[1]), vectors.T, strict=True))


def _left_out(column: Column, reason: str, notes: list[str]) -> dict[str, Array]:
    notes.append(f"{column.table}: left out the column {column.name!r}, as {reason}.")
    return {}

"""Reading JSON arrays and CSV files that are too large to hold."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ijson
import pyarrow as pa
from pyarrow import csv

from fad_bench.datasets.layout import reading, require_names

BLOCK_BYTES = 1 << 22


@contextmanager
def json_records(path: Path) -> Iterator[Iterator[Mapping[str, Any]]]:
    """The objects of a JSON array, in turn. An error in the block is blamed on the file."""
    with reading(path, "a JSON array of records", ijson.JSONError), path.open("rb") as stream:
        if not stream.peek().lstrip().startswith(b"["):
            raise ValueError("it does not start with [")
        yield ijson.items(stream, "item")


@contextmanager
def csv_batches(path: Path, columns: Sequence[str]) -> Iterator[Iterator[pa.RecordBatch]]:
    """Batches of the named columns, as text. An error in the block is blamed on the file."""
    with (
        reading(path, f"a CSV file with the columns {', '.join(columns)}"),
        csv.open_csv(
            path,
            csv.ReadOptions(block_size=BLOCK_BYTES, use_threads=False),
            convert_options=csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string())),
        ) as batches,
    ):
        require_names(batches.schema.names, columns)
        yield batches

"""Reading pickled arrays without running any code that the file names.

Even NumPy's and SciPy's own classes trust their pickled state, so stand-ins take their place.
"""

import pickle
from collections import defaultdict
from pathlib import Path
from typing import IO, Any

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.datasets.layout import reading


class Record:
    """Stands in for a pickled object: it keeps what it was given, and has no behaviour."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _ArrayRecord(Record):
    pass


class _SparseRecord(Record):
    pass


def _numbers(dtype: Record, data: str | bytes) -> Array:
    element = np.dtype(dtype.state[1] + dtype.arguments[0])
    if element.kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds an array of {element}, not of numbers")
    return np.frombuffer(_bytes(data), element)


def _scalar(dtype: Record, data: str | bytes) -> Any:
    return _numbers(dtype, data).item()


def _bytes(data: str | bytes = b"", *_: Any) -> bytes:
    return data.encode("latin1") if isinstance(data, str) else data


# Python 2 wrote most published files. The second name of each pair is today's.
ARRAY_NAMES: dict[tuple[str, str], Any] = {
    ("numpy.core.multiarray", "_reconstruct"): _ArrayRecord,
    ("numpy._core.multiarray", "_reconstruct"): _ArrayRecord,
    ("numpy.core.multiarray", "scalar"): _scalar,
    ("numpy._core.multiarray", "scalar"): _scalar,
    ("scipy.sparse.csr", "csr_matrix"): _SparseRecord,
    ("scipy.sparse._csr", "csr_matrix"): _SparseRecord,
    ("__builtin__", "list"): list,
    ("builtins", "list"): list,
    ("numpy", "ndarray"): Record,
    ("numpy", "dtype"): Record,
    ("collections", "defaultdict"): defaultdict,
    ("__builtin__", "bytes"): _bytes,
    ("_codecs", "encode"): _bytes,
}


class RestrictedUnpickler(pickle.Unpickler):
    """Builds only what `allowed` maps a (module, name) pair to."""

    def __init__(self, stream: IO[bytes], allowed: dict[tuple[str, str], Any]) -> None:
        super().__init__(stream, encoding="latin1")
        self.allowed = allowed

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self.allowed:
            raise pickle.UnpicklingError(f"it holds {module}.{name}, which is not plain data")
        return self.allowed[module, name]


def load_pickle(path: Path) -> Any:
    """A pickled array of numbers or dict of lists. A CSR matrix comes as a dense array."""
    with reading(path, "a pickle of plain arrays"), path.open("rb") as stream:
        return realised(RestrictedUnpickler(stream, ARRAY_NAMES).load())


def realised(value: Any) -> Any:
    """The array that a stand-in describes. Anything else is returned as it is."""
    if isinstance(value, _ArrayRecord):
        _, shape, dtype, by_column, data = value.state
        return _numbers(dtype, data).reshape(shape, order="F" if by_column else "C")
    if isinstance(value, _SparseRecord):
        indptr, indices, data = (realised(value.state[k]) for k in ("indptr", "indices", "data"))
        dense = np.zeros(value.state["_shape"], dtype=data.dtype)
        dense[np.repeat(np.arange(len(dense)), np.diff(indptr)), indices] = data
        return dense
    return value

"""Reading pickled arrays without running any code that the file names."""

import pickle
from collections import defaultdict
from pathlib import Path
from typing import IO, Any

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.core.errors import InputError

# Unpickling fails in these ways on a file that is cut short, or that is something else.
MALFORMED = (
    pickle.UnpicklingError,
    AttributeError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
)


class Record:
    """Stands in for a pickled object: it keeps the attributes, and has no behaviour."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state


class SparseRows(Record):
    """Stands in for a SciPy CSR matrix, whose compiled routines trust their indices."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.state["_shape"]

    def toarray(self) -> Array:
        dense = np.zeros(self.shape, dtype=np.float32)
        rows = np.repeat(np.arange(len(dense)), np.diff(self.state["indptr"]))
        dense[rows, self.state["indices"]] = self.state["data"]
        return dense


class RestrictedUnpickler(pickle.Unpickler):
    """Builds only what `allowed` maps a (module, name) pair to."""

    def __init__(self, stream: IO[bytes], allowed: dict[tuple[str, str], Any]) -> None:
        super().__init__(stream, encoding="latin1")
        self.allowed = allowed

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self.allowed:
            raise pickle.UnpicklingError(f"it holds {module}.{name}, which is not plain data")
        return self.allowed[module, name]


def _empty_array(*_: Any) -> Array:
    """The blank that NumPy's pickles start from, before they set its state."""
    return np.empty(0)


def _number_type(code: str, *_: Any) -> np.dtype:
    if np.dtype(code).kind not in "biuf":
        raise pickle.UnpicklingError(f"it holds an array of {code}, not of numbers")
    return np.dtype(code, copy=True)


# The published files were written by Python 2; the second name of each pair is Python 3's.
_ARRAY_NAMES: dict[tuple[str, str], Any] = {
    ("numpy.core.multiarray", "_reconstruct"): _empty_array,
    ("numpy._core.multiarray", "_reconstruct"): _empty_array,
    ("scipy.sparse.csr", "csr_matrix"): SparseRows,
    ("scipy.sparse._csr", "csr_matrix"): SparseRows,
    ("__builtin__", "list"): list,
    ("builtins", "list"): list,
    ("numpy", "ndarray"): Record,
    ("numpy", "dtype"): _number_type,
    ("collections", "defaultdict"): defaultdict,
}


def load_pickle(path: Path) -> Any:
    """A pickled array of numbers, CSR matrix or dict of lists."""
    try:
        with path.open("rb") as stream:
            return RestrictedUnpickler(stream, _ARRAY_NAMES).load()
    except MALFORMED as error:
        raise InputError(f"{path} is not a pickle of plain arrays: {error}") from error

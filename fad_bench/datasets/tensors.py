"""Reading PyTorch files without PyTorch, and without running their code."""

import io
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from fad_bench.core.arrays import Array
from fad_bench.datasets.layout import reading
from fad_bench.datasets.pickles import ARRAY_NAMES, Record, RestrictedUnpickler, realised

_STORAGE_TYPES = {
    "BoolStorage": "?",
    "ByteStorage": "u1",
    "CharStorage": "i1",
    "ShortStorage": "<i2",
    "IntStorage": "<i4",
    "LongStorage": "<i8",
    "HalfStorage": "<f2",
    "FloatStorage": "<f4",
    "DoubleStorage": "<f8",
}


def _rebuild_tensor(storage: Array, offset: int, shape: Any, strides: Any, *_: Any) -> Array:
    size = storage.itemsize  # ndarray checks that the view stays inside its buffer
    return np.ndarray(shape, storage.dtype, storage, offset * size, [s * size for s in strides])


_TORCH_NAMES: dict[tuple[str, str], Any] = {
    **ARRAY_NAMES,
    ("collections", "OrderedDict"): OrderedDict,
    ("torch._utils", "_rebuild_tensor_v2"): _rebuild_tensor,
    ("torch_geometric.data.data", "Data"): Record,
    ("torch_geometric.data.data", "DataEdgeAttr"): Record,
    ("torch_geometric.data.data", "DataTensorAttr"): Record,
    ("torch_geometric.data.storage", "GlobalStorage"): Record,
    **{("torch", name): dtype for name, dtype in _STORAGE_TYPES.items()},
}


def load_tensors(path: Path) -> Any:
    """A saved tensor as an array, or a PyG `Data` as a dict of arrays. It may be inside a zip."""
    with reading(path, "a file of PyTorch tensors"), zipfile.ZipFile(path) as archive:
        if path.suffix != ".zip":
            return _load_archive(archive)
        with zipfile.ZipFile(io.BytesIO(archive.read(path.stem))) as inner:
            return _load_archive(inner)


def _load_archive(archive: zipfile.ZipFile) -> Any:
    index = archive.namelist()[0].partition("/")[0] + "/data.pkl"

    class TensorUnpickler(RestrictedUnpickler):
        def persistent_load(self, reference: Any) -> Array:
            _, dtype, key, *_ = reference
            return np.frombuffer(archive.read(f"{index.removesuffix('.pkl')}/{key}"), dtype)

    loaded = TensorUnpickler(archive.open(index), _TORCH_NAMES).load()
    if not isinstance(loaded, Record):
        return loaded
    attributes = loaded.state["_store"].state["_mapping"]
    return {name: realised(value) for name, value in attributes.items()}

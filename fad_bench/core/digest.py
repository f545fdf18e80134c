"""Content hashes, the keys of everything that is stored."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def digest(*values: Any) -> str:
    """Hash arrays, tables, dataclasses and plain values by what they hold."""
    hasher = hashlib.sha256()
    _feed(hasher, values)
    return hasher.hexdigest()[:32]


def fingerprint(*paths: Path) -> str:
    """A key that changes when any of these files does, without reading them."""
    return digest([(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in paths])


def _feed(hasher: Any, value: Any) -> None:
    if isinstance(value, pd.DataFrame):
        _feed(hasher, {name: value[name] for name in value})
    elif isinstance(value, pd.Series | pd.Index):
        _feed(hasher, pd.util.hash_pandas_object(value, index=False).to_numpy())
    elif isinstance(value, np.ndarray) and value.dtype != object:
        hasher.update(f"{value.dtype}{value.shape}".encode())
        hasher.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
    elif is_dataclass(value) and not isinstance(value, type):
        _feed(hasher, {f.name: getattr(value, f.name) for f in fields(value) if f.compare})
    elif isinstance(value, Mapping):
        _feed(hasher, sorted(value.items(), key=lambda item: str(item[0])))
    elif isinstance(value, set | frozenset):
        _feed(hasher, sorted(value, key=repr))
    elif isinstance(value, list | tuple | np.ndarray):
        hasher.update(f"[{len(value)}".encode())
        for item in value:
            _feed(hasher, item)
    else:
        hasher.update(f"{value!r};".encode())

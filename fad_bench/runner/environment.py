"""The versions and hardware that a run is recorded with."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import psutil
from loky import cpu_count

_LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "lightgbm",
    "torch",
    "dgl",
    "torch-geometric",
)


@cache
def library_versions() -> dict[str, str]:
    """The installed libraries that can change a score."""
    versions = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


@cache
def environment() -> dict[str, Any]:
    own = {"fad-bench": version("fad-bench"), "python": platform.python_version()}
    return {
        "versions": own | library_versions(),
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cores": cpu_count(),
            "memory_gb": round(psutil.virtual_memory().total / 2**30),
        },
    }

"""How much memory there is, and the least that a run needs."""

import errno
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import psutil

# A control group's limit and use, and the prefix of its statistics, in versions 2 and 1.
_GROUP_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_FLOAT = 4


def room(mapped: int = 0) -> int:
    """The bytes that this process may still take, under the machine's limit and all its own.

    `mapped` bytes of files count as free, as the system's cache does.
    """
    rooms = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        rooms += rooms_in(_own_groups())
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            rooms.append(cap - process.memory_info().vms + mapped)
    return max(0, min(rooms))


def rooms_in(folders: list[Path]) -> Iterator[int]:
    """What is left in each control group that has a limit, such as a container or a SLURM job."""
    for folder, (limit, use, prefix) in product(folders, _GROUP_FILES):
        if (folder / limit).exists() and (cap := (folder / limit).read_text().strip()) != "max":
            counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            cached = (int(counts.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
            yield int(cap) - int((folder / use).read_text()) + sum(cached)


@cache
def _own_groups() -> list[Path]:
    listing = Path("/proc/self/cgroup")
    return groups(listing.read_text() if listing.exists() else "", Path("/sys/fs/cgroup"))


def groups(listing: str, root: Path) -> list[Path]:
    """The folders of a process's memory groups and of all above them, whose limits bind too."""
    folders = []
    for line in listing.splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers in ("", "memory"):
            own = Path(path).relative_to("/")
            folders += [root / controllers / group for group in (own, *own.parents)]
    return folders


def least_needed(method: Any, task: Any, case_bytes: int) -> int:
    """A lower bound: the case, and for a stacked network its inputs and one hidden layer."""
    if not method.neural:
        return case_bytes
    from fad_bench.nn.detector import StackedDetector

    if not isinstance(method, StackedDetector):  # others may work on a few nodes at a time
        return case_bytes
    inputs = 0 if method.inputs == "structure" else task.graph.n_features
    hidden = method.hidden if method.layers > 1 else 0
    return case_bytes + _FLOAT * task.graph.n_nodes * (inputs + hidden)


def is_lack_of_memory(error: BaseException) -> bool:
    """PyTorch has no class for it on the CPU."""
    return (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error))
    )


def shortage(finding: str, there: int) -> str:
    """The reason of a run that does not fit."""
    return (
        f"It does not fit in memory: {finding}, and there is {gigabytes(there)} for it. "
        "Use fewer --jobs, a smaller method or more memory."
    )


def gigabytes(size: int) -> str:
    return f"{size / 1e9:,.2f} GB"

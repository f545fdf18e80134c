"""Cutting a log into snapshots, and those into training, validation and test, in time order."""

import re
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from fad_bench.core.arrays import Floats, Ints
from fad_bench.core.errors import InputError, unknown
from fad_bench.core.spec import Count, Share, Spec, parameters, resolve

DEFAULT_SNAPSHOTS = 20
MOST_SNAPSHOTS = 5000
SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}


@dataclass(kw_only=True)
class TimeSplit:
    """Shares of the rows, each rounded to whole snapshots. Rows of equal time stay together.

    Parameters
    ----------
    snapshots, size, span : one way to cut: into this many snapshots of equal size (20 by default),
        into snapshots of this many rows, or into those of this duration, such as `7d`.
    """

    train: Annotated[float, Field(gt=0, lt=1)] = 0.5
    val: Share = 0.1
    snapshots: Annotated[int, Field(ge=2, le=MOST_SNAPSHOTS)] | None = None
    size: Count | None = None
    span: str | None = None

    def __post_init__(self) -> None:
        if [self.snapshots, self.size, self.span].count(None) < 2:
            raise InputError("time: give only one of snapshots, size and span.")
        if self.train + self.val > 1:
            raise InputError("time: train + val must be at most 1.")
        self.seconds = None if self.span is None else _duration(self.span)

    def cut(self, times: Floats) -> Ints:
        """The snapshot of each of these sorted times. A span with no rows makes no snapshot."""
        earlier = np.searchsorted(times, times)
        if self.seconds is not None:
            bins = (times - times[0]) // self.seconds
        elif self.size is not None:
            bins = earlier // self.size
        else:
            bins = earlier * (self.snapshots or DEFAULT_SNAPSHOTS) // len(times)
        snapshots = np.cumsum(np.diff(bins, prepend=bins[0]) > 0)
        if snapshots[-1] >= MOST_SNAPSHOTS:
            raise InputError(
                f"time: this makes {snapshots[-1] + 1:,} snapshots, and the limit is "
                f"{MOST_SNAPSHOTS:,}. Choose a larger size or span."
            )
        return snapshots

    def ends(self, snapshots: Ints, spare: int) -> tuple[int, int]:
        """How many snapshots train, and how many train or validate, leaving `spare` to test on."""
        shares = np.cumsum(np.bincount(snapshots)) / len(snapshots)
        usable = len(shares) - spare
        if usable < 1:
            raise InputError(
                "All the rows fall in one snapshot, which leaves none to test on. Check the "
                "times, or choose a smaller size or span."
            )
        train, seen = (
            1 + int(np.abs(shares - s).argmin()) for s in (self.train, self.train + self.val)
        )
        validates = int(self.val > 0 and usable > 1)
        train = min(train, usable - validates)
        return train, min(max(seen, train + validates), usable)


def create_split(spec: str) -> TimeSplit:
    parsed = Spec.parse(spec)
    if parsed.name != "time":
        raise unknown("split of a stream", parsed.name, ["time"])
    return TimeSplit(**resolve(parsed, parameters(TimeSplit)))


def _duration(text: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+) ?([a-z]+)", text.lower())
    if not (match and match[2] in SECONDS and float(match[1]) > 0):
        raise InputError(f"time: write span as a number and one of {', '.join(SECONDS)}: 7d.")
    return float(match[1]) * SECONDS[match[2]]

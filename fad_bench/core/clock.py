"""A clock that bills each run for the work that it needs, whoever happened to do it first.

Shared results cost every run that uses them what they took to compute. Compiling costs nothing.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter


class Clock:
    def __init__(self) -> None:
        self._offset = 0.0
        self._bills: list[dict[str, float]] = [{}]

    def now(self) -> float:
        """Seconds of unshared work since some fixed moment."""
        return perf_counter() + self._offset

    def refund(self, seconds: float) -> None:
        """Take back time that no run should pay for."""
        self._offset -= seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        stopped_at = self.now()
        try:
            yield
        finally:
            self.refund(self.now() - stopped_at)

    @contextmanager
    def bill(self, name: str) -> Iterator[dict[str, float]]:
        """Collect the seconds spent in the block under `name`, beside the shared work it used."""
        items: dict[str, float] = {}
        self._bills.append(items)
        started_at = self.now()
        try:
            with self.paused():
                yield items
                items[name] = self.now() - started_at
        finally:
            self._bills.pop()

    def charge(self, items: Mapping[str, float]) -> None:
        """Add shared work to the open bill. An item counts once, however often it is used."""
        if len(self._bills) > 1:
            self._bills[-1].update(items)


CLOCK = Clock()

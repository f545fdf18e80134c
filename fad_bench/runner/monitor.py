"""Watching a run from inside its worker: time, memory and the time limit."""

import os
import threading
from pathlib import Path
from time import perf_counter
from typing import Self

import psutil
from numba.core import event

from fad_bench.core.clock import CLOCK

_COMPILING = "numba:compiler_lock"  # held while a kernel compiles or loads from its cache
_INTERVAL = 0.02


class Monitor(event.Listener):
    """Samples the worker's resident memory, and ends the worker once `limit` seconds are spent.

    Compiling counts toward neither a run's time nor its limit. `alarm` is created before the end,
    to tell a timeout from a crash.
    """

    def __init__(self, limit: float, alarm: Path) -> None:
        self.limit, self.alarm = limit, alarm
        self.peak_mb = 0.0
        self._compiling: list[float] = []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        event.register(_COMPILING, self)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        event.unregister(_COMPILING, self)

    def on_start(self, _: object) -> None:
        self._compiling.append(CLOCK.now())

    def on_end(self, _: object) -> None:
        CLOCK.refund(CLOCK.now() - self._compiling.pop())

    def _watch(self) -> None:
        process, spent, finished = psutil.Process(), 0.0, False
        while not finished:
            start = perf_counter()
            finished = self._done.wait(_INTERVAL)
            self.peak_mb = max(self.peak_mb, process.memory_info().rss / 2**20)
            spent += 0 if self._compiling else perf_counter() - start
            if spent > self.limit and not finished:
                self.alarm.touch()
                os._exit(1)

"""Local worker processes, each of which may hang or crash without harming the rest."""

import os
import sys
from concurrent.futures import Future
from functools import cached_property
from typing import Self

import cloudpickle
from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from fad_bench.core.methods import METHODS
from fad_bench.core.plugins import MODULE_PREFIX
from fad_bench.core.threads import thread_count
from fad_bench.runner.bootstrap import start_worker
from fad_bench.runner.job import Job, Outcome

# A worker enforces its own limit. This much later it is killed, in case it cannot.
_GRACE_SECONDS = 120


class Workers:
    """Started on the first job, so that a finished suite starts none. They share the cores."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_pool" in vars(self):
            self._pool.stop()
            self._pool.join()

    def submit(self, job: Job) -> Future[Outcome]:
        return self._pool.schedule(job, timeout=job.timeout + _GRACE_SECONDS)

    def outcome(self, job: Job, future: Future[Outcome]) -> Outcome:
        try:
            return future.result()
        except (TimeoutError, ProcessExpired) as error:
            if isinstance(error, TimeoutError) or job.alarm.exists():
                return Outcome("timeout", f"It passed the time limit of {job.timeout:g} seconds.")
            hint = ", perhaps for lack of memory" if error.exitcode == -9 else ""
            return Outcome("failed", f"Its process ended with status {error.exitcode}{hint}.")

    @cached_property
    def _pool(self) -> ProcessPool:
        threads = max(1, thread_count() // self.count)
        return ProcessPool(
            self.count,
            initializer=start_worker,
            initargs=[threads, os.getpid(), *_own_methods()],
            # Unlike multiprocessing's spawn, this does not rerun the user's script in each worker.
            context=get_context("loky"),
        )


def _own_methods() -> tuple[dict[str, str], dict[str, bytes]]:
    """The user's methods: by file if they are plug-ins, otherwise pickled, as from a notebook."""
    plugins, classes = {}, {}
    for name, cls in METHODS.added.items():
        if cls.__module__.startswith(MODULE_PREFIX):
            plugins[name] = str(sys.modules[cls.__module__].__file__)
        elif name not in METHODS.modules:
            try:
                classes[name] = cloudpickle.dumps(cls)
            except Exception as error:
                classes[name] = cloudpickle.dumps(_Unsendable(name, error))
    return plugins, classes


class _Unsendable:
    """Raises when a worker unpickles it, so that only the runs of that method fail."""

    def __init__(self, name: str, error: Exception) -> None:
        self.message = f"{name} refers to something that cannot be sent to a worker: {error}"

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _fail, (self.message,)


def _fail(message: str) -> None:
    raise TypeError(message)

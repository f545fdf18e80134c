"""What is sent to a worker, and what comes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from fad_bench.core.arrays import Arrays
from fad_bench.core.task import Backend, Device

Status = Literal["ok", "skipped", "failed", "timeout"]


@dataclass(frozen=True, kw_only=True)
class Job:
    key: str
    track: str
    case_folder: Path
    method: str
    backend: Backend
    device: Device
    seed: int
    timeout: float
    trials: int
    trial_log: Path

    @property
    def alarm(self) -> Path:
        """A file that exists once the run has met its time limit."""
        return self.case_folder / f"{self.key}.timeout"

    def __call__(self) -> "Outcome":
        from fad_bench.runner.worker import run_job  # only workers need Numba

        return run_job(self)


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str = ""
    record: dict[str, Any] = field(default_factory=dict)
    outputs: Arrays = field(default_factory=dict)

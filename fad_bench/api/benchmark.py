"""Running benchmarks from Python."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from fad_bench.api.progress import progress_bar
from fad_bench.runner.execute import execute
from fad_bench.runner.results import Results
from fad_bench.runner.store import Store
from fad_bench.runner.suite import Suite, make_suite


def run(
    suite: str | Path | None = None, *, out: str | Path | None = None, **settings: Any
) -> pd.DataFrame:
    """Run a benchmark, and return a row per run with the columns of `results.csv`.

    >>> run(datasets=["tolokers"], methods=["sybilscar", "gcn:hidden=64"], seeds=3)

    Parameters
    ----------
    suite : a TOML file. Settings given here replace its own.
    out : a folder for the store and the report. A second call runs only what is missing there.
    settings : the keys of a suite: `datasets` (specs, folders or `Dataset` objects), `methods`
        (specs or registered classes), `split`, `seeds`, `track`, `attack`, `test_dataset`, `vary`,
        `break_at`, `tune`, `plugins`, `backend`, `device`, `jobs`, `scheduler`, `timeout`
        and `title`.
    """
    place = TemporaryDirectory() if out is None else nullcontext(str(out))
    with place as folder, executed(make_suite(suite, **settings), Path(folder)) as results:
        if out is not None:
            from fad_bench.report.write import write_report

            write_report(results, Path(out))
        return results.table()


def stress(
    suite: str | Path | None = None, *, vary: Mapping[str, Sequence[Any]], **settings: Any
) -> pd.DataFrame:
    """Like `run`, over each value of one or two keys: `vary={"attack_edges": [1000, 10000]}`."""
    return run(suite, vary=vary, **settings)


@contextmanager
def executed(suite: Suite, folder: Path) -> Iterator[Results]:
    """Run what the folder lacks, and open its results."""
    with progress_bar() as progress:
        execute(suite, folder, progress)
    with Store(folder) as store:
        yield Results(store)

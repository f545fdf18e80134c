"""An ST-MVAN epoch on the fused kernels against the `torch` back end, and as the edges grow."""

from dataclasses import replace

import numpy as np

from benchmarks.timing import best_times, header, row
from fad_bench import create, load_dataset
from fad_bench.core.stream import Stream, StreamTask
from fad_bench.tracks.interactions.log import read_log
from fad_bench.tracks.interactions.split import create_split

SNAPSHOTS = 4


def real_task(name):
    stream = read_log(load_dataset(name), create_split("time")).stream
    return StreamTask(stream=stream.head(10), n_train=10)


def made_up_task(n_nodes, n_rows):
    """Heavy-tailed, like the co-activity views of the paper's data."""
    rng = np.random.default_rng(0)
    source = (n_nodes * rng.random(n_rows) ** 2).astype(int)
    stream = Stream(
        source=source,
        target=(source + rng.integers(1, n_nodes, n_rows)) % n_nodes,
        times=np.arange(n_rows),
        relations=np.zeros(n_rows),
        snapshots=np.arange(n_rows) * SNAPSHOTS // n_rows,
        n_nodes=n_nodes,
    )
    return StreamTask(stream=stream, n_train=SNAPSHOTS)


def epoch(task, backend):
    return lambda: create("st-mvan", epochs=1).fit(replace(task, backend=backend))


def main(scale=1.0):
    tasks = {name: real_task(name) for name in ("uci-messages", "digg-reply", "cascades-android")}
    for degree in (20, 50):
        n_rows = int(1000 * scale) * degree * SNAPSHOTS
        tasks[f"{degree} contacts per account"] = made_up_task(int(2000 * scale), n_rows)
    for name, task in tasks.items():
        times = best_times(epoch(task, "numba"), epoch(task, "torch"), repeats=1)
        row(f"`st-mvan` epoch, {name}", "`torch` back end", *times, target=2)

    print("\n| Rows, at 20 contacts per account | Epoch | Per row |\n|--:|--:|--:|")
    for size in (40_000, 160_000, 640_000):
        n_rows = int(size * scale)
        task = made_up_task(n_rows // (10 * SNAPSHOTS), n_rows)
        (time,) = best_times(epoch(task, "numba"), repeats=1)
        print(f"| {n_rows:,} | {time:.2f} s | {time / n_rows * 1e6:.1f} µs |")


if __name__ == "__main__":
    header()
    main()

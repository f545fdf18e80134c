"""Fitting `stack` against fitting `gcn` on Tolokers, with nothing derived in advance."""

from dataclasses import replace
from functools import partial

from benchmarks.timing import best_times, header, row
from fad_bench import Task, create, load_dataset


def main():
    data = load_dataset("tolokers")
    train, val, _ = map(data.known, data.official[0])

    def fit(name):
        create(name).fit(Task(graph=replace(data.graph), train=train, val=val))

    times = best_times(partial(fit, "stack"), partial(fit, "gcn"), repeats=2)
    row("Fitting `stack`, Tolokers", "Fitting `gcn`", *times, target=1, unit="s")


if __name__ == "__main__":
    header()
    main()

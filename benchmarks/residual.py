"""The residual GCN on Tolokers' ten official splits, with its size chosen on validation.

    python -m benchmarks.residual [--device cuda] [--jobs N]

This measures accuracy, not time. It wants a GPU.
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from fad_bench import Task, create, load_dataset
from fad_bench.core.ranking import Ranking

SHARED = "gcn:residual=true,weight_decay=0,epochs=1000,patience=150"
SIZES = ["layers=3,lr=0.003", "layers=5,lr=0.003", "layers=3,hidden=256,lr=0.0007"]


def aucs(device, size, split):
    """The validation and test AUC."""
    dataset = load_dataset("tolokers")
    train, val, test = map(dataset.known, dataset.official[split])
    task = Task(graph=dataset.graph, train=train, val=val, seed=split, device=device)
    scores = create(f"{SHARED},{size}").fit(task).score(task.graph)
    return [Ranking(scores[part.nodes], part.classes).auc() for part in (val, test)]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        run = partial(aucs, options.device)
        trials = {size: pool.map(partial(run, size), range(3)) for size in SIZES}
        validation = {size: np.mean([val for val, _ in found]) for size, found in trials.items()}
        for size, auc in validation.items():
            print(f"{size}: validation AUC {auc:.4f} on the first three splits", flush=True)
        best = max(validation, key=validation.get)
        tests = [test for _, test in pool.map(partial(run, best), range(10))]
    print(f"{SHARED},{best}: test AUC {np.mean(tests):.4f} ± {np.std(tests, ddof=1):.4f}")


if __name__ == "__main__":
    main()

"""Keeping a crawl's base features current, against recomputing them each round with NetworkX."""

from copy import deepcopy
from time import perf_counter

import networkx as nx
import numpy as np

from benchmarks.timing import best_times, header, row
from fad_bench import create, load_dataset
from fad_bench.core.strategy import DiscoveryTask
from fad_bench.features.crawl import CrawlFeatures
from fad_bench.tracks.discovery.crawl import Crawl

INITIAL, ROUND = 200, 100


def networkx_features(graph, labels):
    """The same ten columns, from `nx.triangles` and one pass over the neighbours."""
    triangles = nx.triangles(graph)
    closed = {0: dict.fromkeys(graph, 0), 1: dict.fromkeys(graph, 0)}
    beside, degree = {}, dict(graph.degree)
    known = {mark: {node for node, label in labels.items() if label == mark} for mark in (0, 1)}
    for mark, members in known.items():
        beside[mark] = near = {node: members.intersection(graph[node]) for node in graph}
        for node, group in near.items():
            closed[mark][node] = sum(len(group & near[other]) for other in group) // 2
    rows = []
    for node in range(len(graph)):
        targets, total, own = len(beside[1][node]), triangles[node], node in known[1]
        paths = sum(degree[other] - 1 for other in graph[node])
        to_targets = sum(len(beside[1][other]) - own for other in graph[node])
        rows.append(
            [
                *(degree[node], targets, targets / max(degree[node], 1)),
                *(total, closed[1][node], closed[1][node] / max(total, 1)),
                *(closed[0][node], closed[0][node] / max(total, 1)),
                *(to_targets, to_targets / max(paths, 1)),
            ]
        )
    return np.array(rows)


def rounds_of(dataset, budget):
    """What a random crawl has observed after each round."""

    def query(node):
        return dataset.labels[node], dataset.graph.neighbours(node).tolist()

    crawl, task = Crawl(query, lambda crawl: len(crawl.asked) >= budget), DiscoveryTask()
    crawl.begin([0], INITIAL, task.rng("walk"))
    strategy, rounds = create("random-query").fit(task), [deepcopy(crawl.observed)]
    while not crawl.is_over:
        crawl.play_round(strategy, ROUND)
        rounds.append(deepcopy(crawl.observed))
    return rounds


def compare(rounds):
    def incremental():
        features = CrawlFeatures(complete=True)
        for observed in rounds:
            features.update(observed)
            rows = features.rows(np.arange(observed.n_nodes))
        return rows

    graph, start = nx.Graph(), perf_counter()
    for observed in rounds:  # once: it takes most of a minute
        new = slice(graph.number_of_edges(), None)
        ends = observed.source[new].tolist(), observed.target[new].tolist()
        graph.add_edges_from(zip(*ends, strict=True))
        labels = {node: observed.labels[node] for node in observed.queried.tolist()}
        expected = networkx_features(graph, labels)
    theirs = perf_counter() - start
    np.testing.assert_allclose(incremental(), expected, rtol=1e-5)
    return best_times(incremental, repeats=3)[0], theirs


def main(budget=3900):
    rounds = rounds_of(load_dataset("facebook-sybil"), budget)
    work = f"Base features for {len(rounds)} rounds on facebook-sybil"
    row(work, "NetworkX, each round", *compare(rounds), 50)


if __name__ == "__main__":
    header()
    main()

"""Hiding what node order and ids say about the labels."""

from dataclasses import replace

import numpy as np

from fad_bench.core.arrays import Ints, inverse
from fad_bench.core.graph import Graph
from fad_bench.core.task import Labels, Task


def anonymous(graph: Graph, order: Ints) -> Graph:
    """The graph with its nodes in this order and no ids. Any further nodes stay at the end."""
    return replace(graph, ids=None).subgraph(np.r_[order, len(order) : graph.n_nodes])


def shuffled_task(task: Task, order: Ints) -> Task:
    number = inverse(order)
    return replace(
        task,
        graph=anonymous(task.graph, order),
        train=Labels(number[task.train.nodes], task.train.classes),
        val=Labels(number[task.val.nodes], task.val.classes),
        # An attack that adds accounts leaves the oracles with no answer for them.
        oracles={
            name: oracle[order]
            for name, oracle in task.oracles.items()
            if len(oracle.estimate) == len(order)
        },
    )

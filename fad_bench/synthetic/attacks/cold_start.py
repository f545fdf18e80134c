"""The cold-start protocol: judging accounts while they are new."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fad_bench.core.arrays import Ints
from fad_bench.core.attack import GraphAttack, register_attack
from fad_bench.core.detector import Detector
from fad_bench.core.graph import Graph
from fad_bench.core.spec import Natural
from fad_bench.core.tables import SCHEMAS
from fad_bench.core.task import Task


@register_attack("cold-start")
@dataclass(kw_only=True)
class ColdStart(GraphAttack):
    """Test accounts keep only their first `edges` edges, and as many requests and posts.

    Without edge times the order is random. An edge between two test accounts stays only if it is
    among the first of both. Profile features are left as they are.
    """

    threat_model = "No attacker: test accounts are judged when they have only their first edges."

    edges: Natural = 5

    def perturb(self, task: Task, targets: Ints, victim: Detector | None = None) -> Graph:
        edges, rng = task.graph.edges(), task.rng("cold start")
        times = edges.get("times", np.zeros(len(edges["source"])))
        keep = self._early(np.c_[edges["source"], edges["target"]], times, targets, rng)
        tables = {
            name: table[
                self._early(table[list(SCHEMAS[name].accounts)], table["time"], targets, rng)
            ]
            for name, table in task.graph.tables.items()
            if name != "signups"
        }
        early: dict[str, Any] = {name: values[keep] for name, values in edges.items()}
        graph = task.graph.with_edges(**early)
        return replace(graph, tables={**graph.tables, **tables})

    def _early(self, accounts: Ints, times: Ints, targets: Ints, rng: np.random.Generator) -> Ints:
        """The rows that are among the first few of every test account that they name."""
        order = np.lexsort((rng.random(len(times)), times))
        named = np.asarray(accounts)[order]
        turn = pd.Series(named.ravel()).groupby(named.ravel()).cumcount().to_numpy()
        late = (turn.reshape(named.shape) >= self.edges) & np.isin(named, targets)
        keep = np.zeros(len(order), dtype=bool)
        keep[order] = ~late.any(axis=1)
        return keep

"""The real and fake regions of a scenario, before any attack edge joins them."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.random import Generator

from fad_bench.core.arrays import Ints
from fad_bench.core.dataset import DATASETS
from fad_bench.core.errors import InputError, unknown
from fad_bench.core.graph import Graph
from fad_bench.core.pairs import Pairs
from fad_bench.core.spec import Spec
from fad_bench.core.task import FAKE
from fad_bench.datasets.load import is_seeded, load
from fad_bench.kernels.traversal import breadth_first, largest_component
from fad_bench.synthetic import generators

MODELS = ("ba", "er", "holme-kim", "regular", "blocks", "isolated")
COPIES = ("copy", "ball")


@dataclass(frozen=True)
class Region:
    """Edges among `n_nodes` nodes. `twins` names the real node that each copied one mirrors."""

    n_nodes: int
    source: Ints
    target: Ints
    twins: Ints | None = None


@dataclass(frozen=True, kw_only=True)
class RegionMaker:
    """In a directed scenario, a model's edge is mutual with the chance `reciprocation`."""

    directed: bool
    reciprocation: float
    triads: float
    communities: int
    mixing: float
    seed: int

    def make(self, kind: str, n_nodes: int, degree: int, rng: Generator) -> Region:
        """A random model, or a dataset's largest component without its known fakes."""
        if kind in MODELS:
            return Region(n_nodes, *self._oriented(self._model(kind, n_nodes, degree, rng), rng))
        name = Spec.parse(kind).name
        if name in DATASETS.names():
            graph = _named_core(kind, self.seed if is_seeded(kind) else 0)
        elif Path(name).exists() or Path(kind).exists():
            graph = _core(kind, self.seed)
        else:
            raise unknown("region", name, [*MODELS, *COPIES, *DATASETS])
        edges = graph.arcs() if self.directed else graph.undirected().edges()
        return Region(graph.n_nodes, edges["source"], edges["target"])

    def ball(self, real: Region, n_nodes: int, rng: Generator) -> Region:
        """A copy of the `n_nodes` real nodes nearest to a random one."""
        graph = self.graph(real)
        twins = breadth_first(graph.undirected(), rng.integers(real.n_nodes, size=1))[0][:n_nodes]
        if len(twins) < n_nodes:
            raise InputError(f"fake=ball found only {len(twins)} of {n_nodes} connected nodes.")
        edges = graph.subgraph(twins).edges()
        return Region(n_nodes, edges["source"], edges["target"], twins)

    def graph(self, region: Region) -> Graph:
        return Graph.from_edges(
            region.source, region.target, n_nodes=region.n_nodes, directed=self.directed
        )

    def _model(self, kind: str, n_nodes: int, degree: int, rng: Generator) -> Pairs:
        match kind:
            case "ba" | "holme-kim":
                return generators.holme_kim(n_nodes, degree, rng, self.triads * (kind != "ba"))
            case "regular":
                return generators.regular(n_nodes, degree, rng)
            case "blocks":
                return generators.blocks(n_nodes, degree, rng, self.communities, self.mixing)
        return generators.erdos_renyi(n_nodes, degree * (kind == "er"), rng)

    def _oriented(self, edges: Pairs, rng: Generator) -> Pairs:
        if not self.directed:
            return edges
        source, target = rng.permuted(edges, axis=0)
        mutual = rng.random(len(source)) < self.reciprocation
        return np.r_[source, target[mutual]], np.r_[target, source[mutual]]


def side_by_side(regions: list[Region]) -> Region:
    """Separate regions as one, numbered in turn."""
    offsets = np.cumsum([0, *(region.n_nodes for region in regions)]).tolist()
    placed = list(zip(regions, offsets, strict=False))
    twins = [region.twins for region in regions if region.twins is not None]
    return Region(
        offsets[-1],
        np.concatenate([region.source + offset for region, offset in placed]),
        np.concatenate([region.target + offset for region, offset in placed]),
        np.concatenate(twins) if len(twins) == len(regions) else None,
    )


def _core(spec: str, seed: int) -> Graph:
    dataset = load(spec, seed)
    graph = dataset.graph.bare()
    if dataset.labels is not None and dataset.n_classes == 2:
        graph = graph.subgraph(np.flatnonzero(dataset.labels != FAKE))
    return graph.subgraph(largest_component(graph))


# A sweep asks for the same named graph again and again. A user's folder may change, so is reread.
_named_core = lru_cache(maxsize=2)(_core)

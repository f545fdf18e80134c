"""The layout of a small picture of an account's neighbourhood."""

from typing import NamedTuple

import numpy as np

from fad_bench.core.arrays import Array, Floats
from fad_bench.core.graph import Graph

MOST_NEIGHBOURS = 24
RADIUS = 56


class Dot(NamedTuple):
    node: int
    role: str
    x: float
    y: float


class Picture(NamedTuple):
    """The account is the first dot. `lines` join the dots that are linked."""

    dots: list[Dot]
    lines: list[tuple[Dot, Dot]]


def picture(links: Graph, node: int, roles: Array, scores: Floats) -> Picture:
    """Neighbours go round a circle by falling score. Of many, an even spread is shown."""
    others = links.neighbours(node)
    others = others[np.argsort(-scores[others], kind="stable")]
    count = min(len(others), MOST_NEIGHBOURS)
    others = others[np.linspace(0, len(others) - 1, count).astype(int)]
    angles = 2 * np.pi * np.arange(count) / max(count, 1)
    places = np.round(RADIUS * np.c_[np.sin(angles), -np.cos(angles)], 1).tolist()
    dots = [Dot(node, "suspect", 0, 0)]
    dots += [Dot(other, roles[other], *place) for other, place in zip(others, places, strict=True)]
    lines = [(dots[0], dot) for dot in dots[1:]]
    for place, dot in enumerate(dots[1:], 1):
        linked = np.flatnonzero(np.isin(others[place:], links.neighbours(dot.node)))
        lines += [(dot, dots[place + 1 + later]) for later in linked]
    return Picture(dots, lines)

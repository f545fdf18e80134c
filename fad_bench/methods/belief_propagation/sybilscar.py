"""SybilSCAR: belief propagation made linear."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from fad_bench import Detector, Graph, Need, Task, register
from fad_bench.core.arrays import Floats, ratio
from fad_bench.core.spec import Count, NonNegative
from fad_bench.kernels.propagation import spectral_radius, spread
from fad_bench.methods.seeds import agreements, prior_residuals

Residual = Annotated[float, Field(gt=0, le=0.5)]


@register(
    "sybilscar",
    family="belief-propagation",
    needs={Need.ANY_SEEDS},
    fidelity="verified",
    citation="Wang, Jia, Zhang and Gong, IEEE TNSE 2019",
)
@dataclass(kw_only=True)
class SybilSCAR(Detector):
    r"""Add each account's prior to its neighbours' scores, again and again.

    .. math:: p_0 = q, \qquad p_{t+1} = \mathrm{clip}(q + 2 W p_t, \pm 1/2)

    q is +theta on fake seeds and -theta on real ones. The score p is P(fake) - 1/2.

    Parameters
    ----------
    variant : `c` has W = weight * A. `d` has W = A / (2 degree), the mean over neighbours.
    rule : `clipped` is the update above, and `paper` omits the clip. `accumulating`, the rule of
        the authors' program, also adds p_t. `product` multiplies the neighbours' odds, as their
        basic program does, and scores log-odds.
    weight : the residual P(an edge's ends agree) - 1/2. None means 0.15 over the adjacency's
        spectral radius, which converges; the published 0.01 diverges on its own Facebook graph.
    tol : stop once a step changes the scores by less than this share of their L1 norm.
    balance : scale the larger seed class down to the smaller one's total.
    prior : a feature that holds P(fake) for the accounts that are not seeds.
    weighted : read each edge's weight as P(its ends agree), in place of `weight`.
    """

    variant: Literal["c", "d"] = "c"
    rule: Literal["clipped", "paper", "accumulating", "product"] = "clipped"
    theta: Residual = 0.1
    weight: Residual | None = None
    steps: Count = 20
    tol: NonNegative = 1e-3
    balance: bool = True
    prior: str | None = None
    weighted: bool = False

    def __post_init__(self) -> None:
        if self.variant == "d" and (self.weight or self.weighted):
            raise ValueError("sybilscar: variant=d takes its weights from the degrees alone.")

    def needs(self) -> Collection[Need]:
        return {Need.FEATURES} if self.prior else self.info.needs

    def fit(self, task: Task) -> Self:
        self.seeds_ = task.train
        return self

    def score(self, graph: Graph) -> Floats:
        scores = prior_residuals(
            graph, self.seeds_, self.theta, prior=self.prior, balance=self.balance
        )
        if self.rule == "product":
            scores = 2 * np.arctanh(np.clip(2 * scores, -1 + 1e-15, 1 - 1e-15))
        step = self._update(graph.undirected(), scores)
        for _ in range(self.steps):
            previous, scores = scores, step(scores)
            if self.tol and np.abs(scores - previous).sum() <= self.tol * np.abs(scores).sum():
                break
        return scores

    def _update(self, links: Graph, prior: Floats) -> Callable[[Floats], Floats]:
        weights = 2 * agreements(links) - 1 if self.weighted else None
        scale: Floats | float = 1.0
        if self.variant == "d":
            scale = ratio(1.0, links.degrees())
        elif weights is None:
            scale = 2 * (self.weight or 0.15 / max(spectral_radius(links), 1.0))
        if self.rule == "product":
            coupling = np.repeat(np.broadcast_to(scale, links.n_nodes), links.degrees())
            return _product_rule(links, prior, coupling if weights is None else weights)
        limit = np.inf if self.rule == "paper" else 0.5
        accumulates = self.rule == "accumulating"
        return lambda p: spread(
            links,
            p,
            weights=weights,
            scale=scale,
            base=prior + p if accumulates else prior,
            limit=limit,
        )


def _product_rule(links: Graph, prior: Floats, coupling: Floats) -> Callable[[Floats], Floats]:
    ones = np.ones(links.n_nodes)

    def step(log_odds: Floats) -> Floats:
        # The authors keep each neighbour's vote within [1e-5, 1 - 1e-5].
        votes = np.clip(coupling * np.tanh(log_odds / 2)[links.indices], -1 + 2e-5, 1 - 2e-5)
        return spread(links, ones, weights=2 * np.arctanh(votes), base=prior)

    return step

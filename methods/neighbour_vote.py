"""The smallest plug-in: fad-bench run -d social --plugin methods/neighbour_vote.py"""

import numpy as np

from fad_bench import Detector, Need, register


@register("neighbour-vote", needs={Need.FAKE_SEEDS})
class NeighbourVote(Detector):
    """The share of an account's neighbours that are known fakes."""

    smoothing: float = 1.0

    def fit(self, task):
        self.fakes_ = task.train.fake_nodes
        return self

    def score(self, graph):
        links = graph.undirected_adjacency()
        is_fake = np.isin(np.arange(graph.n_nodes), self.fakes_)
        return links @ is_fake / (links.sum(axis=1) + self.smoothing)

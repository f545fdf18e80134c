"""DeepWalk as a detector of anomalous edges."""

from dataclasses import dataclass
from typing import Literal, Self

from sklearn.preprocessing import normalize

from fad_bench import register
from fad_bench.core.arrays import Floats
from fad_bench.core.spec import Count
from fad_bench.core.stream import Stream, StreamDetector, StreamTask
from fad_bench.features.embeddings import walk_embedding
from fad_bench.methods.centres import Centres, edge_codes


@register(
    "deepwalk",
    family="edge-embedding",
    fidelity="adapted",
    citation="Perozzi, Al-Rfou and Skiena, KDD 2014",
)
@dataclass(kw_only=True)
class DeepWalk(StreamDetector):
    """Flag rows whose ends lie far apart in a random-walk embedding of the training graph.

    The embedding is never updated, so an account that is new after training has none.

    Parameters
    ----------
    scorer : minus the `cosine` of the ends' vectors, or, as in NetWalk's comparison, the distance
        from their elementwise product to the nearest of the training rows' `clusters`.
    """

    dimensions: Count = 32
    walks: Count = 5
    length: Count = 20
    window: Count = 5
    scorer: Literal["cosine", "clusters"] = "cosine"
    clusters: Count = 10

    def fit(self, task: StreamTask) -> Self:
        train = task.train
        vectors = walk_embedding(
            train.graph(),
            task.rng(),
            dimensions=self.dimensions,
            walks=self.walks,
            length=self.length,
            window=self.window,
        )
        self.vectors_ = normalize(vectors)
        if self.scorer == "clusters":
            self.centres_ = Centres.fit(edge_codes(self.vectors_, train), self.clusters, task.seed)
        return self

    def score(self, stream: Stream) -> Floats:
        codes = edge_codes(self.vectors_, stream)
        if self.scorer == "clusters":
            return self.centres_.distances(codes)
        return -codes.sum(axis=1, dtype=float)

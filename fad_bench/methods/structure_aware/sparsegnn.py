"""SparseGNN: learned subgraph patterns as extra inputs to any network."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from fad_bench import Detector, Graph, Need, Task, create, register
from fad_bench.core.arrays import Array
from fad_bench.core.spec import Count
from fad_bench.features.atoms import descriptors, learn_atoms, node_subgraphs
from fad_bench.features.inputs import input_matrix, input_names
from fad_bench.nn.detector import NeuralDetector

CITATION = (
    "Sparse Structural Knowledge Enhanced Graph Neural Networks for Anomaly Detection in Social "
    "Networks"
)


@register(
    "sparsegnn",
    family="structure-aware",
    fidelity="adapted",
    citation=CITATION,
    inductive=True,
    multiclass=True,
)
@dataclass(kw_only=True)
class SparseGNN(Detector):
    """Describe each account's surroundings by a few learned patterns, and give that to a network.

    An account's subgraph holds it and the highest-degree accounts within two hops. A dictionary of
    binary atoms is learned from a class-balanced sample of the training accounts' subgraphs. The
    edges that each atom covers, L2-normalised, join the backbone's inputs.

    The paper leaves the binary dictionary update open. Here an atom is the leading singular vector
    of its users' residual, cut at the least squared error, and atoms are assigned by the true fall
    in error while learning. Every account, sampled or not, is then coded with the final atoms.

    Parameters
    ----------
    backbone : any network's spec. Keys that are not listed here go to it, so the paper's setting
        is `sparsegnn:hidden=128,dropout=0.5`.
    size, atoms, sparsity : accounts per subgraph, atoms in all, and atoms per account.
    sample : the most training accounts per class that atoms are learned from.
    """

    neural = True
    forwards_to = "backbone"

    backbone: str = "gcn"
    size: Annotated[int, Field(ge=2, le=128)] = 30
    atoms: Count = 20
    sparsity: Count = 5
    sample: Count = 1000

    def __post_init__(self) -> None:
        if not isinstance(create(self.backbone), NeuralDetector):
            raise ValueError(f"{self.info.name}: the backbone {self.backbone!r} is not a network.")

    def needs(self) -> Collection[Need]:
        return create(self.backbone).needs()

    def fit(self, task: Task) -> Self:
        rng, backbone = task.rng("atoms"), create(self.backbone)
        sample = task.train.balanced_sample(rng, self.sample)
        subgraphs = node_subgraphs(task.graph, self.size)[sample.nodes]
        self.atoms_ = learn_atoms(subgraphs, self.atoms, self.sparsity, rng)
        self.inputs_ = backbone.inputs
        label_inputs = backbone.takes_labels(task.graph)
        self.backbone_ = replace(backbone, inputs="account", label_inputs=label_inputs)
        self.backbone_.fit(replace(task, graph=self.described(task.graph)))
        return self

    def described(self, graph: Graph) -> Graph:
        """The graph whose features are the backbone's inputs and each account's descriptor."""
        described = descriptors(node_subgraphs(graph, self.size), self.atoms_, self.sparsity)
        names = [*input_names(graph, self.inputs_), *(f"atom_{i}" for i in range(self.atoms))]
        return graph.with_features(np.hstack([input_matrix(graph, self.inputs_), described]), names)

    def score(self, graph: Graph) -> Array:
        return self.backbone_.score(self.described(graph))

    def class_scores(self, graph: Graph) -> Array:
        return self.backbone_.class_scores(self.described(graph))

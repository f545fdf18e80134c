"""Full-batch node classification, as an objective for the training loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fad_bench.core.arrays import Array
from fad_bench.core.ranking import Ranking
from fad_bench.core.task import Labels, Task
from fad_bench.nn.network import Network
from fad_bench.nn.training import Objective

# With fewer validation labels in a class, their AUC moves in steps too coarse to stop on.
ENOUGH_FOR_AUC = 100


def with_labels(x: Tensor, labels: Labels, n_classes: int, scale: float = 1.0) -> Tensor:
    """The inputs, beside a column per class that marks its known members."""
    marks = x.new_zeros(len(x), n_classes)
    marks[torch.tensor(labels.nodes), torch.tensor(labels.classes)] = scale
    return torch.cat([x, marks], dim=1)


def random_half(count: int, rng: np.random.Generator) -> Array:
    """A mask of the training labels to show as inputs. The loss is taken on the others."""
    return rng.permutation(count) < count // 2


class Targets:
    """Labels to compare logits with. With `balanced`, each class weighs the same."""

    def __init__(self, labels: Labels, balanced: bool, device: str | torch.device) -> None:
        weights = labels.balanced_weights() if balanced else np.ones(len(labels))
        self.labels, self.classes = labels, torch.tensor(labels.classes, device=device)
        self.weights = torch.tensor(weights, dtype=torch.float32, device=device)

    def loss(self, logits: Tensor, counted: Tensor | None = None) -> Tensor:
        """The cross-entropy of a row of logits per label, over those that `counted` marks."""
        weights = self.weights if counted is None else self.weights * counted
        return _cross_entropy(logits, self.classes, weights)

    def loss_on(self, rows: Array, logits: Tensor) -> Tensor:
        """The cross-entropy of a batch, which holds these rows of the labels."""
        return _cross_entropy(logits, self.classes[rows], self.weights[rows])

    def quality(self, logits: Tensor) -> float:
        """What training stops on. Higher is better."""
        if logits.shape[1] > 2:
            accuracy = float((logits.argmax(dim=1) == self.classes).float().mean())
            return accuracy - 1e-6 * float(self.loss(logits))
        if self.labels.counts().min() >= ENOUGH_FOR_AUC:
            return Ranking(log_odds(logits).cpu().numpy(), self.labels.classes).auc()
        return -float(self.loss(logits))


class Classification(Objective):
    """Cross-entropy on the training labels, stopped on the validation ones.

    With `label_scale`, known labels are inputs too. Each epoch then shows a random half of them,
    at twice the scale, and takes the loss on the other half.
    """

    def __init__(
        self,
        network: Network,
        graph: Any,
        x: Tensor,
        task: Task,
        *,
        balanced: bool,
        label_scale: float | None,
    ) -> None:
        self.network, self.graph, self.x, self.task = network, graph, x, task
        self.label_scale = label_scale
        self.train_head = network.head_for(graph, task.train.nodes)
        self.val_head = network.head_for(graph, task.val.nodes) if len(task.val) else None
        self.train_targets = Targets(task.train, balanced, x.device)
        self.val_targets = Targets(task.val, balanced, x.device)
        self.rng = task.rng("hidden labels")
        self._hidden: Any = None

    def loss(self, hidden: Any, counted: Tensor | None) -> Tensor:
        """The loss from the stem's output, over the training labels that `counted` marks."""
        return self.train_targets.loss(self.train_head(hidden), counted)

    def losses(self) -> Iterator[Tensor]:
        hidden, self._hidden = self._hidden, None
        x, counted = self.x, None
        if self.label_scale is not None:
            shown = random_half(len(self.task.train), self.rng)
            x = with_labels(x, self.task.train[shown], self.task.n_classes, 2 * self.label_scale)
            counted = torch.from_numpy(~shown).to(x.device)
        if hidden is None:
            hidden = self.network.stem(self.graph, x)
        yield self.loss(hidden, counted) + self.network.penalty()

    def validate(self) -> float | None:
        if self.val_head is None:
            return None
        task = self.task
        if self.label_scale is None:  # with gradients, since the next step starts from this stem
            hidden = self._hidden = self.network.stem(self.graph, self.x)
        with torch.no_grad():
            if self.label_scale is not None:
                x = with_labels(self.x, task.train, task.n_classes, self.label_scale)
                hidden = self.network.stem(self.graph, x)
            return self.val_targets.quality(self.val_head(hidden))


def log_odds(logits: Tensor) -> Tensor:
    """The log-odds of class 1, which unlike its probability never saturates into ties."""
    others = torch.cat([logits[:, :1], logits[:, 2:]], dim=1)
    return logits[:, 1] - others.logsumexp(dim=1)


def _cross_entropy(logits: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    # With classes as the leading axis, softmax vectorises over nodes rather than two columns.
    losses = functional.cross_entropy(logits.T[None], classes[None], reduction="none")
    return losses[0] @ weights / weights.sum().clamp_min(1e-12)

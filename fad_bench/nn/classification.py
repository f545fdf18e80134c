"""Full-batch node classification, as an objective for the training loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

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
        self.balanced, self.label_scale = balanced, label_scale
        self.train_head = network.head_for(graph, task.train.nodes)
        self.val_head = network.head_for(graph, task.val.nodes) if len(task.val) else None
        self.train_targets, self.val_targets = self._targets(task.train), self._targets(task.val)
        self.rng = task.rng("hidden labels")
        self._hidden: Any = None

    def losses(self) -> Iterator[Tensor]:
        classes, weights = self.train_targets
        if self.label_scale is not None:
            train = self.task.train
            shown = self.rng.permutation(len(train)) < len(train) // 2
            x = with_labels(self.x, train[shown], self.task.n_classes, 2 * self.label_scale)
            weights = weights * torch.from_numpy(~shown).to(weights.device)
            hidden = self.network.stem(self.graph, x)
        else:
            hidden = self.network.stem(self.graph, self.x) if self._hidden is None else self._hidden
        yield _cross_entropy(self.train_head(hidden), classes, weights) + self.network.penalty()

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
            logits = self.val_head(hidden)
        if task.n_classes == 2 and task.val.counts().min() >= ENOUGH_FOR_AUC:
            return Ranking(log_odds(logits).cpu().numpy(), task.val.classes).auc()
        classes, weights = self.val_targets
        loss = float(_cross_entropy(logits, classes, weights))
        if task.n_classes == 2:
            return -loss
        return float((logits.argmax(dim=1) == classes).float().mean()) - 1e-6 * loss

    def _targets(self, labels: Labels) -> tuple[Tensor, Tensor]:
        weights = labels.balanced_weights() if self.balanced else np.ones(len(labels))
        return torch.tensor(labels.classes, device=self.x.device), self.x.new_tensor(weights)


def log_odds(logits: Tensor) -> Tensor:
    """The log-odds of class 1, which unlike its probability never saturates into ties."""
    others = torch.cat([logits[:, :1], logits[:, 2:]], dim=1)
    return logits[:, 1] - others.logsumexp(dim=1)


def _cross_entropy(logits: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    # With classes as the leading axis, softmax vectorises over nodes rather than two columns.
    losses = functional.cross_entropy(logits.T[None], classes[None], reduction="none")
    return losses[0] @ weights / weights.sum()

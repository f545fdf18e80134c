"""The contrastive loss between two views of a batch."""

from torch import Tensor
from torch.nn import functional


def contrastive_loss(first: Tensor, second: Tensor, positive: Tensor, temperature: float) -> Tensor:
    """InfoNCE on cosines, both ways, averaged over each row's pairs that `positive` marks.

    `positive` is symmetric: the identity for plain contrast, or equal labels for supervised.
    """
    logits = functional.normalize(first) @ functional.normalize(second).T / temperature
    targets = positive / positive.sum(dim=1, keepdim=True)
    both = functional.cross_entropy(logits, targets) + functional.cross_entropy(logits.T, targets)
    return both / 2

"""Everything that follows from sorting labelled scores once."""

import numpy as np

from fad_bench.core.arrays import Array, Floats, ratio


class Ranking:
    """The fakes and reals flagged at each distinct threshold, from none flagged to all.

    A figure that the labels leave undefined is NaN.
    """

    def __init__(self, scores: Array, is_fake: Array) -> None:
        order = np.argsort(scores)[::-1]
        ordered = scores[order]
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], len(order) > 0)) + 1
        self.thresholds: Floats = np.append(np.inf, ordered[ends - 1])
        self.flagged = np.append(0, ends)
        self.fakes = np.append(0, np.cumsum(is_fake[order] == 1)[ends - 1])
        self.reals = self.flagged - self.fakes
        self.n_fake, self.n_real = int(self.fakes[-1]), int(self.reals[-1])

    @property
    def has_both(self) -> bool:
        return self.n_fake > 0 and self.n_real > 0

    @property
    def tpr(self) -> Floats:
        return ratio(self.fakes, self.n_fake)

    @property
    def fpr(self) -> Floats:
        return ratio(self.reals, self.n_real)

    @property
    def precision(self) -> Floats:
        return ratio(self.fakes, self.flagged)

    def auc(self) -> float:
        """The chance that a fake outranks a real account. A tie counts one half."""
        return float(np.trapezoid(self.tpr, self.fpr)) if self.has_both else np.nan

    def auprc(self) -> float:
        """Average precision."""
        return float(np.sum(np.diff(self.tpr) * self.precision[1:])) if self.has_both else np.nan

    def recall_at(self, k: int) -> float:
        """The share of fakes among the top k, with a tie at the cut shared out evenly."""
        return float(np.interp(k, self.flagged, self.tpr)) if self.has_both else np.nan

    def tpr_at(self, fpr: float) -> float:
        """The best true positive rate of any threshold within this false positive rate."""
        return float(self.tpr[self.fpr <= fpr].max()) if self.has_both else np.nan

    def best_threshold(self, fake_share: float | None = None) -> float:
        """The cut with the best MCC, with the classes weighted to `fake_share` if it is given.

        It lies midway between two scores. Accounts at or above it are flagged.
        """
        if not self.has_both:
            return np.nan
        if len(self.thresholds) == 2:  # constant scores: flag nobody
            return np.inf
        share = self.n_fake / self.flagged[-1] if fake_share is None else fake_share
        flagged = share * self.tpr + (1 - share) * self.fpr
        mcc = ratio(self.tpr - self.fpr, np.sqrt(np.abs(flagged * (1 - flagged))))
        best = 1 + int(mcc[1:-1].argmax())
        above, below = self.thresholds[best : best + 2]
        return float(max(above / 2 + below / 2, np.nextafter(below, np.inf)))

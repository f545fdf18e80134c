import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from fad_bench.core.ranking import Ranking
from fad_bench.tracks.accounts.metrics import METRICS, binary_metrics, multiclass_metrics


@st.composite
def tied_scores(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    classes = np.r_[0, 1, rng.random(draw(st.integers(5, 300))) < 0.3].astype(int)
    scores = np.round(rng.normal(classes, 1.0), draw(st.integers(0, 2)))
    return np.r_[-5.0, 5.0, scores[2:]], classes


@given(tied_scores())
def test_binary_metrics_match_scikit_learn(sample):
    scores, y = sample
    flagged = scores >= 0.5
    recall, tnr = sk.recall_score(y, flagged), sk.recall_score(y, flagged, pos_label=0)
    fpr, tpr, _ = sk.roc_curve(y, scores, drop_intermediate=False)
    cut = np.sort(scores)[-y.sum()]
    above, tied = scores > cut, scores == cut
    expected = {
        "auc": sk.roc_auc_score(y, scores),
        "auprc": sk.average_precision_score(y, scores),
        "f1": sk.f1_score(y, flagged),
        "macro_f1": sk.f1_score(y, flagged, average="macro"),
        "mcc": sk.matthews_corrcoef(y, flagged),
        "gmean": np.sqrt(recall * tnr),
        "accuracy": sk.accuracy_score(y, flagged),
        "balanced_accuracy": sk.balanced_accuracy_score(y, flagged),
        "precision": sk.precision_score(y, flagged),
        "recall": recall,
        "tnr": tnr,
        "fpr": 1 - tnr,
        "fnr": 1 - recall,
        "kappa": sk.cohen_kappa_score(y, flagged),
        "recall_at_k": (y[above].sum() + y[tied].mean() * (y.sum() - above.sum())) / y.sum(),
        "tpr_at_1pct_fpr": tpr[fpr <= 0.01].max(),
    }
    assert expected.keys() == METRICS.keys()
    assert binary_metrics(scores, y, 0.5) == pytest.approx(expected)


def test_multiclass_metrics_match_scikit_learn():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=200)
    scores = rng.dirichlet([1] * 4, 200) * 0.8 + 0.2 * np.eye(4)[y]
    guess, ours = scores.argmax(axis=1), multiclass_metrics(scores, y)
    assert ours["auc"] == pytest.approx(sk.roc_auc_score(y, scores, multi_class="ovr"))
    assert ours["accuracy"] == pytest.approx(sk.accuracy_score(y, guess))
    assert ours["macro_f1"] == pytest.approx(sk.f1_score(y, guess, average="macro"))
    assert ours["mcc"] == pytest.approx(sk.matthews_corrcoef(y, guess))
    assert ours["kappa"] == pytest.approx(sk.cohen_kappa_score(y, guess))


@given(tied_scores(), st.sampled_from([None, 0.02]))
def test_the_threshold_has_the_best_weighted_mcc(sample, share):
    scores, y = sample[0].round(), sample[1]
    weights = None if share is None else np.where(y, share / y.mean(), (1 - share) / (1 - y.mean()))

    def mcc(cut):
        return sk.matthews_corrcoef(y, scores >= cut, sample_weight=weights)

    best = max(map(mcc, np.unique(scores)[1:]))
    assert mcc(Ranking(scores, y).best_threshold(share)) == pytest.approx(best)


def test_undefined_metrics_are_not_zero():
    scores, y = np.array([0.1, 0.2, 0.3]), np.array([0, 1, 0])
    assert "f1" not in binary_metrics(scores, y, np.nan)
    nobody_flagged = binary_metrics(scores, y, 9.0)
    assert np.isnan([nobody_flagged["precision"], nobody_flagged["mcc"]]).all()
    one_class = binary_metrics(scores, 0 * y, 0.2)
    assert np.isnan([one_class[name] for name in ("auc", "auprc", "recall", "gmean")]).all()

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from salmonlib.stats.classification import MEASURES, class_measures, confusion, roc_curve


@given(st.integers(0, 1000), st.booleans())
def test_measures_equal_scikit_learns(seed, weighted):
    rng = np.random.default_rng(seed)
    label = np.arange(60) % 3 == 0
    score = (label + rng.normal(size=60)).round(1)
    called = score > np.median(score)
    weight = rng.choice([0, 0.5, 1, 3], 60) if weighted else None
    given = {"sample_weight": weight}
    specificity = metrics.recall_score(~label, ~called, **given)
    expected = {
        "accuracy": metrics.accuracy_score(label, called, **given),
        "balanced_accuracy": metrics.balanced_accuracy_score(label, called, **given),
        "auc": metrics.roc_auc_score(label, score, **given),
        "sensitivity": metrics.recall_score(label, called, **given),
        "specificity": specificity,
        "precision": metrics.precision_score(label, called, **given),
        "false_positive_rate": 1 - specificity,
        "f1": metrics.f1_score(label, called, **given),
        "mcc": metrics.matthews_corrcoef(label, called, **given),
        "kappa": metrics.cohen_kappa_score(label, called, **given),
    }
    assert list(expected) == list(MEASURES)
    assert class_measures(label, called, score, weight) == pytest.approx(expected)
    assert confusion(label, called, weight) == pytest.approx(metrics.confusion_matrix(label, called, **given))


def test_roc_curve_equals_scikit_learns():
    label, score = [1, 0, 1, 1, 0, 0], [0.9, 0.9, 0.5, 0.3, 0.3, 0.1]
    false, true, _ = metrics.roc_curve(label, score, drop_intermediate=False)
    assert roc_curve(label, score).to_numpy() == pytest.approx(np.c_[false, true])


def test_a_measure_without_a_denominator_is_nan():
    measures = class_measures([False, False], [False, False], [0.1, 0.2])
    defined = {name: value for name, value in measures.items() if not np.isnan(value)}
    assert defined == {"accuracy": 1, "specificity": 1, "false_positive_rate": 0}
    assert np.isnan(list(class_measures([], [], []).values())).all()

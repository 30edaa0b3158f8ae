"""Measures of a two-class prediction. The positive class is True, and each sample may carry a weight."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import metrics

from salmonlib.core.matching import matched

#: The measures of Malik et al., by their column names.
MEASURES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "false_positive_rate": "False-positive rate",
    "f1": "F1",
    "mcc": "Matthews correlation",
    "kappa": "Cohen's kappa",
}


def confusion(label: ArrayLike, called: ArrayLike, weight: ArrayLike | None = None) -> np.ndarray:
    """Return the summed weights ``[[tn, fp], [fn, tp]]``: true class in rows, called class in columns."""
    label, called, weight = matched(label=label, called=called, weight=weight)
    cell = 2 * np.asarray(label, dtype=bool) + np.asarray(called, dtype=bool)
    return np.bincount(cell, weight, minlength=4).reshape(2, 2).astype(float)


def roc_curve(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> pd.DataFrame:
    """Return ``false_positive_rate`` and ``sensitivity`` from (0, 0), as the threshold falls."""
    label, score, weight = matched(label=label, score=score, weight=weight)
    false, true, _ = metrics.roc_curve(label, score, sample_weight=weight, drop_intermediate=False)
    return pd.DataFrame({"false_positive_rate": false, "sensitivity": true})


def auc(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Return the chance that a positive scores above a negative, ties counting half; NaN for one class."""
    label, score, weight = matched(label=label, score=score, weight=weight)
    if not confusion(label, label, weight).diagonal().all():
        return np.nan
    return float(metrics.roc_auc_score(label, score, sample_weight=weight))


def class_measures(
    label: ArrayLike, called: ArrayLike, score: ArrayLike | None = None, weight: ArrayLike | None = None
) -> dict[str, float]:
    """Measure how well samples were sorted into two classes.

    The values are scikit-learn's, except that a measure whose denominator is zero is NaN.

    Parameters
    ----------
    label, called : array or Series of bool
        The true class and the predicted one. Series are matched by their index.
    score : array or Series, optional
        Higher for a likelier positive. Without it the AUC is NaN.
    weight : array or Series, optional
        How much each sample counts.

    Returns
    -------
    dict
        ``accuracy``, ``balanced_accuracy``, ``auc``, ``sensitivity``, ``specificity``, ``precision``,
        ``false_positive_rate``, ``f1``, Matthews' correlation ``mcc`` and Cohen's ``kappa``.

    Examples
    --------
    >>> sl.class_measures([True, True, False, False], [True, False, False, False])["sensitivity"]
    0.5
    """
    (tn, fp), (fn, tp) = confusion(label, called, weight)
    with np.errstate(invalid="ignore"):
        sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
        measures = {
            "accuracy": (tp + tn) / (tp + tn + fp + fn),
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "auc": np.nan if score is None else auc(label, score, weight),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "precision": tp / (tp + fp),
            "false_positive_rate": 1 - specificity,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
            "kappa": 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        }
    return {name: float(value) for name, value in measures.items()}

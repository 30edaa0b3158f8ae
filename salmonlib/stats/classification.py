"""Measures of a two-class prediction. The positive class is True, and each sample may carry a weight."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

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
    return (
        np.bincount(cell, None if weight is None else np.asarray(weight, float), 4)
        .reshape(2, 2)
        .astype(float)
    )


def roc_curve(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> pd.DataFrame:
    """Return ``false_positive_rate`` and ``sensitivity`` from (0, 0), as the threshold falls."""
    return pd.DataFrame(_roc(label, score, weight).T, columns=["false_positive_rate", "sensitivity"])


def auc(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Return the chance that a positive scores above a negative, ties counting half; NaN for one class."""
    false, true = _roc(label, score, weight)
    return float(np.trapezoid(true, false)) if len(true) > 1 else np.nan


def _roc(label: ArrayLike, score: ArrayLike, weight: ArrayLike | None) -> np.ndarray:
    label, score, weight = matched(label=label, score=score, weight=weight)
    positive = np.asarray(label, dtype=bool)
    weights = np.ones(len(positive)) if weight is None else np.asarray(weight, float)
    level = np.unique(-np.asarray(score, float), return_inverse=True)[1] + 1
    passed = np.array([np.bincount(level, weights * side, 1).cumsum() for side in (~positive, positive)])
    return passed / np.where(passed[:, -1:] > 0, passed[:, -1:], np.nan)


def class_measures(
    label: ArrayLike, called: ArrayLike, score: ArrayLike | None = None, weight: ArrayLike | None = None
) -> dict[str, float]:
    """Return every one of `MEASURES`, or NaN where its denominator is zero.

    ``called`` is the predicted class. ``score`` gives the AUC, and is higher for a likelier positive.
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

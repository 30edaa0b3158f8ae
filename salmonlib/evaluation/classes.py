"""Judging risk classes on held-out patients."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models.risk.classifier import RiskClassifier
from salmonlib.models.risk.inputs import ClassTraining
from salmonlib.stats.classification import class_measures, roc_curve
from salmonlib.stats.splits import Split

CLINICAL = "clinical"


class Variant(NamedTuple):
    """A classifier to train, and the layers that are then ``hidden`` from it in the test patients."""

    model: RiskClassifier
    hidden: Sequence[str] = ()


def predict_fold(
    variants: Mapping[str, Variant], cohort: Cohort, fold: tuple[int, ClassTraining, np.ndarray]
) -> pd.DataFrame:
    """Train each variant on a prepared fold (its number, its training and its test positions), and predict.

    Returns ``model``, ``split``, ``patient``, ``probability`` and ``cut``. The clinical model comes first.
    """
    split, training, test = fold
    patients = cohort.patients[test]
    inputs = training.design.inputs(cohort.subset(patients), list(training.inputs.features))
    share = np.average(training.label, weights=training.weight)
    results = {CLINICAL: (expit(inputs.offset), share)}
    trained: dict[RiskClassifier, RiskClassifier] = {}
    for name, (model, hidden) in variants.items():
        if model not in trained:
            trained[model] = clone(model).learn(training)
        fitted = trained[model]
        # Zeros are what a patient who lacks a layer gets: the training means.
        features = inputs.features | {layer: 0 * inputs.features[layer] for layer in hidden}
        results[name] = fitted.risk(fitted.matrix(inputs._replace(features=features))), fitted.cut_
    return pd.concat(
        pd.DataFrame(
            {"model": name, "split": split, "patient": patients, "probability": probability, "cut": cut}
        )
        for name, (probability, cut) in results.items()
    )


def class_scores(predictions: pd.DataFrame, by: str) -> pd.DataFrame:
    """Return the paper's measures, the Brier score and the ``predicted`` and ``observed`` share of deaths.

    ``predictions`` needs ``probability``, ``cut``, ``label`` and ``weight``, the inverse chance of a label.
    """
    rows = {}
    for key, own in predictions[predictions["weight"] > 0].groupby(by, sort=False):
        label, p, cut, weight = (own[name].to_numpy() for name in ("label", "probability", "cut", "weight"))
        means = np.average([(p - label) ** 2, p, label], axis=1, weights=weight)
        shares = dict(zip(["brier", "predicted", "observed"], means, strict=True))
        rows[key] = class_measures(label, p > cut, p, weight) | shares
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(by)


def by_model(predictions: pd.DataFrame, splits: list[Split]) -> dict[str, CrossValidation]:
    """Score each model's predictions fold by fold, in the form that `compare` takes."""
    return {str(name): _scored(own, splits) for name, own in predictions.groupby("model", sort=False)}


def among(result: CrossValidation, patients: pd.Index) -> CrossValidation:
    """Score the same folds on some of the patients."""
    return _scored(result.predictions[result.predictions["patient"].isin(patients)], result.splits)


def _scored(predictions: pd.DataFrame, splits: list[Split]) -> CrossValidation:
    scores = class_scores(predictions, "split").reindex(range(len(splits))).reset_index()
    # As a risk, the probability can be scored by concordance too.
    return CrossValidation(scores, predictions.assign(risk=predictions["probability"]), [], splits)


def mean_roc(predictions: pd.DataFrame) -> pd.DataFrame:
    """Average each ``model``'s ROC curves over the folds that hold both classes, at 101 false-positive rates."""
    grid, curves = np.linspace(0, 1, 101), []
    for (model, _), own in predictions.groupby(["model", "split"], sort=False):
        false, true = roc_curve(own["label"], own["probability"], own["weight"]).to_numpy().T
        curve = {"model": model, "false_positive_rate": grid, "sensitivity": np.interp(grid, false, true)}
        curves.append(pd.DataFrame(curve)[: len(grid) * np.isfinite(false + true).all()])
    return pd.concat(curves).groupby(["model", "false_positive_rate"], sort=False).mean().reset_index()

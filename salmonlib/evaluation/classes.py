"""Scoring held-out patients as two classes: those who have the event within a horizon, and the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models.base import chosen_names
from salmonlib.models.risk.classifier import RiskClassifier
from salmonlib.stats.classification import class_measures, confusion, roc_curve
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.curves import horizon_labels, survival_at, usable_horizon
from salmonlib.stats.measures import calibration

#: A part of the cohort needs this many labels of each class to be scored apart.
_FEWEST_LABELS = 5


def class_labels(cohort: Cohort, horizon: float | None = None) -> pd.DataFrame:
    """Label who had the event within a horizon, and weight the labels for censoring (Graf et al. 1999).

    Parameters
    ----------
    cohort : Cohort
    horizon : float, optional
        In months. Unset, it is 60, or less if the follow-up is short.

    Returns
    -------
    DataFrame
        By patient: ``label``, True for the event, and ``weight``, the inverse chance of being followed long
        enough to tell. A patient who was censored earlier has no true label, and the weight zero.

    Examples
    --------
    >>> labels = sl.class_labels(cohort, 60)
    >>> round(float(np.average(labels["label"], weights=labels["weight"])), 2)
    0.19
    """
    check_cohort(cohort)
    label, weight = horizon_labels(*cohort.outcome(), usable_horizon(*cohort.outcome(), horizon))
    return pd.DataFrame({"label": label, "weight": weight}, cohort.patients)


@dataclass(repr=False)
class RiskClasses(CrossValidation):
    """What `risk_classes` found: a `CrossValidation` with the measures of classes.

    Attributes
    ----------
    scores : DataFrame
        One row per split: those of `class_measures`, the ``brier`` score, the mean ``predicted`` and the
        ``observed`` risk, all weighted for censoring, and the ``concordance`` of the probabilities.
    predictions : DataFrame
        It also has the ``label`` and ``weight`` of `class_labels`. ``high_risk`` is a ``probability`` above
        the fold's ``cut``.
    """

    def _rescored(self, predictions: pd.DataFrame) -> pd.DataFrame:
        return _scores(self.scores, predictions)

    def can_score(self, patients: Iterable[Any]) -> bool:
        """Say whether some patients are worth scoring apart.

        Parameters
        ----------
        patients : list of ids, or boolean Series

        Returns
        -------
        bool
            True if they are everybody, or have at least five labels of each class.
        """
        kept = self._predictions_of(patients)
        label = kept.query("weight > 0").drop_duplicates("patient")["label"]
        return len(kept) == len(self.predictions) or bool(min(label.sum(), (~label).sum()) >= _FEWEST_LABELS)

    def roc_curve(self) -> pd.DataFrame:
        """Average the ROC curves of the folds that hold both classes.

        Returns
        -------
        DataFrame
            The mean ``sensitivity`` at each of 101 values of the ``false_positive_rate``.
        """
        grid, curves = np.linspace(0, 1, 101), {}
        for split, fold in self.predictions.query("weight > 0").groupby("split"):
            if fold["label"].nunique() == 2:
                curve = roc_curve(fold["label"], fold["probability"], fold["weight"])
                curves[split] = np.interp(grid, curve["false_positive_rate"], curve["sensitivity"])
        return pd.DataFrame({"false_positive_rate": grid, "sensitivity": pd.DataFrame(curves).mean(axis=1)})

    def confusion(self) -> pd.Series:
        """Count the right and wrong calls, as if nobody had been censored.

        Returns
        -------
        Series
            The weighted ``tn``, ``fp``, ``fn`` and ``tp``, for one pass over the patients.
        """
        tested = self.predictions
        counts = confusion(tested["label"], tested["high_risk"], tested["weight"])
        repeats = len(tested) / tested["patient"].nunique()
        return pd.Series(counts.ravel() / repeats, ["tn", "fp", "fn", "tp"])

    def calibration(self) -> pd.DataFrame:
        """Set each patient's mean held-out probability against what happened, in up to four groups.

        Returns
        -------
        DataFrame
            As for `CrossValidation.calibration`.
        """
        assert self.horizon is not None
        probability = self.predictions.groupby("patient")["probability"].mean()
        patients = self.cohort.patients.intersection(probability.index, sort=False)
        time, event = self.cohort.time[patients], self.cohort.event[patients]
        return calibration(time, event, probability[patients], self.horizon, 4)


def risk_classes(result: CrossValidation, withheld: Sequence[str] = ()) -> RiskClasses:
    """Sort the held-out patients into high and low risk, and score those calls.

    A `RiskClassifier` brings its own horizon and cut. For a survival model, a patient is high risk if their
    probability of the event is above the training patients' Kaplan-Meier risk at the horizon.

    Parameters
    ----------
    result : CrossValidation
        Of a `RiskClassifier`, or of any survival model that was given a ``horizon``.
    withheld : list of str
        Layers to hide from a `RiskClassifier` in the test patients only. Nothing is fitted again.

    Returns
    -------
    RiskClasses
        `compare` takes it, with any of its measures, and so do the plots.

    Examples
    --------
    >>> classes = sl.risk_classes(sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60))
    >>> classes.scores[["auc", "sensitivity", "specificity"]].shape
    (5, 3)
    """
    if not isinstance(result, CrossValidation):
        raise InputError(
            f"`risk_classes` takes what `cross_validate` gives for a cohort, and not a {type(result).__name__}."
        )
    cohort, tested = result.cohort, result.predictions.copy()
    withheld = chosen_names("layer", withheld, list(cohort.layers))
    if isinstance(result.model, RiskClassifier):
        horizon = result.models[0].horizon_
        cuts = [model.cut_ for model in result.models]
        for split, (model, (_, test)) in enumerate(zip(result.models, result.splits, strict=True)):
            probability = model.probability(cohort, withheld).iloc[test]
            fold = tested["split"] == split
            tested.loc[fold, "probability"] = tested.loc[fold, "patient"].map(probability)
    elif withheld:
        raise InputError(f"Layers can be withheld only from a RiskClassifier, and this is {result.name}.")
    elif (horizon := result.horizon) is None:
        raise InputError("Risk classes need a horizon: give `cross_validate` one, such as horizon=60.")
    else:
        time, event = cohort.outcome()
        cuts = [1 - float(survival_at(time[train], event[train], horizon)) for train, _ in result.splits]

    tested["cut"] = np.array(cuts)[tested["split"]]
    tested["risk"] = tested["probability"]
    tested["high_risk"] = tested["probability"] > tested["cut"]
    labels = class_labels(cohort, horizon)
    tested["label"], tested["weight"] = (tested["patient"].map(labels[name]) for name in ("label", "weight"))
    changed = {"scores": _scores(result.scores, tested), "predictions": tested, "horizon": horizon}
    return RiskClasses(**vars(result) | changed)


def _scores(splits: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Score each fold. One without a labelled patient gets NaN."""
    rows = {split: _fold_scores(fold) for split, fold in predictions.groupby("split")}
    return splits[["split", "repeat", "fold"]].join(pd.DataFrame.from_dict(rows, "index"), on="split")


def _fold_scores(fold: pd.DataFrame) -> dict[str, float]:
    label, called, p, weight = (
        fold[name].to_numpy() for name in ("label", "high_risk", "probability", "weight")
    )
    scores = class_measures(label, called, p, weight)
    for name, values in {"brier": (p - label) ** 2, "predicted": p, "observed": label}.items():
        scores[name] = np.average(values, weights=weight) if weight.any() else np.nan
    scores["concordance"] = (
        concordance_index(fold["time"], fold["event"], p) if fold["event"].any() else np.nan
    )
    return scores

"""The result of cross-validating a model of patients, and how its folds are scored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from markupsafe import escape

from salmonlib.core.cache_keys import cache_key
from salmonlib.core.errors import InputError
from salmonlib.core.matching import ROW_NUMBER, selected
from salmonlib.data.cohort import Cohort
from salmonlib.features.prior import Prior
from salmonlib.stats import measures
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.curves import kaplan_meier
from salmonlib.stats.measures import auc_at, integrated_brier, uno_concordance
from salmonlib.stats.splits import Split

#: Each takes a test fold's times, events, risks, survival (patients, months) and those months.
MEASURES: dict[str, Callable[..., float]] = {
    "concordance": lambda time, event, risk, survival, months: concordance_index(time, event, risk),
    "uno": lambda time, event, risk, survival, months: uno_concordance(time, event, risk, months[-1]),
    "auc": lambda time, event, risk, survival, months: auc_at(time, event, risk, months[-1]),
    "brier": lambda time, event, risk, survival, months: integrated_brier(time, event, survival, months),
}
_BRIER_POINTS = 12
LOW_RISK, HIGH_RISK = "Low risk", "High risk"


@dataclass(repr=False)
class CrossValidation:
    """What `cross_validate` found for a cohort. `compare`, `importance` and the plots take it as it is.

    Attributes
    ----------
    scores : DataFrame
        One row per split: ``split``, ``repeat``, ``fold`` (all counted from 0), ``patients``, ``events``, and
        the measures. A test fold with no comparable pair has no concordance.
    predictions : DataFrame
        One row per test patient and split: ``patient``, ``split``, ``repeat``, ``fold``,
        ``time``, ``event``, ``risk``, ``high_risk`` (above the training median) and, given a horizon,
        ``probability`` of the event by then.
    models : list
        The model fitted on each split's training patients.
    splits : list of (train, test) positions
        Give them as ``cv`` to judge another model on the same folds.
    horizon : float or None
        The month at which the probabilities, and all measures but the concordance, were taken.
    cohort : Cohort
        The patients.
    model : model
        The model that was judged, unfitted.
    name : str
        What figures and sentences call it.

    Examples
    --------
    >>> result = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> len(result.scores), len(result.held_out)
    (5, 767)
    """

    scores: pd.DataFrame
    predictions: pd.DataFrame
    models: list[Any]
    splits: list[Split]
    horizon: float | None = None
    cohort: Any = None
    model: Any = None
    name: str = "model"

    @property
    def test_share(self) -> float:
        """The mean share of a split's patients that is held out."""
        return float(np.mean([len(test) / (len(train) + len(test)) for train, test in self.splits]))

    @property
    def held_out(self) -> pd.DataFrame:
        """The first repeat's `predictions`: one row for each patient, indexed by patient."""
        return self.predictions.query("repeat == 0").set_index("patient")

    @property
    def prior(self) -> Prior | None:
        """The pan-cancer prior of the folds' models, which says why if it was off. None if they take none."""
        return getattr(self.models[0], "prior_", None) if self.models else None

    def named(self, name: str) -> Self:
        """Give the result another name.

        Parameters
        ----------
        name : str
            What figures and tables call it.

        Returns
        -------
        CrossValidation
        """
        return replace(self, name=name)

    def among(self, patients: Iterable[Any]) -> Self:
        """Score the same folds among some of the patients, without fitting again.

        Parameters
        ----------
        patients : list of ids, or boolean Series

        Returns
        -------
        CrossValidation
            Unless these are all the patients, it has no measure that needs survival curves.
        """
        kept = self._predictions_of(patients)
        if len(kept) == len(self.predictions):
            return self
        return replace(self, scores=self._rescored(kept), predictions=kept)

    def _predictions_of(self, patients: Iterable[Any]) -> pd.DataFrame:
        return self.predictions[self.predictions["patient"].isin(selected(self.cohort.patients, patients))]

    def _rescored(self, predictions: pd.DataFrame) -> pd.DataFrame:
        rows = []
        for split in self.scores["split"]:
            fold = predictions[predictions["split"] == split]
            score = np.nan
            if fold["event"].any():
                score = concordance_index(fold["time"], fold["event"], fold["risk"])
            rows.append({"patients": len(fold), "events": fold["event"].sum(), "concordance": score})
        return self.scores[["split", "repeat", "fold"]].join(pd.DataFrame(rows))

    def risk_groups(self) -> pd.DataFrame:
        """Follow the held-out patients whose risk is below, and above, their training fold's cut.

        Returns
        -------
        DataFrame
            The table of `kaplan_meier`, for the groups ``Low risk`` and ``High risk``.
        """
        patients = self.held_out
        groups = pd.Categorical.from_codes(patients["high_risk"].astype(int), [LOW_RISK, HIGH_RISK])
        return kaplan_meier(patients["time"], patients["event"], groups)

    def calibration(self) -> pd.DataFrame:
        """Set predicted against observed risk at the horizon, in two to five groups of held-out patients.

        Returns
        -------
        DataFrame
            A row for each group: ``patients``, ``predicted``, and ``observed`` with its 95% interval from ``low``
            to ``high``.
        """
        if self.horizon is None:
            raise InputError(
                "Calibration is judged at a horizon: give `cross_validate` one, such as horizon=60."
            )
        patients = self.held_out
        groups = min(5, max(2, int(patients["event"].sum()) // 15))
        return measures.calibration(
            patients["time"], patients["event"], patients["probability"], self.horizon, groups
        )

    def summary(self) -> pd.DataFrame:
        """Summarise the scores over the splits.

        Returns
        -------
        DataFrame
            A row for each measure: ``mean``, ``std``, ``min`` and ``max``.
        """
        scores = self.scores.drop(columns=["split", "repeat", "fold", "patients", "events"], errors="ignore")
        return scores.agg(["mean", "std", "min", "max"]).T.rename_axis("measure")

    def fingerprint(self) -> str:
        """Hash everything that an analysis of the result can depend on."""
        return cache_key([self.model, self.cohort, self.splits, self.predictions.to_csv()])

    def _heading(self) -> str:
        heading = f"{self.name}, cross-validated over {len(self.splits)} splits"
        return f"{heading}. {self.prior!r}" if self.prior is not None and self.prior.unavailable else heading

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self.summary().round(3)}"

    def _repr_html_(self) -> str:
        table = self.summary().reset_index().to_html(index=False, border=0, float_format="{:.3f}".format)
        return f'<p class="tex2jax_ignore mathjax_ignore">{escape(self._heading())}</p>{table}'


def score_folds(
    model: Any,
    cohort: Cohort,
    splits: list[Split],
    folds: Sequence[tuple[Any, np.ndarray]],
    names: Sequence[str],
    horizon: float | None,
) -> CrossValidation:
    """Score each fold, which is a fitted model with the inputs of its test patients, by the named measures."""
    time, event = cohort.outcome()
    months = np.zeros(0) if horizon is None else np.linspace(0, horizon, _BRIER_POINTS + 1)
    scores, predictions = [], []
    for numbers, (fitted, x), (_, test) in zip(_numbering(splits, len(cohort)), folds, splits, strict=True):
        risk, survival = fitted.risk(x), None
        predicted = {"time": time[test], "event": event[test], "risk": risk, "high_risk": risk > fitted.cut_}
        if horizon is not None:
            survival = fitted.survival(x, months)
            predicted["probability"] = 1 - survival[:, -1]
        predictions.append({name: np.full(len(test), each) for name, each in numbers.items()} | predicted)
        found = {name: MEASURES[name](time[test], event[test], risk, survival, months) for name in names}
        scores.append(numbers | {"patients": len(test), "events": event[test].sum()} | found)
    columns = {name: np.concatenate([fold[name] for fold in predictions]) for name in predictions[0]}
    patients = cohort.patients[np.concatenate([test for _, test in splits])]
    tested = pd.DataFrame({"patient": patients} | columns).rename_axis(ROW_NUMBER)
    models = [fitted for fitted, _ in folds]
    return CrossValidation(pd.DataFrame(scores), tested, models, splits, horizon, cohort, model, model.name)


def _numbering(splits: Sequence[Split], patients: int) -> list[dict[str, Any]]:
    """Number the splits. A new repeat starts when a patient is tested again."""
    rows, seen, repeat, first = [], np.zeros(patients, bool), 0, 0
    for number, (_, test) in enumerate(splits):
        if seen[test].any():
            seen[:], repeat, first = False, repeat + 1, number
        seen[test] = True
        rows.append({"split": number, "repeat": repeat, "fold": number - first})
    return rows

"""Judging a frozen model on another cohort, after Royston and Altman (2013)."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy import special

from salmonlib.core.errors import InputError, some
from salmonlib.data.cohort import Cohort, Endpoint, check_cohort
from salmonlib.data.study import defaults
from salmonlib.evaluation.overlap import training_patients
from salmonlib.evaluation.scoring import model_horizon, score_patients, survival_model
from salmonlib.evaluation.within import FEWEST_EVENTS
from salmonlib.features.eligibility import commonest
from salmonlib.models.base import SurvivalModel
from salmonlib.models.case_mix import case_mix
from salmonlib.models.cox import fit_cox, partial_likelihood
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.curves import kaplan_meier, logrank_test, step, usable_horizon
from salmonlib.stats.difference import Difference, bootstrapped
from salmonlib.stats.measures import calibration
from salmonlib.stats.pooling import Z_95


@dataclass(frozen=True, repr=False)
class Validation:
    """How a frozen model, and the clinical model saved with it, did on another cohort. `plot.validation` draws it.

    Attributes
    ----------
    measures : DataFrame
        For each ``model`` (``model`` or ``clinical``) and ``measure`` (``concordance``, ``calibration slope`` or
        ``observed / expected``), the ``mean`` and its 95% interval from ``low`` to ``high``.
    difference : Difference
        The model's concordance less the clinical model's, from the same resamples of the patients.
    curves, logrank_p : DataFrame, float
        Kaplan-Meier curves of the groups at the model's frozen cut, and their log-rank test.
    calibration, horizon : DataFrame, float
        Predicted against observed risk at that month. It is empty where only ranks are judged.
    case_mix : DataFrame
        Both cohorts' summaries, told apart by ``cohort`` (``training`` or ``validation``).
    predictions, left_out : DataFrame, Series
        By patient: the scores of those who were judged, and why any other was not.
    recalibrated : model or None
        The model with this cohort's scale, baseline hazard and cut, for later patients. None for another endpoint.
    endpoint, trained_endpoint : Endpoint
        This cohort's, and the one that the model was trained on.
    standardised, overlap_checked : bool
        Whether the genes were standardised here, and whether the model could look for its training patients.

    Examples
    --------
    >>> model = sl.ClinicalCox().fit(cohort.subset(cohort.patients[:400]))
    >>> len(sl.validate(model, cohort, bootstraps=100).left_out)
    400
    """

    measures: pd.DataFrame
    difference: Difference
    curves: pd.DataFrame
    logrank_p: float
    calibration: pd.DataFrame
    case_mix: pd.DataFrame
    predictions: pd.DataFrame
    recalibrated: SurvivalModel | None
    horizon: float
    standardised: bool
    endpoint: Endpoint
    trained_endpoint: Endpoint
    left_out: pd.Series
    overlap_checked: bool

    def measure(self, name: str, model: str = "model") -> pd.Series:
        """Look up one row of `measures`.

        Parameters
        ----------
        name : {"concordance", "calibration slope", "observed / expected"}
        model : {"model", "clinical"}

        Returns
        -------
        Series
            ``mean``, ``low`` and ``high``.
        """
        return self.measures.set_index(["model", "measure"]).loc[(model, name)]

    def summary(self) -> pd.DataFrame:
        """Tabulate the measures for a reader.

        Returns
        -------
        DataFrame
            The `measures` that could be computed, for ``Frozen model`` and ``Clinical only``.
        """
        names = {"model": "Frozen model", "clinical": "Clinical only"}
        return self.measures.dropna(subset="mean").replace({"model": names})

    def __repr__(self) -> str:
        table = self.summary().round(3).to_string(index=False)
        return f"Validated on {len(self.predictions):,} patients\n{table}"

    def _repr_html_(self) -> str:
        table = self.summary().to_html(index=False, border=0, float_format="{:.3f}".format)
        return f"<p>Validated on {len(self.predictions):,} patients</p>{table}"


def validate(
    model: SurvivalModel,
    cohort: Cohort,
    horizon: float | None = None,
    standardise: bool = False,
    bootstraps: int = defaults.BOOTSTRAPS,
    seed: int = 0,
) -> Validation:
    """Score a fitted model on patients whom it has not seen. Nothing is refitted before it is scored.

    Its training patients, under any ids, and those whom it cannot score are left out and counted. On another
    endpoint than its own, only its ranking is judged. Patients of a cancer that its pan-cancer prior was
    learnt from are refused.

    Parameters
    ----------
    model : survival model
        From `fit` or `load_model`.
    cohort : Cohort
        The new patients, with at least ten events.
    horizon : float, optional
        Months at which calibration is drawn; by default 60, or as far as both follow-ups allow.
    standardise : bool
        Standardise each gene on this cohort first, for data on another scale. That erases differences in
        case mix, so observed over expected events then only shows how much recalibration is needed.
    bootstraps, seed : int
        The resamples of the patients behind the intervals of the concordances and their difference, and their seed.

    Returns
    -------
    Validation
        Concordance, calibration slope and observed over expected events (Royston and Altman 2013), beside those
        of the clinical-only model that was frozen with it.

    Examples
    --------
    >>> training, new = cohort.subset(cohort.patients[:400]), cohort.subset(cohort.patients[400:])
    >>> model = sl.RidgeCox(layers=["mirna"], inner_folds=2).fit(training)
    >>> found = sl.validate(model, new, bootstraps=100)
    >>> bool(found.measure("concordance")["low"] > 0.5), found.difference.verdict
    (True, 'inconclusive')
    """
    survival_model(model, "Validation")
    check_cohort(cohort)
    _require_events(cohort)
    if not hasattr(model, "clinical_"):
        raise InputError("Validation takes a model from `fit`, which keeps the clinical model beside it.")
    _refuse_cancers_in_prior(model, cohort)
    in_training, overlap_checked = training_patients(model, cohort)
    cohort = cohort.subset(cohort.patients.difference(in_training.index, sort=False))
    _require_events(cohort, in_training)
    scored = model.standardised_on(cohort) if standardise else model
    same_endpoint = model.predicts(cohort.endpoint)
    calibrated = same_endpoint and not scored.standardised_
    months = usable_horizon(*cohort.outcome(), horizon)
    months = model_horizon(model, months) if horizon else min(months, model_horizon(model))
    table = score_patients(scored, cohort, months if calibrated else None)
    judged = table["clinical_risk"].notna()
    unscored = table["reason"][~judged].replace("", "The clinical-only model cannot score this patient.")
    left_out = pd.concat([in_training, unscored])
    cohort, table = cohort.subset(judged), table[judged].drop(columns="reason")
    _require_events(cohort, left_out)
    if not same_endpoint:
        table = table.drop(columns=["probability", "horizon", "clinical_probability"], errors="ignore")

    time, event = cohort.outcome()
    risks = table[["risk", "clinical_risk"]].to_numpy().T
    concordances, difference = _bootstrap(time, event, risks, bootstraps, seed)
    rows = []
    for name, frozen, risk, concordance in zip(
        ("model", "clinical"), (model, model.clinical_), risks, concordances, strict=True
    ):
        rows.append((name, "concordance", *concordance))
        if same_endpoint:
            rows.append((name, "calibration slope", *calibration_slope(time, event, risk)))
            rows.append((name, "observed / expected", *_observed_over_expected(frozen, time, event, risk)))
    groups = pd.Categorical.from_codes((risks[0] > model.cut_).astype(int), ["low risk", "high risk"])
    mixes = {"training": model.case_mix_, "validation": case_mix(cohort)}
    return Validation(
        measures=pd.DataFrame(rows, columns=["model", "measure", "mean", "low", "high"]),
        difference=difference,
        curves=kaplan_meier(time, event, groups),
        logrank_p=logrank_test(time, event, groups)[1],
        calibration=calibration(time, event, table["probability"], months) if calibrated else pd.DataFrame(),
        case_mix=pd.concat(mixes, names=["cohort"]).reset_index("cohort").reset_index(drop=True),
        predictions=table,
        recalibrated=scored.recalibrated_on(cohort) if same_endpoint else None,
        horizon=months,
        standardised=scored.standardised_,
        endpoint=cohort.endpoint,
        trained_endpoint=Endpoint(**model.endpoint_),
        left_out=left_out,
        overlap_checked=overlap_checked,
    )


def _refuse_cancers_in_prior(model: SurvivalModel, cohort: Cohort) -> None:
    prior = model.design_.prior
    if prior and (seen := sorted(set(prior.cancers) & set(cohort.cancers()))):
        raise InputError(
            f"The model's pan-cancer prior was learnt from TCGA's patients with {some(seen)}, so it may have seen "
            f"these patients' outcomes. Train it with `Salmon(prior_without={seen})`, or with `prior: false`."
        )


def _require_events(cohort: Cohort, left_out: pd.Series | None = None) -> None:
    events = cohort.outcome()[1].sum()
    if events >= FEWEST_EVENTS:
        return
    if left_out is None or left_out.empty:
        raise InputError(
            f"Validation needs at least {FEWEST_EVENTS} {cohort.endpoint.events}, and these {len(cohort):,} "
            f"patients have {events}. Use `salmonlib predict` to score them without judging the model."
        )
    raise InputError(
        f"{len(left_out):,} of the {len(left_out) + len(cohort):,} patients are left out. {commonest(left_out)} "
        f"Validation needs at least {FEWEST_EVENTS} {cohort.endpoint.events} among new patients, and the rest have "
        f"{events}. Give it another cohort; `cross_validate` judges a method on its own training patients."
    )


def calibration_slope(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> tuple[float, float, float]:
    """Return the Cox coefficient of a risk score, with its Wald interval. Below 1, the scores spread too far.

    It is NaN for a score that does not vary.
    """
    if np.ptp(risk) == 0:
        return np.nan, np.nan, np.nan
    slope, nudge = float(fit_cox(risk[:, None], time, event)[0]), 0.01 / risk.std()
    below, top, above = partial_likelihood(np.outer([slope - nudge, slope, slope + nudge], risk), time, event)
    margin = Z_95 * nudge / np.sqrt(max(2 * top - below - above, 1e-12))
    return slope, slope - margin, slope + margin


def _observed_over_expected(
    model: SurvivalModel, time: np.ndarray, event: np.ndarray, risk: np.ndarray
) -> tuple[float, float, float]:
    """Divide the events by the hazard that the model accumulates over each patient's follow-up.

    Both stop where the model's own follow-up did. The interval is the exact one for a Poisson count.
    """
    if model.standardised_:
        return np.nan, np.nan, np.nan
    expected = step(model.baseline_[0], model.baseline_[1], time, 0) @ np.exp(risk - model.cut_) or np.nan
    observed = int((event & (time <= model.follow_up_)).sum())
    low = special.gammaincinv(observed, 0.025) if observed else 0.0
    return observed / expected, low / expected, special.gammaincinv(observed + 1, 0.975) / expected


def _bootstrap(
    time: np.ndarray, event: np.ndarray, risks: np.ndarray, resamples: int, seed: int
) -> tuple[list[tuple[float, ...]], Difference]:
    """Return each model's concordance and percentile interval, and those of the first less the second."""
    rng = np.random.default_rng(seed)
    samples = chain(
        [np.arange(len(time))], (rng.integers(len(time), size=len(time)) for _ in range(resamples))
    )
    scores = np.array([concordance_index(time[rows], event[rows], risks[:, rows]) for rows in samples]).T
    if np.isnan(scores[0, 0]):
        raise InputError("No two patients can be compared: nobody was followed beyond another's event.")
    return [bootstrapped(each)[:3] for each in scores], bootstrapped(scores[0] - scores[1])

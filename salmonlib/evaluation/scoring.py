"""Scoring new patients with a fitted model. This module imports little, so that one patient is quick."""

from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.models.base import SurvivalModel, above
from salmonlib.stats.curves import DEFAULT_HORIZON


def survival_model(model: Any, purpose: str) -> SurvivalModel:
    """Return the model, or refuse one of another kind for this purpose."""
    if isinstance(model, type):
        raise InputError(f"{purpose} takes a fitted model, and {model.__name__} is a class: fit one first.")
    if not isinstance(model, SurvivalModel):
        raise InputError(
            f"{purpose} takes a survival model such as Salmon, and this is a {type(model).__name__}."
        )
    return model


def model_horizon(model: SurvivalModel, wanted: float | None = None) -> float:
    """Return the months at which to give a risk: five years, unless the model's follow-up is shorter."""
    if wanted is None:
        return min(DEFAULT_HORIZON, model.follow_up_ // 12 * 12 or model.follow_up_)
    if not 0 < wanted <= model.follow_up_:
        raise InputError(
            f"A horizon of {wanted:g} months is outside the model's follow-up. It must be above 0, and the "
            f"longest usable horizon is {np.floor(model.follow_up_ * 10) / 10:g} months."
        )
    return float(wanted)


def score_patients(model: Any, cohort: Cohort, horizon: float | None = None) -> pd.DataFrame:
    """Give all that a fitted model says of each patient, as ``salmonlib predict`` does.

    Parameters
    ----------
    model : fitted survival model or RiskClassifier
    cohort : Cohort
        The patients. They need no outcomes.
    horizon : float, optional
        The month by which the probability is counted; by default 60, if the model's follow-up allows.

    Returns
    -------
    DataFrame
        By patient: ``risk`` (higher means an earlier event), ``high_risk`` (above the training median), the
        ``probability`` of the event within ``horizon`` months, the clinical-only model's ``clinical_risk`` and
        ``clinical_probability``, and the layers that the patient ``lacks``. One who cannot be scored has only a
        ``reason``. A standardised model gives no group and no probability until it is recalibrated.

    Examples
    --------
    >>> sl.score_patients(sl.ClinicalCox().fit(cohort), cohort).columns[:4].tolist()
    ['risk', 'high_risk', 'probability', 'horizon']
    """
    if not isinstance(model, SurvivalModel):
        return _classified(model, cohort, horizon)
    found = model.eligible(cohort)
    scored = found.passing()
    if model.standardised_ and horizon is not None:
        raise InputError(
            "A standardised model gives no probability until it is recalibrated: leave out the horizon."
        )
    months = None if model.standardised_ else model_horizon(model, horizon)
    table = _risks(model, scored, months).reindex(cohort.patients)
    if months:
        table.insert(1, "high_risk", above(table["risk"], model.cut_))
        table["horizon"] = pd.Series(months, scored.patients)
    if clinical := getattr(model, "clinical_", None):
        # It may read covariates that the model does not, so it checks the patients itself.
        baseline = clinical.eligible(cohort.subset(scored.patients))
        fitting = baseline.cohort.subset(baseline.reasons == "")
        table = table.join(_risks(clinical, fitting, months).add_prefix("clinical_"))
    absent = ~found.cohort.coverage()[list(model.design_.layers)]
    table["lacks"] = [";".join(absent.columns[row]) for row in absent.to_numpy(bool)]
    return table.assign(reason=found.reasons)


def _risks(model: SurvivalModel, scored: Cohort, months: float | None) -> pd.DataFrame:
    x = model.design_.matrix(scored) if len(scored) else np.zeros((0, len(model.design_.centre)))
    table = pd.DataFrame({"risk": model.risk(x)}, scored.patients)
    if months:
        table["probability"] = 1 - model.survival(x, np.array([months]))[:, 0]
    return table


def _classified(model: Any, cohort: Cohort, horizon: float | None) -> pd.DataFrame:
    from salmonlib.models.risk.classifier import RiskClassifier

    if not isinstance(model, RiskClassifier):
        raise InputError(
            f"A {type(model).__name__} does not score survival. Give a Salmon or a RiskClassifier."
        )
    if horizon not in (None, model.horizon_):
        raise InputError(f"This classifier was trained for {model.horizon_:g} months: leave out the horizon.")
    found = model.eligible(cohort)
    probability = model.probability(found.passing())
    table = pd.DataFrame({"risk": probability, "probability": probability, "horizon": model.horizon_})
    return table.reindex(cohort.patients).assign(reason=found.reasons)

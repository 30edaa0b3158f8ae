"""A fitted model at work: on one patient, and on another cohort."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.external import Validation
from salmonlib.models.base import SurvivalModel
from salmonlib.plots.scores import intervals, labelled_rows
from salmonlib.plots.survival import calibration, curve_label, kaplan_meier
from salmonlib.plots.theme import BLUE, RED, new_axes

__all__ = ["contributions", "predicted_survival", "validation"]


def predicted_survival(model: SurvivalModel, patient: Cohort, until: float = 120) -> Axes:
    """Draw one patient's curve by a model and by its clinical-only model, beside the median patient's.

    Parameters
    ----------
    model : fitted survival model
    patient : Cohort
        Of one patient.
    until : float
        The last month. The curves stop where the training follow-up did.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.predicted_survival(sl.ClinicalCox().fit(cohort), cohort.subset(cohort.patients[:1]))
    """
    if len(patient) != 1:
        raise InputError(f"This draws one patient, and was given {len(patient):,}. Choose one with `subset`.")
    months, axes = np.linspace(0, until, 200), new_axes()
    own, clinical = (each.predict_survival(patient, months).iloc[0] for each in (model, model.clinical_))
    median = own ** np.exp(model.cut_ - model.predict(patient).item())
    axes.step(months, own, "-", where="post", label=f"This patient: {model.name}")
    axes.step(months, clinical, "--", where="post", label="This patient: clinical only")
    axes.step(months, median, ":", where="post", label="The median patient")
    axes.set(xlabel="Time (months)", ylabel=curve_label(patient.endpoint), xlim=(0, None), ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left")
    return axes


def contributions(effects: pd.Series) -> Axes:
    """Draw what each input adds to one patient's score: red where it raises the hazard, and blue where not.

    Parameters
    ----------
    effects : Series
        Log hazard ratios by input, such as part of a row of a model's ``contributions``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.contributions(sl.ClinicalCox().fit(cohort).contributions(cohort).iloc[0])
    """
    names = [": ".join(dict.fromkeys(name)) if isinstance(name, tuple) else name for name in effects.index]
    axes = labelled_rows([*names], "Effect (log hazard ratio)", 0)
    axes.barh(range(len(effects)), effects, 0.65, color=np.where(effects > 0, RED, BLUE))
    return axes


def validation(result: Validation, kind: str = "concordance") -> Axes:
    """Draw how a frozen model did on another cohort.

    Parameters
    ----------
    result : Validation
        From `validate`.
    kind : {"concordance", "survival", "calibration"}
        Both models' concordances, the Kaplan-Meier curves of the groups at the frozen cut, or observed against
        predicted risk.

    Returns
    -------
    Axes

    Examples
    --------
    >>> model = sl.ClinicalCox().fit(cohort.subset(cohort.patients[:400]))
    >>> axes = sl.plot.validation(sl.validate(model, cohort, bootstraps=100), "survival")
    """
    if kind not in (kinds := ("concordance", "survival", "calibration")):
        raise InputError(f"`kind` cannot be {kind!r}. {suggest(kind, kinds)}")
    if kind == "concordance":
        table = result.summary().query("measure == 'concordance'")
        return intervals(table, "model", "Concordance in the second cohort", 0.5)
    if kind == "survival":
        return kaplan_meier(result.curves, result.endpoint)
    if result.calibration.empty:
        raise InputError("This validation judged only ranks, so it has no calibration. Draw another `kind`.")
    return calibration(result.calibration, outcome=f"risk by {result.horizon:g} months")

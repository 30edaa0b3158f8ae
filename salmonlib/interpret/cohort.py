"""A cohort as a clinical paper reports it: Table 1, and the flow of patients."""

from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Cohort, Endpoint, check_cohort
from salmonlib.models.case_mix import case_mix


def table_one(cohort: Cohort) -> pd.DataFrame:
    """Describe the patients, their outcomes, covariates and burdens, as a clinical paper's first table does.

    Parameters
    ----------
    cohort : Cohort
        The patients.

    Returns
    -------
    DataFrame
        Text: each ``Characteristic``, its ``Value`` and the number of patients in whom it is ``Missing``. A
        number has its median and range, and a category its count and its share of the known values.

    Examples
    --------
    >>> sl.table_one(cohort)["Value"][:2].tolist()
    ['767', '101 (13.2%)']
    """
    check_cohort(cohort)
    mix, rows = case_mix(cohort), []
    for row, repeated in zip(mix.itertuples(), mix["characteristic"].duplicated(), strict=True):
        missing = f"{len(cohort) - row.known:,.0f}" if row.known < len(cohort) and not repeated else ""
        rows.append((row_name(row, cohort.endpoint), row_value(row), missing))
    return pd.DataFrame(rows, columns=["Characteristic", "Value", "Missing"])


def patient_flow(cohort: Cohort, complete: int | None = None) -> pd.DataFrame:
    """Count the patients from the files to the analysis, and those who were lost on the way.

    Parameters
    ----------
    cohort : Cohort
        The patients, as `load_cohort` read them.
    complete : int, optional
        How many of them entered an adjusted Cox model, which needs every covariate. It adds that step.

    Returns
    -------
    DataFrame
        Each ``step`` with its number of ``patients``. Where ``lost`` is True the step is a reason for leaving
        patients out, and each patient counts under their first reason. A study with a `where` begins with the
        patients who meet each condition: the others are outside its scope, and not lost.

    Examples
    --------
    >>> sl.patient_flow(cohort, complete=700)["patients"].tolist()[-3:]
    [767, 67, 700]
    """
    check_cohort(cohort)
    dropped = cohort.origin.dropped
    absent = dropped[(dropped["what"] == "patient") & ~dropped["id"].isin(cohort.patients)]
    reasons = absent.drop_duplicates("id")["reason"].value_counts()
    rows = [(step, number, False) for step, number in cohort.origin.scope]
    rows = rows or [("In the files", len(cohort) + reasons.sum(), False)]
    rows += [(reason, number, True) for reason, number in reasons.items()]
    rows.append(("Cross-validated", len(cohort), False))
    if complete is not None:
        if complete < len(cohort):
            rows.append(("a covariate is missing", len(cohort) - complete, True))
        rows.append(("In the adjusted Cox model", complete, False))
    return pd.DataFrame(rows, columns=["step", "patients", "lost"])


def row_name(row: Any, endpoint: Endpoint) -> str:
    """Name a row of `case_mix`."""
    if row.level:
        return f"{row.characteristic}: {row.level}"
    if row.characteristic == "Events":
        return endpoint.events[:1].upper() + endpoint.events[1:]
    return row.characteristic if np.isnan(row.low) else f"{row.characteristic}, median (range)"


def row_value(row: Any) -> str:
    """Write a row of `case_mix` as a count with its share, or a median with its range."""
    if not np.isnan(row.count):
        share = "" if np.isnan(row.known) else f" ({row.count / row.known:.1%})"
        return f"{row.count:,.0f}{share}"
    if np.isnan(row.median):
        return "unknown"
    extent = "" if np.isnan(row.low) else f" ({_number(row.low)} to {_number(row.high)})"
    return _number(row.median) + extent


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

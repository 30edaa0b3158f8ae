"""Hazard ratios for a manuscript, and the check of the assumption behind them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError
from lifelines.statistics import proportional_hazard_test

from salmonlib.models.case_mix import OTHER, is_continuous, level_name

#: A category with fewer events than this is pooled with the other rare ones.
_FEWEST_EVENTS = 3
#: A larger standard error, per standard deviation of the term, marks a ratio that runs off to infinity.
_WILD = 10.0
_Z = 1.959963984540054
_RESULTS = ["ratio", "low", "high", "p"]


@dataclass(frozen=True)
class CoxFit:
    """One Cox model, fitted by lifelines to the patients who have every variable."""

    #: ``variable``, ``term``, ``ratio``, ``low``, ``high``, ``p``, ``patients`` and ``events``. The
    #: ratio is NaN where the data cannot estimate it.
    ratios: pd.DataFrame
    #: ``variable``, ``term``, ``chi_squared`` and ``p`` of the test for a trend over time.
    proportionality: pd.DataFrame
    #: ``term``, ``time`` and ``effect``: at each event, the log hazard ratio plus its scaled residual.
    residuals: pd.DataFrame


def log_hazard(predictions: pd.DataFrame) -> pd.Series:
    """Return each patient's out-of-fold log cumulative hazard at the horizon, averaged over repeats.

    Each fold's risk scores have their own arbitrary zero. Adding that fold's baseline, which comes from
    its training patients alone, puts all folds on one scale.
    """
    probability = predictions["probability"].clip(1e-12, 1 - 1e-12)
    return np.log(-np.log1p(-probability)).groupby(predictions["patient"], sort=False).mean()


def univariable(variables: pd.DataFrame, time: pd.Series, event: pd.Series) -> pd.DataFrame:
    """Return the ``ratios`` of a Cox model for each variable by itself."""
    fits = [cox_fit(variables[[name]], time, event, check=False) for name in variables]
    return pd.concat([fit.ratios for fit in fits], ignore_index=True)


def cox_fit(
    variables: pd.DataFrame,
    time: pd.Series,
    event: pd.Series,
    strata: Sequence[pd.Series] = (),
    check: bool = True,
) -> CoxFit:
    """Fit all the variables together, with Efron's rule for ties, and test proportional hazards.

    A number's ratio is per power of ten near its standard deviation, an ordered category's per step, and
    any other category's against the commonest. The test is Grambsch and Therneau's (1994), against
    Kaplan-Meier time. Each combination of ``strata`` has its own baseline hazard.
    """
    terms, owners = _terms(variables, event)
    stratum = pd.DataFrame(dict(enumerate(strata)), variables.index)
    kept = variables.notna().all(axis=1) & stratum.notna().all(axis=1)
    ratios = pd.DataFrame({"variable": owners, "term": terms.columns})
    ratios = ratios.assign(**dict.fromkeys(_RESULTS, np.nan), patients=kept.sum(), events=event[kept].sum())
    # A category without an event has a ratio of zero, and in that limit its patients leave every risk set.
    for name, term in terms.items():
        if term[kept].nunique() == 2 and term[kept & event].nunique() == 1:
            kept &= terms[name] == term[kept & event].iloc[0]
    codes = stratum[kept].groupby(list(stratum), observed=True).ngroup() if len(strata) else kept[kept] * 0
    used = _independent(terms[kept], codes)
    frame = terms[kept].iloc[:, used].set_axis([f"x{k}" for k in used], axis=1)
    frame = frame.assign(time=time, event=event, stratum=codes).reset_index(drop=True)
    tests = ratios[["variable", "term"]].assign(chi_squared=np.nan, p=np.nan)
    residuals = pd.DataFrame(columns=["term", "time", "effect"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # What lifelines warns of shows here as a missing ratio.
        if fitter := _fitted(frame, len(used)):
            beta, error = fitter.params_.to_numpy(), fitter.standard_errors_.to_numpy()
            results = np.c_[np.exp(beta[:, None] + np.outer(error, [0, -_Z, _Z])), fitter.summary["p"]]
            steady = error * frame.iloc[:, : len(used)].std().to_numpy() < _WILD
            ratios.loc[used, _RESULTS] = np.where(steady[:, None], results, np.nan)
            if check:
                scaled = fitter.compute_residuals(frame, "scaled_schoenfeld")
                # The default, ranks, restarts in each stratum. Kaplan-Meier time does not.
                test = proportional_hazard_test(fitter, frame, "km", scaled)
                tests.loc[used, ["chi_squared", "p"]] = np.c_[test.test_statistic, test.p_value]
                effects = (
                    (scaled + beta)
                    .set_axis(terms.columns[used], axis=1)
                    .set_index(frame["time"][scaled.index])
                )
                residuals = effects.melt(
                    var_name="term", value_name="effect", ignore_index=False
                ).reset_index()
    return CoxFit(ratios, tests[ratios["ratio"].notna() & tests["p"].notna()], residuals)


def _fitted(frame: pd.DataFrame, terms: int) -> CoxPHFitter | None:
    if not 0 < terms < frame["event"].sum():
        return None
    try:
        return CoxPHFitter().fit(frame, "time", "event", strata="stratum")
    except ConvergenceError:
        return None


def _independent(terms: pd.DataFrame, strata: pd.Series) -> list[int]:
    """Return the positions of the terms that the strata and the earlier terms do not determine."""
    values = (terms - terms.groupby(strata).transform("mean")).to_numpy()
    used: list[int] = []
    for k in range(values.shape[1]):
        if len(values) and np.linalg.matrix_rank(values[:, [*used, k]], tol=1e-6) > len(used):
            used.append(k)
    return used


def _terms(variables: pd.DataFrame, event: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Return a column of numbers per term, named for a reader, and each term's variable."""
    parts = {name: _encoded(str(name), column, event) for name, column in variables.items()}
    terms = {term: values for part in parts.values() for term, values in part.items()}
    return pd.DataFrame(terms, variables.index, dtype=float), [name for name in parts for _ in parts[name]]


def _encoded(name: str, column: pd.Series, event: pd.Series) -> dict[str, pd.Series]:
    if column.nunique() < 2:
        return {name: pd.Series(0.0, column.index)}
    if is_continuous(column):
        unit = 10.0 ** round(np.log10(column.std()))
        return {name if unit == 1 else f"{name}, per {unit:,g}": column / unit}
    if column.nunique() > 2 and pd.api.types.is_numeric_dtype(column):
        return {f"{name}, per unit": column}
    if column.nunique() > 2 and column.dtype == "category" and column.cat.ordered:
        return {f"{name}, per step": column.cat.codes}
    levels = column.astype(object).map(level_name, na_action="ignore")
    if column.nunique() > 2:
        levels = levels.mask(event.groupby(levels).transform("sum") < _FEWEST_EVENTS, OTHER)
    if levels.nunique() < 2:
        return {name: pd.Series(0.0, column.index)}
    counts = levels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    base = counts.index[0]
    return {f"{name}: {level} vs {base}": levels == level for level in sorted(counts.index[1:])}

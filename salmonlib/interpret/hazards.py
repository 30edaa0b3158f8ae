"""Hazard ratios for a manuscript, and the check of the assumption behind them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError
from lifelines.statistics import proportional_hazard_test

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.interpret.subgroups import column_of, make_groups
from salmonlib.models.case_mix import OTHER, is_continuous, level_name
from salmonlib.stats.pooling import Z_95

#: A category with fewer events than this is pooled with the other rare ones.
_FEWEST_EVENTS = 3
#: A larger standard error, per standard deviation of the term, marks a ratio that runs off to infinity.
_WILD = 10.0


@dataclass(frozen=True, repr=False)
class CoxRegression:
    """One Cox model of the patients who have every variable, as `cox_regression` returns it.

    Attributes
    ----------
    ratios : DataFrame
        For each ``term`` of each ``variable``: the hazard ``ratio``, its 95% interval from ``low`` to ``high``,
        ``p``, and the numbers of ``patients`` and ``events``. It is NaN where the data cannot estimate it.
    proportionality : DataFrame
        For each estimated term, ``chi_squared`` and ``p`` of the test for a trend in its effect over time.
    residuals : DataFrame
        For each ``term`` and event ``time``, the ``effect``: the log hazard ratio plus its scaled residual.
    strata : list of str
        The columns that it is stratified by.

    Examples
    --------
    >>> sl.cox_regression(cohort.clinical, cohort).proportionality.query("p < 0.01")["variable"].tolist()
    ['stage']
    """

    ratios: pd.DataFrame
    proportionality: pd.DataFrame
    residuals: pd.DataFrame
    strata: list[str]

    def _shown(self) -> pd.DataFrame:
        table = self.ratios.drop(columns="variable").round(3)
        return table.assign(p=self.ratios["p"].map("{:.2g}".format, na_action="ignore"))

    def __repr__(self) -> str:
        return self._shown().to_string(index=False, na_rep="")

    def _repr_html_(self) -> str:
        return self._shown().to_html(
            index=False, border=0, na_rep="", classes="tex2jax_ignore mathjax_ignore"
        )


def cox_regression(variables: pd.DataFrame, cohort: Cohort, strata: Sequence[str] = ()) -> CoxRegression:
    """Fit some variables together, with Efron's rule for ties, and test proportional hazards.

    A number's ratio is per power of ten near its standard deviation, an ordered category's per step, and
    any other category's against the commonest. The test is Grambsch and Therneau's (1994), against
    Kaplan-Meier time.

    Parameters
    ----------
    variables : DataFrame of shape (patients, variables)
        Numbers or categories, indexed by patient. A patient who lacks any of them is left out.
    cohort : Cohort
        The patients and their outcomes.
    strata : list of str
        Covariates, burdens or annotations of the cohort. Each combination of their levels, or of a number's
        thirds, has its own baseline hazard. A variable that is among them gets no ratio.

    Returns
    -------
    CoxRegression
        A ratio above 1 means an earlier event.

    Examples
    --------
    >>> sl.cox_regression(cohort.clinical, cohort, strata=["stage"]).ratios["term"].tolist()
    ['age, per 10', 'n_stage, per step']
    """
    check_cohort(cohort)
    variables, stratum = pd.DataFrame(variables), pd.DataFrame(index=cohort.patients)
    if variables.index.has_duplicates or not variables.index.isin(cohort.patients).any():
        raise InputError("`variables` needs one row for each patient, under the cohort's ids.")
    for name in [strata] if isinstance(strata, str) else strata:
        column = column_of(cohort, name, "strata")
        in_thirds = is_continuous(column) and column.name != "batch"
        stratum[column.name] = make_groups(column) if in_thirds else column
    variables = variables.reindex(cohort.patients).drop(columns=list(stratum), errors="ignore")
    time, event = (pd.Series(each, cohort.patients) for each in cohort.outcome())
    return _cox_fit(variables, time, event, stratum)


def _cox_fit(
    variables: pd.DataFrame, time: pd.Series, event: pd.Series, strata: pd.DataFrame
) -> CoxRegression:
    terms, owners = _terms(variables, event)
    names = pd.DataFrame({"variable": owners, "term": terms.columns})
    kept = variables.notna().all(axis=1) & strata.notna().all(axis=1)
    ratios = names.assign(ratio=np.nan, low=np.nan, high=np.nan, p=np.nan)
    ratios = ratios.assign(patients=kept.sum(), events=event[kept].sum())
    tests, residuals = (
        names.assign(chi_squared=np.nan, p=np.nan),
        pd.DataFrame(columns=["time", "term", "effect"]),
    )

    # A category without an event has a ratio of zero, and in that limit its patients leave every risk set.
    for name, term in terms.items():
        if term[kept].nunique() == 2 and term[kept & event].nunique() == 1:
            kept &= terms[name] == term[kept & event].iloc[0]
    codes = strata[kept].groupby(list(strata), observed=True).ngroup() if strata.size else kept[kept] * 0
    used = _independent(terms[kept], codes)
    x = terms[kept].iloc[:, used].set_axis([f"x{k}" for k in used], axis=1)
    frame = x.assign(time=time, event=event, stratum=codes).reset_index(drop=True)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # What lifelines warns of shows here as a missing ratio.
        if fitter := _fitted(frame, len(used)):
            beta, error = fitter.params_.to_numpy(), fitter.standard_errors_.to_numpy()
            results = np.c_[np.exp(beta[:, None] + np.outer(error, [0, -Z_95, Z_95])), fitter.summary["p"]]
            steady = error * x.std().to_numpy() < _WILD
            ratios.loc[used, ["ratio", "low", "high", "p"]] = np.where(steady[:, None], results, np.nan)
            scaled = fitter.compute_residuals(frame, "scaled_schoenfeld")
            # The default, ranks, restarts in each stratum. Kaplan-Meier time does not.
            test = proportional_hazard_test(fitter, frame, "km", scaled)
            tests.loc[used, ["chi_squared", "p"]] = np.c_[test.test_statistic, test.p_value]
            effects = (scaled + beta).set_axis(terms.columns[used], axis=1)
            effects.index = pd.Index(frame["time"][scaled.index])
            residuals = effects.melt(var_name="term", value_name="effect", ignore_index=False).reset_index()
    return CoxRegression(ratios, tests[ratios["ratio"].notna() & tests["p"].notna()], residuals, list(strata))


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

"""Comparing models that were judged on the same folds."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.study import defaults
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.evaluation.result import MEASURES, CrossValidation
from salmonlib.stats.difference import Difference, corrected_test, holm_verdicts


def compare(
    result: Any,
    baseline: Any,
    measure: str | None = None,
    *,
    primary: Collection[str] = (),
    bootstraps: int = defaults.BOOTSTRAPS,
    seed: int = 0,
) -> Any:
    """Measure by how much a model beats a baseline that was judged on the same folds.

    Folds of patients share their training data, so the interval is that of the corrected resampled t-test
    (Nadeau and Bengio 2003). For a screen it comes from resampling the lines.

    Parameters
    ----------
    result : CrossValidation or DrugResult, or a list or dict of them
        Several make a table, under their names or the dict's keys.
    baseline : CrossValidation or DrugResult, or a dict of them
        A dict gives each of the results a baseline of its own.
    measure : str, optional
        A column of both results' ``scores``; by default ``concordance``. For a screen, ``median_r``, which is
        the default, or ``mse``.
    primary : list of str
        In a table, the comparisons that were fixed in advance. They are not adjusted for the others.
    bootstraps, seed : int
        For a screen, the number of resamples and their seed.

    Returns
    -------
    Difference or DataFrame
        A positive difference always favours ``result``: for an error, it is how much lower that is. The table
        has ``model``, its ``score``, the difference's ``mean``, ``low``, ``high`` and ``p``, Holm's adjusted
        ``p_holm``, and a ``verdict`` that must survive that adjustment too. An inconclusive row has the
        difference that was ``detectable``.

    Examples
    --------
    >>> ridge = sl.cross_validate(sl.RidgeCox(layers=["mirna"], inner_folds=2), cohort, cv=3)
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, cv=ridge.splits)
    >>> gain = sl.compare(ridge, clinical)
    >>> gain.low < gain.mean < gain.high
    True
    """
    if not isinstance(result, Mapping | list | tuple):
        return _score_and_difference(result, baseline, measure, bootstraps, seed)[1]
    results = by_name(result)
    scores, differences = {}, {}
    for name, each in results.items():
        against = baseline[name] if isinstance(baseline, Mapping) else baseline
        scores[name], differences[name] = _score_and_difference(each, against, measure, bootstraps, seed)
    families = [[name] for name in results if name in primary]
    families.append([name for name in results if name not in primary])
    tables = [
        holm_verdicts(differences[name] for name in names).set_axis(names) for names in families if names
    ]
    table = pd.concat(tables or [holm_verdicts([])]).loc[list(results)]
    table.insert(0, "score", pd.Series(scores, dtype=float))
    return table.rename_axis("model").reset_index()


def molecular_score(result: CrossValidation, baseline: CrossValidation | None = None) -> pd.Series:
    """Give each patient an out-of-fold score of what a model adds to its baseline.

    Each fold's risks have their own zero, so they cannot be pooled. This takes the log cumulative hazard at the
    horizon instead, averages it over the repeats, and subtracts the baseline's.

    Parameters
    ----------
    result, baseline : CrossValidation
        On the same folds, with the same horizon. Without a baseline, it is the model's whole score.

    Returns
    -------
    Series
        By patient, with a standard deviation of 1, or all zero if it does not vary.

    Examples
    --------
    >>> ridge = sl.cross_validate(sl.RidgeCox(layers=["mirna"], inner_folds=2), cohort, cv=3, horizon=60)
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, cv=ridge.splits, horizon=60)
    >>> len(sl.molecular_score(ridge, clinical))
    767
    """
    against = result if baseline is None else baseline
    _check_comparable(result, against, "concordance")
    if result.horizon is None or result.horizon != against.horizon:
        raise InputError(
            "This score is taken at a horizon: give `cross_validate` the same one, such as horizon=60."
        )
    score = _log_hazard(result) - (0 if baseline is None else _log_hazard(baseline))
    name = f"{result.name} score" if baseline is None else "molecular score"
    return (score / (score.std() if score.std() > 1e-6 else np.inf)).rename(name)


def _log_hazard(result: CrossValidation) -> pd.Series:
    hazard = -np.log1p(-result.predictions["probability"].clip(1e-12, 1 - 1e-12))
    return np.log(hazard).groupby(result.predictions["patient"]).mean()


def by_name(*results: Any) -> dict[str, Any]:
    """Name results, given one by one or in a list or dict. A name that comes again gets a number."""
    if len(results) == 1 and isinstance(results[0], Mapping):
        return dict(results[0])
    if len(results) == 1 and isinstance(results[0], list | tuple):
        return by_name(*results[0])
    named: dict[str, Any] = {}
    for number, result in enumerate(results, 1):
        if not isinstance(result, CrossValidation | DrugResult):
            raise InputError(f"This takes results of `cross_validate`, and not a {type(result).__name__}.")
        named[f"{result.name} ({number})" if result.name in named else result.name] = result
    return named


def _score_and_difference(
    result: Any, baseline: Any, measure: str | None, bootstraps: int, seed: int
) -> tuple[float, Difference]:
    if isinstance(result, DrugResult) and isinstance(baseline, DrugResult):
        return result.score_and_gain(baseline, measure or "median_r", bootstraps, seed)
    measure = measure or "concordance"
    _check_comparable(result, baseline, measure)
    gain = result.scores[measure] - baseline.scores[measure]
    difference = corrected_test(-gain if measure == "brier" else gain, result.test_share)
    return result.scores[measure].mean(), difference


def _check_comparable(result: CrossValidation, baseline: CrossValidation, measure: str) -> None:
    for each in (result, baseline):
        if not isinstance(each, CrossValidation):
            raise InputError(
                f"`compare` takes two results of `cross_validate`, on the same data, and not a {type(each).__name__}."
            )
        if measure not in each.scores:
            raise InputError(
                f"The result has no measure {measure!r}: ask `cross_validate` for it in `measures`. "
                f"{suggest(measure, each.scores.columns.intersection(list(MEASURES)))}"
            )
    if _tested(result, "split", "patient") != _tested(baseline, "split", "patient"):
        raise InputError(
            "Models can be compared only on the same folds of the same patients: give both the same cohort, "
            "`cv` and `seed`."
        )
    if _tested(result, "patient", "time", "event") != _tested(baseline, "patient", "time", "event"):
        raise InputError(
            "Models can be compared only on the same outcomes, and these have other times or events."
        )
    if measure != "concordance" and result.horizon != baseline.horizon:
        raise InputError(
            f"The measure {measure!r} was taken at {result.horizon:g} months for one model and at "
            f"{baseline.horizon:g} for the other. Give both the same `horizon`."
        )


def _tested(result: CrossValidation, *columns: str) -> set[tuple]:
    return set(result.predictions.filter(columns).itertuples(index=False, name=None))

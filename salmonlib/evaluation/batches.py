"""How much of a model's score could come from recognising where a sample was collected."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.evaluation.within import FEWEST_EVENTS, concordance_row, fold_scores, paired_events
from salmonlib.stats.curves import logrank_test
from salmonlib.stats.difference import Difference, corrected_test
from salmonlib.stats.splits import Split

#: Smaller batches are pooled for the tests of association, whose approximations fail on a few patients.
FEWEST_PATIENTS = 10
#: Each batch starts with this many events observed and expected, which pulls a small batch toward the rest.
_PRIOR_EVENTS = 3.0
HOLDS, LOST, UNCONFIRMED, TOO_FEW = "holds", "does not hold", "not confirmed", "too few pairs"


class WithinBatches(NamedTuple):
    """A gain in concordance among pairs of patients from one batch, and what that says of the overall gain."""

    gain: Difference
    state: str

    def _repr_html_(self) -> str:
        return f"<p>A gain within batches: {self.state}</p>{self.gain._repr_html_()}"


def pooled(batch: pd.Series) -> pd.Series:
    """Number the batches, with one number for all the small ones. A patient without a batch has NaN."""
    codes = pd.Series(pd.factorize(batch)[0], batch.index).where(batch.notna())
    return codes.mask(codes.map(codes.value_counts()) < FEWEST_PATIENTS, -1)


def outcome_association(cohort: Cohort, batch: pd.Series) -> float:
    """Return the log-rank p-value for all batches surviving alike."""
    return logrank_test(*cohort.outcome(), pooled(batch))[1]


def feature_association(features: pd.DataFrame, batch: pd.Series) -> pd.DataFrame:
    """Relate each column, such as an eigengene, to the batch by one-way analysis of variance.

    Returns ``feature``, ``explained`` (the share of its variance, less what that many batches explain by
    chance), ``p`` and Benjamini and Hochberg's ``q``, the most affected first.
    """
    codes, rows = pooled(batch), []
    for name, column in features.items():
        known = column[codes.notna()].dropna()
        means = known.groupby(codes).transform("mean")
        batches, total = codes[known.index].nunique(), known.var()
        if 1 < batches < len(known) and total > 0:
            within = ((known - means) ** 2).sum() / (len(known) - batches)
            between = ((means - known.mean()) ** 2).sum() / (batches - 1)
            p = special.fdtrc(batches - 1, len(known) - batches, between / within) if within else 0.0
            rows.append((name, max(0.0, 1 - within / total), p))
    table = pd.DataFrame(rows, columns=["feature", "explained", "p"])
    table["q"] = stats.false_discovery_control(table["p"]) if rows else np.nan
    return table.sort_values("explained", ascending=False, ignore_index=True)


def batch_predictions(cohort: Cohort, batch: pd.Series, splits: Sequence[Split]) -> pd.DataFrame:
    """Predict from the batch alone: ``patient``, ``split`` and ``risk`` for each split's test patients.

    The risk is the log of the batch's observed over expected events among the training patients, shrunk
    toward zero. It is zero for a batch that they do not include.
    """
    time, event = cohort.outcome()
    codes = pd.factorize(batch.reindex(cohort.patients), use_na_sentinel=False)[0]
    parts = []
    for number, (train, test) in enumerate(splits):
        _, slot, leaving = np.unique(time[train], return_inverse=True, return_counts=True)
        exposure = np.cumsum(np.bincount(slot, event[train]) / leaving[::-1].cumsum()[::-1])[slot]
        observed, expected = (
            np.bincount(codes[train], each, codes.max() + 1) for each in (event[train], exposure)
        )
        risk = np.log((observed + _PRIOR_EVENTS) / (expected + _PRIOR_EVENTS))[codes[test]]
        parts.append(pd.DataFrame({"patient": cohort.patients[test], "split": number, "risk": risk}))
    return pd.concat(parts, ignore_index=True)


def batch_scores(cohort: Cohort, predictions: Mapping[str, pd.DataFrame], batch: pd.Series) -> pd.DataFrame:
    """Score each model on all ``pairs`` of test patients and on those of one batch, where batch cannot help.

    Returns ``model``, ``pairs`` (``all`` or ``same batch``), ``mean``, ``low`` and ``high``.
    """
    rows = [
        {"model": model, "pairs": pairs} | concordance_row(fold_scores(cohort, table, groups), cohort, table)
        for model, table in predictions.items()
        for pairs, groups in (("all", pd.Series(0, cohort.patients)), ("same batch", batch))
    ]
    return pd.DataFrame(rows).dropna()


def batch_of(cohort: Cohort) -> pd.Series | None:
    """Return each patient's batch, or None unless the cohort has two or more."""
    batch = cohort.annotations.get("batch")
    return batch if batch is not None and batch.nunique() > 1 else None


def within_batches(result: CrossValidation, baseline: CrossValidation) -> WithinBatches | None:
    """Ask whether a gain remains among pairs of patients from one batch, where recognising it cannot help.

    Parameters
    ----------
    result, baseline : CrossValidation
        On the same folds of a cohort that has the annotation ``batch``.

    Returns
    -------
    WithinBatches or None
        The ``gain`` in concordance there, as a `Difference`, and a ``state``. That is ``holds`` if the model is
        better there too. Otherwise it is ``does not hold`` if the model is worse there, or gains clearly less
        than over all pairs, ``not confirmed`` if the pairs cannot tell, and ``too few pairs`` if they cannot be
        tested. It is None for a cohort without batches.

    Examples
    --------
    >>> ridge = sl.cross_validate(sl.RidgeCox(layers=["mirna"], inner_folds=2), cohort, cv=3)
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, cv=ridge.splits)
    >>> gain, state = sl.within_batches(ridge, clinical)
    """
    compare(result, baseline)  # It refuses results that are not on the same folds.
    cohort = result.cohort
    if (batch := batch_of(cohort)) is None:
        return None
    if paired_events(cohort, result.predictions, batch) < FEWEST_EVENTS:
        return WithinBatches(Difference(np.nan, -np.inf, np.inf, 1.0), TOO_FEW)
    within, overall = (
        fold_scores(cohort, result.predictions, groups) - fold_scores(cohort, baseline.predictions, groups)
        for groups in (batch, pd.Series(0, cohort.patients))
    )
    gain, change = (corrected_test(values, result.test_share) for values in (within, within - overall))
    if gain.verdict == "better":
        return WithinBatches(gain, HOLDS)
    return WithinBatches(gain, LOST if "worse" in (gain.verdict, change.verdict) else UNCONFIRMED)

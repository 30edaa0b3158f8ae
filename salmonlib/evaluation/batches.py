"""How much of a model's score could come from recognising where a sample was collected."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.comparison import by_name, compare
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
BATCH_ONLY = "Batch only"


class WithinBatches(NamedTuple):
    """A gain in concordance among pairs of patients from one batch, and what that says of the overall gain."""

    gain: Difference
    state: str

    def _repr_html_(self) -> str:
        return f"<p>A gain within batches: {self.state}</p>{self.gain._repr_html_()}"


class BatchEffects(NamedTuple):
    """The two links by which a model can gain from the batch: to the features, and to the outcome."""

    features: pd.DataFrame
    outcome_p: float


def batch_of(cohort: Cohort) -> pd.Series | None:
    """Return each patient's batch, or None unless the cohort has two or more."""
    batch = cohort.annotations.get("batch")
    return batch if batch is not None and batch.nunique() > 1 else None


def batch_effects(features: pd.DataFrame, cohort: Cohort) -> BatchEffects | None:
    """Test whether the batch is tied to some features, by analysis of variance, and to the outcome.

    Parameters
    ----------
    features : DataFrame of shape (patients, features)
        Such as eigengenes, indexed by patient.
    cohort : Cohort
        With the annotation ``batch``. Batches of under ten patients are pooled.

    Returns
    -------
    BatchEffects or None
        Its ``features`` has, for each ``feature``, the share of its variance that is ``explained`` beyond chance,
        ``p`` and Benjamini and Hochberg's ``q``, the most affected first. Its ``outcome_p`` is the log-rank
        test's, for all batches faring alike. It is None for a cohort without batches.

    Examples
    --------
    >>> sl.batch_effects(cohort.layers["mirna"].iloc[:, :20], cohort).outcome_p < 0.05
    True
    """
    if (batch := batch_of(cohort)) is None:
        return None
    codes, rows = pd.Series(pd.factorize(batch)[0], batch.index).where(batch.notna()), []
    codes = codes.mask(codes.map(codes.value_counts()) < FEWEST_PATIENTS, -1)
    for name, column in features.reindex(codes.dropna().index).items():
        known = column.dropna()
        means = known.groupby(codes).transform("mean")
        batches, total = codes[known.index].nunique(), known.var()
        if 1 < batches < len(known) and total > 0:
            within = ((known - means) ** 2).sum() / (len(known) - batches)
            between = ((means - known.mean()) ** 2).sum() / (batches - 1)
            p = special.fdtrc(batches - 1, len(known) - batches, between / within) if within else 0.0
            rows.append((name, max(0.0, 1 - within / total), p))
    table = pd.DataFrame(rows, columns=["feature", "explained", "p"])
    table["q"] = stats.false_discovery_control(table["p"]) if rows else np.nan
    table = table.sort_values("explained", ascending=False, ignore_index=True)
    return BatchEffects(table, logrank_test(*cohort.outcome(), codes)[1])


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


def batch_concordance(*results: CrossValidation) -> pd.DataFrame | None:
    """Score models on all pairs of test patients and on pairs from one batch, beside the batch alone.

    Parameters
    ----------
    *results : CrossValidation
        On the same folds of a cohort that has the annotation ``batch``. Or one dict of them by name.

    Returns
    -------
    DataFrame or None
        For each ``model`` and its ``pairs`` (``all`` or ``same batch``), the concordance's ``mean`` and its 95%
        interval from ``low`` to ``high``. ``Batch only`` knows nothing but each batch's rate of events in the
        training fold. It is None for a cohort without batches.

    Examples
    --------
    >>> sl.batch_concordance(sl.cross_validate(sl.ClinicalCox(), cohort))["pairs"].tolist()
    ['all', 'same batch', 'all']
    """
    named = by_name(*results)
    first = next(iter(named.values()))
    compare(named, first)  # It refuses results that are not on the same folds.
    cohort = first.cohort
    if (batch := batch_of(cohort)) is None:
        return None
    groups = {"all": pd.Series(0, cohort.patients), "same batch": batch}
    scored = [(name, pairs, result.predictions) for name, result in named.items() for pairs in groups]
    scored.append((BATCH_ONLY, "all", batch_predictions(cohort, batch, first.splits)))
    rows = []
    for name, pairs, table in scored:
        values = fold_scores(cohort, table, groups[pairs])
        rows.append({"model": name, "pairs": pairs} | concordance_row(values, cohort, table))
    return pd.DataFrame(rows).dropna()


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

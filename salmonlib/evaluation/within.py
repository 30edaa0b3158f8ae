"""Out-of-fold concordance among some of the patients: those of an age band or a batch, or who have a layer."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Cohort
from salmonlib.stats.concordance import pair_counts
from salmonlib.stats.difference import corrected_test

#: A group with fewer events than this is not scored: its concordance would rest on a handful of patients.
FEWEST_EVENTS = 10


def having(cohort: Cohort, layers: Iterable[str], burdens: bool = False) -> pd.Index:
    """Return the patients who have all of these layers and, if asked, a burden."""
    present = cohort.coverage()[list(layers)].all(axis=1)
    if burdens:
        present &= cohort.burdens.notna().any(axis=1)
    return cohort.patients[present]


def enough_events(cohort: Cohort, patients: pd.Index) -> bool:
    """Say whether these patients have the events to be scored apart. In a small study, half of all will do."""
    return bool(cohort.event[patients].sum() >= min(FEWEST_EVENTS, cohort.event.sum() / 2))


def fold_scores(cohort: Cohort, predictions: pd.DataFrame, groups: pd.Series) -> np.ndarray:
    """Return one value per split, whose mean is the concordance of the pairs that share a fold and a group.

    A small group has folds with few comparable pairs or none, so the pairs are pooled. A fold's value is
    that pooled ratio plus the fold's linearised share of its error, which a test over folds can use.

    Parameters
    ----------
    predictions : DataFrame
        ``patient``, ``split`` and ``risk``, from ``cross_validate``.
    groups : Series
        By patient. Those who are absent or missing are left out. With no pair, every value is NaN.
    """
    time, event = cohort.outcome()
    rows = cohort.patients.get_indexer(predictions["patient"])
    split, splits = pd.factorize(predictions["split"], sort=True)
    group = pd.factorize(groups.reindex(cohort.patients))[0][rows]
    risk, counts = predictions["risk"].to_numpy(), np.zeros((len(splits), 2))
    for (fold, code), own in pd.Series(risk).groupby([split, group]).indices.items():
        if code >= 0 and event[rows[own]].any():
            counts[fold] += pair_counts(time[rows[own]], event[rows[own]], risk[own])
    concordant, comparable = counts.T
    if not comparable.any():
        return np.full(len(splits), np.nan)
    pooled = concordant.sum() / comparable.sum()
    return pooled + (concordant - pooled * comparable) / comparable.mean()


def paired_events(cohort: Cohort, predictions: pd.DataFrame, groups: pd.Series) -> float:
    """Count the events that someone of the same fold and group outlives, in one pass over the patients."""
    patients = predictions["patient"]
    time, event, group = (each.reindex(patients).array for each in (cohort.time, cohort.event, groups))
    table = pd.DataFrame({"split": predictions["split"].array, "group": group, "time": time, "event": event})
    table = table.dropna()
    longest = table.groupby(["split", "group"], observed=True)["time"].transform("max")
    return float((table["event"] & (table["time"] < longest)).sum() * patients.nunique() / len(patients))


def concordance_row(values: np.ndarray, cohort: Cohort, predictions: pd.DataFrame) -> dict[str, float]:
    """Return ``mean``, ``low`` and ``high`` for per-split concordances, kept between 0 and 1."""
    test_share = len(predictions) / len(values) / len(cohort)
    limits = np.clip(corrected_test(values, test_share)[:3], 0, 1)
    return dict(zip(("mean", "low", "high"), limits.tolist(), strict=True))

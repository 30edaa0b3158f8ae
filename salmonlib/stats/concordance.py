"""Harrell's concordance index, for one risk vector or for thousands."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.cache import compiled
from salmonlib.core.errors import InputError
from salmonlib.core.matching import matched
from salmonlib.core.outcome_check import check_outcome

# Up to this many patients, comparing all pairs with vector instructions beats sorting each risk vector.
_FEW = 500


def concordance_index(time: ArrayLike, event: ArrayLike, risk: ArrayLike) -> Any:
    """Return the share of comparable pairs in which the patient with the higher risk dies first.

    A pair is comparable if one patient dies while the other is still followed, which includes being
    censored at that very time. Two deaths at one time are not comparable. Equal risks count a half
    (Harrell et al. 1982).

    Parameters
    ----------
    time, event : array of shape (patients,)
        The follow-up, and whether it ended in death. Series are matched by their index, and a
        DataFrame of risks by its columns.
    risk : array of shape (patients,) or (models, patients)
        Higher means earlier death.

    Returns
    -------
    float, or array of shape (models,)
        NaN if no pair is comparable. Chance gives 0.5, and a perfect ranking 1.

    Examples
    --------
    >>> sl.concordance_index([5, 9, 12, 20], [True, True, False, False], [0.9, 0.1, 0.5, 0.0])
    0.8
    """
    concordant, comparable = pair_counts(time, event, risk)
    return concordant / (comparable or np.nan)


def pair_counts(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, weights: np.ndarray | None = None
) -> tuple[Any, float]:
    """Count the concordant pairs, per model, and the comparable ones.

    With ``weights``, a pair counts as much as the weight of its patient who died first.
    """
    if isinstance(risk, pd.DataFrame):
        time, event, by_patient = matched(time=time, event=event, risk=risk.T)
        risk = by_patient.T.to_numpy()
    else:
        time, event, risk = matched(time=time, event=event, risk=risk)
    times, events = check_outcome(time, event)
    risks = np.asarray(risk, dtype=float)
    if risks.ndim not in (1, 2) or risks.shape[-1] != len(times):
        raise InputError(f"`risk` has shape {risks.shape}; its last axis must be the {len(times)} patients.")
    if np.isnan(risks).any():
        raise InputError("`risk` has missing values. Leave out the patients who have no score.")
    # Latest first, and at one time the censored first: a death is then compared with a leading run of rows.
    # The bits of a float that is not negative sort as the float does, so one integer key holds both.
    key = ~(np.abs(times).view(np.uint64) << np.uint64(1) | ~events)
    order = np.argsort(key)
    key = key[order]
    deaths = np.flatnonzero(events[order])
    outlived_by = np.searchsorted(key, key[deaths])
    weight = np.ones(len(deaths)) if weights is None else np.asarray(weights, float)[order[deaths]]
    ordered = np.atleast_2d(risks).take(order, axis=1)
    if len(times) <= _FEW:
        concordant = _count_directly(ordered, deaths, outlived_by, weight)
    else:
        concordant = _count_by_tree(ordered, np.argsort(ordered), deaths, outlived_by, weight)
    return concordant if risks.ndim == 2 else float(concordant[0]), float((weight * outlived_by).sum())


@compiled(nogil=True)
def _count_directly(
    risks: np.ndarray, deaths: np.ndarray, outlived_by: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    totals = np.zeros(len(risks))
    for model in range(len(risks)):
        risk = risks[model]
        for k in range(len(deaths)):
            own, halves = risk[deaths[k]], 0
            for other in range(outlived_by[k]):
                halves += int(risk[other] < own) + int(risk[other] <= own)
            totals[model] += weight[k] * halves / 2
    return totals


@compiled(nogil=True)
def _count_by_tree(
    risks: np.ndarray, by_risk: np.ndarray, deaths: np.ndarray, outlived_by: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Count in n log n, with a Fenwick tree of the survivors' ranks."""
    models, n = risks.shape
    totals, rank = np.zeros(models), np.empty(n, np.int32)
    for model in range(models):
        risk, order, level = risks[model], by_risk[model], 0
        for k in range(n):
            if k == 0 or risk[order[k]] != risk[order[k - 1]]:
                level += 1
            rank[order[k]] = level
        tree, equal, entered = np.zeros(level + 1, np.int32), np.zeros(level + 1, np.int32), 0
        for k in range(len(deaths)):
            while entered < outlived_by[k]:
                node = rank[entered]
                equal[node] += 1
                while node <= level:
                    tree[node] += 1
                    node += node & -node
                entered += 1
            node, lower = rank[deaths[k]] - 1, 0
            while node > 0:
                lower += tree[node]
                node -= node & -node
            totals[model] += weight[k] * (lower + equal[rank[deaths[k]]] / 2)
    return totals

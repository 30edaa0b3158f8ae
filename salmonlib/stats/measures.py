"""Measures of survival predictions that allow for censoring.

Each estimates the censoring from the patients whom it is given, and is NaN where they cannot tell.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.matching import matched
from salmonlib.core.outcome_check import check_outcome
from salmonlib.stats.concordance import pair_counts
from salmonlib.stats.curves import horizon_labels, kaplan_meier


def uno_concordance(time: ArrayLike, event: ArrayLike, risk: ArrayLike, horizon: float) -> float:
    """Return the concordance over deaths within the horizon, weighted for censoring (Uno et al. 2011)."""
    time, event, risk = matched(time=time, event=event, risk=risk)
    died, weight = horizon_labels(time, event, horizon)
    concordant, comparable = pair_counts(time, event, risk, died * weight**2)
    return concordant / (comparable or np.nan)


def auc_at(time: ArrayLike, event: ArrayLike, risk: ArrayLike, horizon: float) -> float:
    """Return the chance that one who dies within the horizon has a higher risk than one who outlives it."""
    time, event, risk = matched(time=time, event=event, risk=risk)
    died, weight = horizon_labels(time, event, horizon)
    known = weight > 0
    concordant, comparable = pair_counts(~died[known], died[known], np.asarray(risk)[known], weight[known])
    return concordant / (comparable or np.nan)


def brier_at(time: ArrayLike, event: ArrayLike, probability: ArrayLike, horizon: float) -> float:
    """Return the mean squared error of the probability of death by the horizon (Graf et al. 1999)."""
    time, event, probability = matched(time=time, event=event, probability=probability)
    died, weight = horizon_labels(time, event, horizon)
    return float(np.mean(weight * (died - np.asarray(probability)) ** 2))


def integrated_brier(time: ArrayLike, event: ArrayLike, survival: np.ndarray, months: np.ndarray) -> float:
    """Average the Brier score over ``months``; ``survival`` has shape (patients, months). Lower is better."""
    time, event, survival = matched(time=time, event=event, survival=survival)
    scores = [brier_at(time, event, 1 - np.asarray(survival)[:, k], month) for k, month in enumerate(months)]
    return float(np.trapezoid(scores, months) / (months[-1] - months[0]))


def calibration(
    time: ArrayLike, event: ArrayLike, probability: ArrayLike, horizon: float, groups: int = 5
) -> pd.DataFrame:
    """Compare the predicted with the observed chance of death by the horizon, in groups of similar risk.

    Returns ``patients``, ``predicted``, and ``observed`` with its 95% interval ``low`` to ``high``. A group
    that nobody was followed in up to the horizon is left out, unless all of it had died.
    """
    time, event, probability = matched(time=time, event=event, probability=probability)
    times, events = check_outcome(time, event)
    predicted = np.asarray(probability, dtype=float)
    group = np.searchsorted(np.quantile(predicted, np.arange(1, groups) / groups), predicted)
    rows = []
    for name, curve in kaplan_meier(times, events, group).groupby("group"):
        last = curve[curve["time"] <= horizon].iloc[-1]
        if curve["time"].max() >= horizon or last["survival"] == 0:
            member = group == name
            rows.append([member.sum(), predicted[member].mean(), *(1 - last[["survival", "high", "low"]])])
    return pd.DataFrame(rows, columns=["patients", "predicted", "observed", "low", "high"])

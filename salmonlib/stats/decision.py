"""Decision curves: what acting on a predicted risk would gain."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError
from salmonlib.core.matching import matched
from salmonlib.stats.curves import horizon_labels


def net_benefit(
    time: ArrayLike, event: ArrayLike, probability: ArrayLike, horizon: float, thresholds: ArrayLike
) -> np.ndarray:
    """Return the net benefit of acting on every patient whose risk reaches each threshold.

    That is the true positives per patient, less the false positives times the odds of the threshold
    (Vickers and Elkin 2006). Both are weighted for censoring. Higher is better, and acting on nobody
    gives zero.

    Parameters
    ----------
    time, event : array of shape (patients,)
    probability : array of shape (patients,)
        The predicted chance of the event within ``horizon`` months.
    thresholds : array of shape (thresholds,)
        Each from 0 up to, but not including, 1.
    """
    limits = np.asarray(thresholds, dtype=float)
    if not ((limits >= 0) & (limits < 1)).all():
        raise InputError("A threshold is a probability: at least 0, and below 1.")
    time, event, probability = matched(time=time, event=event, probability=probability)
    died, weight = horizon_labels(time, event, horizon)
    flagged = np.asarray(probability) >= limits[:, None]
    true, false = flagged @ (weight * died), flagged @ (weight * ~died)
    return (true - false * limits / (1 - limits)) / len(died)


def decision_curve(
    time: ArrayLike, event: ArrayLike, probabilities: dict[str, np.ndarray], horizon: float
) -> pd.DataFrame:
    """Tabulate ``strategy``, ``threshold`` and ``net_benefit`` for some models, everybody and nobody.

    Each model's probabilities have shape (repeats, patients), and its curve is the mean over repeats. The
    thresholds run up to three times the cohort's own risk, or 0.9 if that is less.
    """
    died, weight = horizon_labels(time, event, horizon)
    highest = np.clip(3 * np.mean(weight * died), 0.1, 0.9)
    thresholds = np.arange(1, round(highest * 100) + 1) / 100
    defaults = {"everybody": np.ones((1, len(died))), "nobody": np.zeros((1, len(died)))}
    curves = {
        name: np.mean([net_benefit(time, event, each, horizon, thresholds) for each in repeats], axis=0)
        for name, repeats in (probabilities | defaults).items()
    }
    wide = pd.DataFrame({"threshold": thresholds} | curves)
    return wide.melt("threshold", var_name="strategy", value_name="net_benefit")

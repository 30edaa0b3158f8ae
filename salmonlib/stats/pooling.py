"""Pooling the hazard ratios of several cohorts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

#: A 95% interval reaches this many standard errors.
Z_95 = float(special.ndtri(0.975))


class Pooled(NamedTuple):
    """The mean hazard ratio of several cohorts, with its 95% interval, and how much the cohorts differ.

    Attributes
    ----------
    ratio, low, high, p : float
    cohorts : int
        How many were pooled. With none every figure is NaN, and with one the last three are.
    tau : float
        The standard deviation of the cohorts' true log ratios.
    i_squared : float
        The share of the spread between the cohorts that is beyond chance, from 0 to 1.
    p_heterogeneity : float
        Of Cochran's test that all the cohorts have one ratio.
    """

    ratio: float
    low: float
    high: float
    p: float
    cohorts: int
    tau: float = np.nan
    i_squared: float = np.nan
    p_heterogeneity: float = np.nan


def pool(log_ratios: ArrayLike, errors: ArrayLike) -> Pooled:
    """Pool log ratios, given their standard errors, by random effects (DerSimonian and Laird 1986).

    The interval is Hartung and Knapp's (2001), which allows for there being few cohorts. When those happen to
    agree it can be narrower than the usual normal interval, and that one is then used.
    """
    values, variances = np.asarray(log_ratios, float), np.asarray(errors, float) ** 2
    cohorts = len(values)
    if cohorts == 0:
        return Pooled(np.nan, np.nan, np.nan, np.nan, 0)
    if cohorts == 1:
        return Pooled(*ratio_and_p(values[0], np.sqrt(variances[0])), 1)

    freedom, weights = cohorts - 1, 1 / variances
    q = float(weights @ (values - np.average(values, weights=weights)) ** 2)
    between = max(0.0, (q - freedom) / (weights.sum() - weights @ weights / weights.sum()))
    weights = 1 / (variances + between)
    mean = np.average(values, weights=weights)
    ratio, low, high, p = ratio_and_p(mean, weights.sum() ** -0.5)
    if error := np.sqrt(np.average((values - mean) ** 2, weights=weights) / freedom):
        margin = special.stdtrit(freedom, 0.975) * error
        low, high = min(low, float(np.exp(mean - margin))), max(high, float(np.exp(mean + margin)))
        p = max(p, float(2 * special.stdtr(freedom, -abs(mean) / error)))
    i_squared = 1 - freedom / max(q, freedom)
    return Pooled(
        ratio, low, high, p, cohorts, float(between**0.5), i_squared, float(special.chdtrc(freedom, q))
    )


def ratio_and_p(log_ratio: float, error: float) -> tuple[float, float, float, float]:
    """Return a ratio, the two ends of its 95% Wald interval, and its p-value."""
    ratio, low, high = np.exp(log_ratio + Z_95 * error * np.array([0, -1, 1])).tolist()
    return ratio, low, high, float(2 * special.ndtr(-abs(log_ratio) / error))

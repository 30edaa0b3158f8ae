"""Cutting one drug's responses into sensitive (at or below the threshold) and resistant."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from salmonlib.data.study import defaults

#: A waterfall whose correlation with a straight line is above this counts as linear.
LINEAR = 0.95


def _sorted(values: np.ndarray) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return np.sort(values[~np.isnan(values)])


def kmeans_threshold(values: np.ndarray) -> float:
    """Return the midpoint between the two centres of 2-means, or NaN without two distinct values.

    In one dimension the best clustering is a cut of the sorted values, so every cut is tried and the
    answer needs no seed.
    """
    values = _sorted(values)
    if len(values) < 2 or values[0] == values[-1]:
        return np.nan
    below = np.arange(1, len(values))
    sums = np.cumsum(values)[:-1]
    low, high = sums / below, (values.sum() - sums) / below[::-1]
    cut = np.argmax(below * below[::-1] * (high - low) ** 2)
    return float((low[cut] + high[cut]) / 2)


def linearity(values: np.ndarray) -> float:
    """Return the Pearson correlation of the sorted values with their ranks."""
    values = _sorted(values)
    if len(values) < 2 or values[0] == values[-1]:
        return np.nan
    return float(np.corrcoef(values, np.arange(len(values)))[0, 1])


def waterfall_threshold(values: np.ndarray) -> float:
    """Return the median of a linear waterfall, else its value at the steepest inflection point.

    The sorted values are smoothed by a Gaussian whose width is 5% of their number, and at least one.
    An inflection point is a peak or a trough of that curve's slope; with none, the median is used.
    """
    values = _sorted(values)
    if np.isnan(straightness := linearity(values)):
        return np.nan
    width = max(1, len(values) / 20)
    slope = gaussian_filter1d(np.diff(values), width, mode="nearest")
    turns = np.flatnonzero(np.diff(np.sign(np.diff(slope).round(12)))) + 1
    if straightness > LINEAR or not len(turns):
        return float(np.median(values))
    steepest = turns[np.argmax(slope[turns])]
    return float(values[steepest : steepest + 2].mean())


METHODS = {"kmeans": kmeans_threshold, "waterfall": waterfall_threshold}


def thresholds(response: pd.DataFrame, method: str = defaults.DRUG_THRESHOLD) -> pd.Series:
    """Return each drug's threshold, from a table of lines by drugs."""
    return pd.Series([METHODS[method](column) for column in response.to_numpy().T], response.columns)

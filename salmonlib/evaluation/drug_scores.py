"""Scores of predicted against measured responses. Both are lines by drugs, and gaps never count."""

import numpy as np
import pandas as pd

from salmonlib.stats.classification import class_measures
from salmonlib.stats.difference import Difference, bootstrapped

#: A drug with fewer measured lines has no correlation.
MIN_PAIRS = 5
CLASS_MEASURES = ["accuracy", "sensitivity", "specificity"]


def _weighted(
    observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return counts, sums of squared errors and correlations (weightings of the lines, drugs)."""
    both = observed.notna() & predicted.notna()
    errors = (observed - predicted).fillna(0).to_numpy() ** 2
    y, p = ((table - table[both].mean())[both].fillna(0).to_numpy() for table in (observed, predicted))
    counts = weights @ both.to_numpy(float)

    def moment(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return weights @ (a * b) - (weights @ a) * (weights @ b) / np.maximum(counts, 1)

    spread_y, spread_p = moment(y, y), moment(p, p)
    r = moment(y, p) / np.sqrt(np.maximum(spread_y * spread_p, 1e-300))
    # A constant prediction has no skill. To call its r missing would drop the drug for scoring badly.
    r = np.where(spread_p > 1e-12, r, 0)
    return counts, weights @ errors, np.where((counts >= MIN_PAIRS) & (spread_y > 1e-12), r, np.nan)


def by_drug(observed: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Return one row per ``drug``: its measured ``lines``, and its ``mse`` and Pearson's ``r`` over them."""
    counts, errors, r = (each[0] for each in _weighted(observed, predicted, np.ones((1, len(observed)))))
    mse = errors / np.where(counts > 0, counts, np.nan)
    return pd.DataFrame({"drug": observed.columns, "lines": counts.astype(int), "mse": mse, "r": r})


def overall(observed: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """Return ``mse`` over all measured pairs, ``median_r`` within drugs, and ``pooled_r`` across them."""
    mse, median_r = _headlines(observed, predicted, np.ones((1, len(observed))))[:, 0]
    pooled = by_drug(*(pd.DataFrame(table.to_numpy().ravel()) for table in (observed, predicted)))
    return {"mse": float(mse), "median_r": float(median_r), "pooled_r": float(pooled["r"].iloc[0])}


def _headlines(observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    counts, errors, r = _weighted(observed, predicted, weights)
    median = np.ma.median(np.ma.masked_invalid(r), axis=1).filled(np.nan)
    return np.array([errors.sum(axis=1) / np.maximum(counts.sum(axis=1), 1), median])


def gains(
    observed: pd.DataFrame,
    predicted: pd.DataFrame,
    baseline: pd.DataFrame,
    bootstraps: int = 1000,
    seed: int = 0,
) -> dict[str, Difference]:
    """Return the fall in ``mse`` and the rise in ``median_r`` from the baseline. Higher is better.

    The intervals resample whole lines, because one line's responses to different drugs move together.
    """
    weights = resampling_weights(len(observed), bootstraps, seed)
    change = _headlines(observed, predicted, weights) - _headlines(observed, baseline, weights)
    return {"mse": bootstrapped(-change[0]), "median_r": bootstrapped(change[1])}


def resampling_weights(size: int, bootstraps: int, seed: int) -> np.ndarray:
    """Return how often each item is drawn (1 + bootstraps, size). The first row is the sample itself."""
    draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), bootstraps)
    return np.vstack([np.ones(size), draws])


def calls(observed: pd.DataFrame, predicted: pd.DataFrame, cuts: pd.DataFrame, by: str) -> pd.DataFrame:
    """Judge the calls of "sensitive", at or below the cut, for each ``drug`` or for each ``line``.

    Returns ``pairs`` judged, those truly ``sensitive`` and those ``called`` so, and `CLASS_MEASURES`.
    """
    tables = observed.notna() & predicted.notna() & cuts.notna(), observed <= cuts, predicted <= cuts
    judged, truth, called = (table.T if by == "drug" else table for table in tables)
    rows = []
    for name, kept, true, said in zip(judged.index, judged.values, truth.values, called.values, strict=True):
        counts = {by: name, "pairs": kept.sum(), "sensitive": true[kept].sum(), "called": said[kept].sum()}
        rows.append(counts | class_measures(true[kept], said[kept]))
    return pd.DataFrame(rows)[[by, "pairs", "sensitive", "called", *CLASS_MEASURES]]

"""Scores of predicted against measured responses. Both are lines by drugs, and gaps never count."""

import numpy as np
import pandas as pd

from salmonlib.stats.classification import class_measures
from salmonlib.stats.difference import Difference, bootstrapped
from salmonlib.stats.thresholds import LINEAR, linearity, thresholds

#: A drug with fewer measured lines has no correlation.
MIN_PAIRS = 5
CLASS_MEASURES = ["accuracy", "sensitivity", "specificity"]


def _correlations(observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    """Return Pearson's r (weightings of the lines, drugs)."""
    both = observed.notna() & predicted.notna()
    y, p = ((table - table[both].mean())[both].fillna(0).to_numpy() for table in (observed, predicted))
    counts = weights @ both.to_numpy(float)

    def moment(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return weights @ (a * b) - (weights @ a) * (weights @ b) / np.maximum(counts, 1)

    spread_y, spread_p = moment(y, y), moment(p, p)
    r = moment(y, p) / np.sqrt(np.maximum(spread_y * spread_p, 1e-300))
    # A constant prediction has no skill. To call its r missing would drop the drug for scoring badly.
    r = np.where(spread_p > 1e-12, r, 0)
    return np.where((counts >= MIN_PAIRS) & (spread_y > 1e-12), r, np.nan)


def _median_r(observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    r = _correlations(observed, predicted, weights)
    return np.ma.median(np.ma.masked_invalid(r), axis=1).filled(np.nan)


def _errors(
    observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sums of squared errors, and their counts (weightings of the lines, drugs)."""
    errors = (observed - predicted) ** 2
    return weights @ errors.fillna(0).to_numpy(), weights @ errors.notna().to_numpy(float)


def _mse(observed: pd.DataFrame, predicted: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    sums, counts = _errors(observed, predicted, weights)
    return sums.sum(axis=1) / np.maximum(counts.sum(axis=1), 1)


#: Each gives one value over all the drugs for each weighting of the lines.
MEASURES = {"mse": _mse, "median_r": _median_r}


def by_drug(observed: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Return one row per ``drug``: its measured ``lines``, and its ``mse`` and Pearson's ``r`` over them."""
    once = np.ones((1, len(observed)))
    (sums,), (counts,) = _errors(observed, predicted, once)
    mse, r = sums / np.where(counts > 0, counts, np.nan), _correlations(observed, predicted, once)[0]
    return pd.DataFrame({"drug": observed.columns, "lines": counts.astype(int), "mse": mse, "r": r})


def overall(observed: pd.DataFrame, predicted: pd.DataFrame) -> dict[str, float]:
    """Return ``mse`` over all measured pairs, ``median_r`` within drugs, and ``pooled_r`` across them."""
    once = np.ones((1, len(observed)))
    scores = {name: float(measure(observed, predicted, once)[0]) for name, measure in MEASURES.items()}
    pooled = by_drug(*(pd.DataFrame(table.to_numpy().ravel()) for table in (observed, predicted)))
    return scores | {"pooled_r": float(pooled["r"].iloc[0])}


def gain(
    observed: pd.DataFrame,
    predicted: pd.DataFrame,
    baseline: pd.DataFrame,
    measure: str,
    bootstraps: int,
    seed: int,
) -> Difference:
    """Return the fall in ``mse``, or the rise in ``median_r``, from the baseline. Higher is better.

    The interval resamples whole lines, because one line's responses to different drugs move together.
    """
    weights = resampling_weights(len(observed), bootstraps, seed)
    ours, theirs = (MEASURES[measure](observed, table, weights) for table in (predicted, baseline))
    return bootstrapped(theirs - ours if measure == "mse" else ours - theirs)


def resampling_weights(size: int, bootstraps: int, seed: int) -> np.ndarray:
    """Return how often each item is drawn (1 + bootstraps, size). The first row is the sample itself."""
    draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), bootstraps)
    return np.vstack([np.ones(size), draws])


def calls(observed: pd.DataFrame, predicted: pd.DataFrame, cuts: pd.DataFrame, by: str) -> pd.DataFrame:
    """Return the table of `DrugResult.calls`, for a threshold of each line and drug."""
    tables = observed.notna() & predicted.notna() & cuts.notna(), observed <= cuts, predicted <= cuts
    known, truth, called = (table.T if by == "drug" else table for table in tables)
    rows = []
    for name, kept, true, said in zip(known.index, known.values, truth.values, called.values, strict=True):
        counts = {by: name, "pairs": kept.sum(), "sensitive": true[kept].sum(), "called": said[kept].sum()}
        rows.append(counts | class_measures(true[kept], said[kept]))
    return pd.DataFrame(rows)[[by, "pairs", "sensitive", "called", *CLASS_MEASURES]]


def drug_thresholds(response: pd.DataFrame) -> pd.DataFrame:
    """Cut each drug's responses into sensitive and resistant, in the two ways of Malik et al. (2021).

    Parameters
    ----------
    response : DataFrame
        ln IC50, lines by drugs, such as a screen's ``response``.

    Returns
    -------
    DataFrame
        A row for each ``drug`` with two distinct values: the ``kmeans`` and the ``waterfall`` threshold, at or
        below which a line is sensitive; the waterfall's ``shape``, ``linear`` or ``not linear``; and the share
        of lines on whose class the two ``agree``.

    Examples
    --------
    >>> sl.drug_thresholds(pd.DataFrame({"a": [0, 1, 2, 8, 9, 10]}))["kmeans"].item()
    5.0
    """
    kmeans, waterfall = thresholds(response, "kmeans"), thresholds(response, "waterfall")
    same = (response.le(kmeans) == response.le(waterfall)).astype(float).where(response.notna())
    shape = np.where(response.apply(linearity) > LINEAR, "linear", "not linear")
    table = pd.DataFrame({"kmeans": kmeans, "waterfall": waterfall, "shape": shape, "agree": same.mean()})
    return table.dropna().rename_axis("drug").reset_index()

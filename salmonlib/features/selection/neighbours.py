"""Missing values as Malik et al. treat them: two filters, then nearest-neighbour imputation."""

import numpy as np
from sklearn import config_context
from sklearn.impute import KNNImputer

from salmonlib.data.study import defaults

#: The default of R's `impute.knn`.
NEIGHBOURS = 10


def well_measured(
    values: np.ndarray, max_missing: float = defaults.MAX_MISSING
) -> tuple[np.ndarray, np.ndarray]:
    """Return masks of the rows and of the columns that have no more than ``max_missing`` of NaN.

    Columns are judged first, among the rows that have any value, so that samples which lack the whole
    layer cost it no feature. Rows are then judged on the columns that are left.
    """
    missing = np.isnan(values)
    present = ~missing.all(axis=1)
    columns = missing[present].sum(axis=0) <= max_missing * present.sum()
    columns &= present.any()
    return present & (missing[:, columns].sum(axis=1) <= max_missing * columns.sum()), columns


def impute(values: np.ndarray, donors: np.ndarray, neighbours: int = NEIGHBOURS) -> np.ndarray:
    """Fill each NaN with the mean of the nearest ``donors`` that have that column (Troyanskaya et al. 2001).

    Distance is Euclidean over the columns that two rows share. A row with no value gets the donors' means.
    Each row is filled by itself, so the result does not depend on which other rows are in ``values``.
    """
    filled = np.array(values, dtype=float)
    if (gaps := np.isnan(filled).any(axis=1)).any():
        imputer = KNNImputer(n_neighbors=neighbours, keep_empty_features=True).fit(donors)
        with config_context(working_memory=64):  # megabytes of distances at a time
            filled[gaps] = imputer.transform(filled[gaps])
    return filled


def group_means(values: np.ndarray) -> np.ndarray:
    """Return the means of groups of similar rows, each of at least `NEIGHBOURS` rows where there are as many."""
    if len(values) < 2 * NEIGHBOURS or not values.size:
        return values.sum(axis=0, keepdims=True) / max(len(values), 1)
    centred = values - values.mean(axis=0)
    widest = np.linalg.svd(centred, full_matrices=False)[2][0]
    ordered = values[np.argsort(centred @ widest, kind="stable")]
    return np.vstack([group_means(half) for half in np.array_split(ordered, 2)])

"""Ranks of many features at once, several times as fast as by pandas or SciPy."""

import numpy as np

from salmonlib.core.cache import compiled


def feature_ranks(values: np.ndarray) -> np.ndarray:
    """Rank each column of (patients, features) from 1, and return (features, patients) in single precision.

    Tied values get their mean rank, and NaN stays NaN.
    """
    rows = np.array(values.T, order="C")
    gaps = np.isnan(rows)
    rows[gaps] = np.inf  # NumPy's quickest sort takes no NaN.
    ranks = _ranks(rows, np.argsort(rows))
    ranks[gaps] = np.nan
    return ranks


@compiled(nogil=True)
def _ranks(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    ranks = np.empty(values.shape, np.float32)
    for row in range(len(values)):
        value, at, start = values[row], order[row], 0
        for stop in range(1, len(at) + 1):
            if stop == len(at) or value[at[stop]] != value[at[start]]:
                for k in range(start, stop):
                    ranks[row, at[k]] = (start + stop + 1) / 2
                start = stop
    return ranks

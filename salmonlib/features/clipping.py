"""Clipping each feature at its training percentiles, so that no extreme patient takes over a component."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.features.filters import moments


@dataclass(eq=False)
class Clipping(Storable):
    """Each feature's limits, and its mean and standard deviation within them."""

    #: The share of the training patients beyond each limit.
    share: float
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, share: float) -> Self:
        """Learn from training patients, of shape (patients, features).

        A feature whose two percentiles are equal, such as a rare mutation, is clipped at its range instead.
        """
        ordered = np.array(values.T, order="C")
        ordered.sort()  # Gaps come last.
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
        least, low, high, most = (_at(ordered, last * each) for each in (0, share, 1 - share, 1))
        low, high = np.where(low < high, [low, high], [least, most])
        _, mean, deviation = moments(np.clip(values, low, high))
        return cls(share, low, high, mean, np.where(deviation > 0, deviation, np.inf))


def _at(ordered: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Read each sorted row at its own position, between two neighbours as `numpy.quantile` does."""
    rows = np.arange(len(ordered))
    below, above = (
        ordered[rows, np.floor(positions).astype(int)],
        ordered[rows, np.ceil(positions).astype(int)],
    )
    return (below + (above - below) * (positions % 1)).astype(ordered.dtype)

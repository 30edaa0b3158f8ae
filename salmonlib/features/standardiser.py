"""Standardising a layer by its training patients, and refusing new patients whom that does not fit."""

from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.core.storable import Storable
from salmonlib.features.filters import moments

#: The share of a layer's features that new patients may lack.
MOST_ABSENT = 0.3
#: How far from the training patients' profiles, in units of half their central 95% range, new ones may lie:
#: the median of a cohort, the median of fewer than `_COHORT` patients, and anyone at all. In the TCGA and
#: SCAN-B layers no patient lies beyond 2.7, and a natural logarithm in place of log2 moves expression 2.3 or more.
_COHORT_LIMIT, _FEW_LIMIT, _ANYONE_LIMIT = 1.5, 3.5, 10
_COHORT = 10
_REMEDY = (
    "Process the new patients as the training patients were. A whole cohort can instead be standardised "
    "on itself (`model.standardised_on(cohort)`, or --standardise), which gives ranks only."
)


def measured(values: np.ndarray) -> np.ndarray:
    """Return, per patient, whether the layer was measured at all."""
    return ~np.isnan(values).all(axis=1)


class Standardiser(Storable):
    """The training mean and standard deviation of each feature. A missing value becomes the mean."""

    def __init__(self, columns: pd.Index, mean: np.ndarray, scale: np.ndarray) -> None:
        self.columns, self.mean, self.scale = columns, mean, np.where(scale > 0, scale, 1)

    @classmethod
    def of(cls, values: np.ndarray, columns: pd.Index) -> Self:
        """Learn from training patients, of shape (patients, features)."""
        values = values[measured(values)]
        standardiser = cls(columns, *moments(values)[1:])
        standardiser.note_range(standardiser.apply(values))
        return standardiser

    def apply(
        self, values: np.ndarray, dtype: type = np.float64, features: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Standardise values whose columns are in the training order, or are the given ``features`` of it."""
        z = values - self.mean[features].astype(dtype)
        z /= self.scale[features].astype(dtype)
        z[np.isnan(z)] = 0
        return z

    def note_range(self, z: np.ndarray) -> None:
        """Remember the usual profile of the training patients, and how far it varies."""
        low, high = np.quantile(self._profile(z), [0.025, 0.975], axis=1) if z.size else np.zeros((2, 3))
        # Few patients understate the range.
        self.usual, self.reach = (low + high) / 2, (high - low) / 2 * (1 + 20 / max(len(z), 1)) + 0.02

    def _profile(self, z: np.ndarray) -> np.ndarray:
        """Return each patient's level, log spread, and contrast between high and low features."""
        contrast = (self.mean - self.mean.mean()) / self.scale
        contrast /= np.linalg.norm(contrast) * np.sqrt(len(contrast)) or 1
        spread = np.log(np.einsum("ij,ij->i", z, z) / z.shape[1] + 0.01) / 2
        return np.array([z.mean(axis=1), spread, z @ contrast.astype(z.dtype)], dtype=float)

    def align(self, name: str, table: pd.DataFrame) -> np.ndarray:
        """Return the table's values in the training order, or refuse it if it lacks too many features."""
        values = table.reindex(columns=self.columns).to_numpy()
        absent = np.isnan(values).all(axis=0)
        if absent.sum() > MOST_ABSENT * len(absent) and measured(table.to_numpy()).any():
            raise InputError(
                f"Layer {name!r} lacks {absent.sum():,} of the {len(absent):,} features (genes) that the model "
                f"needs, such as {some(self.columns[absent][:3])}; it has {some(table.columns)}. "
                "Check the gene names, or train a model on the genes that both cohorts have."
            )
        return values

    def check_scale(self, name: str, values: np.ndarray) -> None:
        """Refuse aligned values that are on another scale than the training patients'."""
        values = values[measured(values)]
        if not values.size:
            return
        z = self.apply(values)
        away = (self._profile(z).T - self.usual) / self.reach
        astray = np.abs(away).max(axis=1) > _ANYONE_LIMIT
        if np.abs(np.median(away, axis=0)).max() > (_COHORT_LIMIT if len(z) >= _COHORT else _FEW_LIMIT):
            astray[:] = True
        if astray.any():
            raise InputError(
                f"Layer {name!r} is on another scale than the training data, for {astray.sum():,} of "
                f"{len(values):,} patients: their values average {np.nanmean(values[astray]):z.2f} where the "
                f"training values average {self.mean.mean():z.2f}, and lie {np.sqrt(np.mean(z[astray] ** 2)):.1f} "
                f"standard deviations from the training means where about 1 is usual. {_REMEDY}"
            )

"""Standardising a layer by its training patients, and refusing new patients whom that does not fit."""

from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.core.storable import Storable
from salmonlib.features.filters import moments

#: The share of a layer's features that new patients may lack.
MOST_ABSENT = 0.3
#: From this many patients on, their median is steady enough to be held to the training patients' range.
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
        """Remember how far the training patients' level and spread go."""
        profile = _profile(z) if z.size else np.array([[0.0], [1.0]])
        self.lowest, self.highest = profile.min(axis=1), profile.max(axis=1)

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
        profile = _profile(self.apply(values))
        # Few patients can all be unusual, so they get more room than a cohort's median does.
        room = (self.highest - self.lowest) * (0.1 if len(values) >= _COHORT else 1) + 0.05
        typical = np.median(profile, axis=1)
        astray = profile[1] > 5 * self.highest[1]
        if ((typical < self.lowest - room) | (typical > self.highest + room)).any() or astray.any():
            shown = values[astray] if astray.any() else values
            raise InputError(
                f"Layer {name!r} is on another scale than the training data, for {len(shown):,} of "
                f"{len(values):,} patients: their values average {np.nanmean(shown):.3g} where the training "
                f"values average {self.mean.mean():.3g}, and lie {np.median(_profile(self.apply(shown))[1]):.2g} "
                f"standard deviations from the training means where about 1 is usual. {_REMEDY}"
            )


def _profile(z: np.ndarray) -> np.ndarray:
    """Return each patient's mean and root mean square over the standardised features."""
    return np.array([z.mean(axis=1), np.sqrt(np.einsum("ij,ij->i", z, z) / z.shape[1])], dtype=float)

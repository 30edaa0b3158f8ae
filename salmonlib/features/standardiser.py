"""Standardising a layer by its training patients, and finding the new patients whom that does not fit."""

from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.core.storable import Storable
from salmonlib.data.assembly.codes import is_usual_code
from salmonlib.features.filters import moments
from salmonlib.features.usual_range import COHORT_LIMIT, PATIENT_LIMIT, UsualRange

#: The share of a layer's features that a new patient may lack.
MOST_ABSENT = 0.3
#: From this many patients on, a file can show a change of scale that is too small to see in any one of them.
_COHORT = 10
#: A value this many standard deviations out is a code for missing, if it is spelt like one.
_CODE_DEVIATIONS = 10
_REMEDY = (
    "Process the new patients as the training patients were, or give the layer's `scale:` in their study file. "
    "A whole cohort can instead be standardised on itself (`model.standardised_on(cohort)`, or --standardise), "
    "which gives ranks only."
)


def measured(values: np.ndarray) -> np.ndarray:
    """Return, per patient, whether the layer was measured at all."""
    return ~np.isnan(values).all(axis=1)


class Standardiser(Storable):
    """The training mean and standard deviation of each feature. A missing value becomes the mean."""

    def __init__(
        self,
        names: pd.Index,
        values: np.ndarray,
        kept: np.ndarray,
        mean: np.ndarray,
        deviation: np.ndarray,
        kind: str,
    ) -> None:
        """Take the ``kept`` features of training values (patients, features), whose moments are known."""
        self.columns, self.mean = names[kept], mean[kept]
        # A feature that is constant in training carries nothing, whatever a new patient has in it.
        self.scale = np.where(deviation[kept] > 0, deviation[kept], np.inf)
        self.range = UsualRange.of(values, kept, self.mean, self.scale, kind)

    @classmethod
    def of(cls, values: np.ndarray, columns: pd.Index, kind: str) -> Self:
        """Learn from training patients, of shape (patients, features)."""
        values = values[measured(values)]
        _, mean, deviation = moments(values)
        return cls(columns, values, np.arange(len(columns)), mean, deviation, kind)

    def apply(
        self, values: np.ndarray, dtype: type = np.float64, features: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Standardise values whose columns are in the training order, or are the given ``features`` of it."""
        z = values - self.mean[features].astype(dtype)
        z /= self.scale[features].astype(dtype)
        z[np.isnan(z)] = 0
        return z

    def align(self, table: pd.DataFrame) -> np.ndarray:
        """Return the table's values in the training order."""
        return table.reindex(columns=self.columns).to_numpy()

    def gap_reasons(self, name: str, table: pd.DataFrame) -> dict[int, str]:
        """Say, by position, which patients have the layer but too little of it."""
        gaps = np.isnan(self.align(table))
        failing = (gaps.sum(axis=1) > MOST_ABSENT * gaps.shape[1]) & measured(table.to_numpy())
        examples = some(table.columns.sort_values()) if failing.any() else ""
        return {
            int(
                k
            ): f"Layer {name!r} lacks {gaps[k].sum():,} of the {gaps.shape[1]:,} features (genes) that the "
            f"model needs, such as {some(self.columns[gaps[k]][:3])}; the file has {examples}. "
            "Check the gene names, or train a model on the genes that both cohorts have."
            for k in np.flatnonzero(failing)
        }

    def scale_reasons(self, name: str, table: pd.DataFrame) -> dict[int, str]:
        """Say, by position, which patients are on another scale than the training patients, or hold a code.

        Raises if even those who pass lie, as a group, where few training patients do: they then pass by luck.
        """
        values = self.align(table)
        distance = self.range.distance(values)
        message = f"Layer {name!r} is on another scale than the training data"
        reasons = {int(k): f"{message}. {_REMEDY}" for k in np.flatnonzero(distance > PATIENT_LIMIT)}
        reasons |= self._code_reasons(name, values)
        passing = distance[distance <= PATIENT_LIMIT]
        if np.isfinite(distance).sum() >= _COHORT and len(passing) and np.median(passing) > COHORT_LIMIT:
            raise InputError(
                f"{message}: nearly all of these patients lie outside its usual range. {_REMEDY}"
            )
        return reasons

    def _code_reasons(self, name: str, values: np.ndarray) -> dict[int, str]:
        """Find the patients whose far-off values are often codes. On another scale, only a stray one is."""
        extreme = np.abs(values - self.mean) > _CODE_DEVIATIONS * self.scale
        # A z-score of 9 or 9.9 may well be real.
        codes = [code for code in np.unique(values[extreme]) if not -9 < code < 50 and is_usual_code(code)]
        coded = extreme & np.isin(values, codes)
        reasons = {}
        for k in np.flatnonzero(coded.sum(axis=1) > extreme.sum(axis=1) / 4):
            code = values[k, coded[k]][0]
            reasons[int(k)] = (
                f"Layer {name!r} holds {code:g}, far from any training value. If that is a code for missing, "
                f"give the layer `missing: [{code:g}]`."
            )
        return reasons

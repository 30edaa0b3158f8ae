"""Scaling by the training data, and finding the new patients or cell lines that this does not fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.storable import Storable
from salmonlib.data.assembly.codes import is_usual_code
from salmonlib.data.frames import has_layer
from salmonlib.features.clipping import Clipping
from salmonlib.features.eligibility import marked
from salmonlib.features.filters import moments
from salmonlib.features.usual_range import COHORT_LIMIT, PATIENT_LIMIT, UsualRange

#: The share of a layer's features that a new patient may lack.
MOST_ABSENT = 0.3
#: The share of a layer's features that a file of new cell lines may lack.
_MOST_ABSENT_IN_LINES = 0.2
#: A typical value lies 0.7 standard deviations from its feature's mean. This far means another scale.
_FAR = 2.5
#: A cohort needs this many patients to be standardised on itself.
SELF_STANDARDISED = 30
#: From this many patients on, a file can show a change of scale that is too small to see in any one of them.
_COHORT = 10
#: A value this many standard deviations out is a code for missing, if it is spelt like one.
_CODE_DEVIATIONS = 10
_REMEDY = (
    "Process the new patients as the training patients were, or give the layer's `scale:` in their study file. "
    "A whole cohort can instead be standardised on itself (`model.standardised_on(cohort)`, or --standardise), "
    "which gives ranks only."
)


def centre_and_scale(x: np.ndarray, method: str = "standard", ddof: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return what to subtract from each column of a complete matrix, and what to divide it by.

    ``method`` is ``standard`` (mean and standard deviation), ``minmax`` (to [0, 1]) or ``none``.
    ``ddof`` is as for `numpy.std`.
    """
    if method not in (methods := ("standard", "minmax", "none")):
        raise InputError(f"scaling cannot be {method!r}. {suggest(method, methods)}")
    if method == "none":
        return np.zeros(x.shape[1]), np.ones(x.shape[1])
    width = np.ptp(x, axis=0)
    if method == "minmax":
        return x.min(axis=0), _unless_constant(width, width > 0)
    return x.mean(axis=0), _unless_constant(x.std(axis=0, ddof=ddof), width > 0)


def _unless_constant(scale: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """A column that is constant in training carries nothing, so any new value of it is scaled to zero."""
    return np.where(varies, scale, np.inf)


@dataclass(eq=False)
class Standardiser(Storable):
    """A layer's features with their training means and standard deviations, and the check of new data.

    Patients are checked one by one, by `reasons`. Cell lines are checked as a file, by `line_z_scores`.
    """

    columns: pd.Index
    mean: np.ndarray
    scale: np.ndarray
    #: Of patients: how their values are usually distributed.
    range: UsualRange | None = None
    #: Of cell lines: whether the layer holds calls, such as mutated or not, and not measurements.
    calls: bool = False
    #: The limits that `z_scores` holds each feature to. The checks of new data see the values as they are.
    clipping: Clipping | None = None

    @classmethod
    def of(cls, values: np.ndarray, columns: pd.Index, kind: str) -> Self:
        """Learn from training patients, of shape (patients, features)."""
        values = values[has_layer(values)]
        _, mean, deviation = moments(values)
        return cls.of_kept(values, columns, kind, np.arange(len(columns)), mean, deviation)

    @classmethod
    def of_kept(
        cls,
        values: np.ndarray,
        columns: pd.Index,
        kind: str,
        kept: np.ndarray,
        mean: np.ndarray,
        sd: np.ndarray,
    ) -> Self:
        """Do `of` for only the ``kept`` positions, when every feature's moments are already known."""
        mean, scale = mean[kept], _unless_constant(sd[kept], sd[kept] > 0)
        return cls(columns[kept], mean, scale, UsualRange.of(values, kept, mean, scale, kind))

    @classmethod
    def of_lines(cls, table: pd.DataFrame) -> Self:
        """Learn from training cell lines, in single precision. Constant features are left out."""
        values = table.to_numpy(np.float32)
        _, mean, sd = moments(values)
        kept = sd > 0
        calls = not any(np.any(np.abs(row.round().clip(-2, 2) - row) > 0) for row in values)  # Only -2 to 2.
        return cls(
            table.columns[kept], mean[kept].astype(np.float32), sd[kept].astype(np.float32), calls=calls
        )

    def relearnt(self, name: str, table: pd.DataFrame, kind: str) -> Self:
        """Return one for the same features, from those of another cohort's patients who have enough of them."""
        lacking = self.gap_reasons(name, table)
        if len(lacking) > has_layer(table).sum() / 2:
            raise InputError(next(iter(lacking.values())))
        values = np.delete(self.align(table), list(lacking), axis=0)
        if (patients := has_layer(values).sum()) < SELF_STANDARDISED:
            raise InputError(
                f"Standardising on a cohort needs {SELF_STANDARDISED} patients, and {patients} have {name!r}."
            )
        relearnt = self.of(values, self.columns, kind)
        if self.clipping:
            relearnt.clipping = Clipping.of(values, self.clipping.share)
        return relearnt

    @property
    def applied(self) -> Standardiser | Clipping:
        """What holds the ``mean`` and the ``scale`` that `z_scores` uses."""
        return self.clipping or self

    def clipped(self, values: np.ndarray, features: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Hold values, whose columns are as for `z_scores`, to the limits, if there are any."""
        if self.clipping is None:
            return values
        return np.clip(values, self.clipping.low[features], self.clipping.high[features])

    def z_scores(
        self, values: np.ndarray, dtype: type = np.float64, features: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Clip and standardise values whose columns are in the training order, or are some ``features`` of it."""
        z = self.clipped(values, features) - self.applied.mean[features].astype(dtype)
        z /= self.applied.scale[features].astype(dtype)
        return z

    def apply(
        self, values: np.ndarray, dtype: type = np.float64, features: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Return `z_scores`, with the training mean in place of each missing value."""
        z = self.z_scores(values, dtype, features)
        z[np.isnan(z)] = 0
        return z

    def align(self, table: pd.DataFrame) -> np.ndarray:
        """Return the table's values in the training order."""
        return table.reindex(columns=self.columns).to_numpy()

    def reasons(self, name: str, table: pd.DataFrame, kind: str) -> dict[int, str]:
        """Say, by position, why the layer of some new patients cannot be used."""
        if kind == "mutation":  # A tumour with ten times the usual mutations is real.
            return self.gap_reasons(name, table)
        return self.scale_reasons(name, table) | self.gap_reasons(name, table)

    def gap_reasons(self, name: str, table: pd.DataFrame) -> dict[int, str]:
        """Say, by position, which patients have the layer but too little of it."""
        gaps = np.isnan(self.align(table))
        failing = (gaps.sum(axis=1) > MOST_ABSENT * gaps.shape[1]) & has_layer(table)
        examples = some(table.columns.sort_values()) if failing.any() else ""
        reasons = {}
        for k in np.flatnonzero(failing).tolist():
            reasons[k] = (
                f"Layer {name!r} lacks {gaps[k].sum():,} of the {gaps.shape[1]:,} features (genes) that the "
                f"model needs, such as {some(self.columns[gaps[k]][:3])}; the file has {examples}. "
                "Check the gene names, or train a model on the genes that both cohorts have."
            )
        return reasons

    def scale_reasons(self, name: str, table: pd.DataFrame) -> dict[int, str]:
        """Say, by position, which patients are on another scale than the training patients, or hold a code.

        Raises if even those who pass lie, as a group, where few training patients do: they then pass by luck.
        """
        assert self.range is not None
        values = self.align(table)
        distance = self.range.distance(values)
        message = f"Layer {name!r} is on another scale than the training data"
        reasons = marked(distance > PATIENT_LIMIT, f"{message}. {_REMEDY}")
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

    def line_z_scores(self, name: str, table: pd.DataFrame) -> np.ndarray:
        """Return the z-scores of cell lines, NaN where missing. Refuse other features or another scale."""
        absent = self.columns.difference(table.columns)
        if len(absent) / len(self.columns) > _MOST_ABSENT_IN_LINES and table.notna().any(axis=None):
            raise InputError(
                f"Layer {name!r} lacks {len(absent):,} of the model's {len(self.columns):,} features "
                f"({some(absent)}). Train on the shared features, or leave the layer out."
            )
        z = self.z_scores(table.reindex(columns=self.columns, copy=False).to_numpy(np.float32), np.float32)
        known = np.count_nonzero(~np.isnan(z), axis=1)
        far = np.count_nonzero(np.abs(z) > _FAR, axis=1)
        # A few features of a line can all be far out by chance, and so can most of one line's calls.
        off_scale = (known >= 20) & (far > known / 2)
        lines_allowed = len(z) / 2 if self.calls else 0
        if off_scale.sum() > lines_allowed:
            raise InputError(
                f"Layer {name!r} is on another scale than in the training lines: most values of "
                f"{some(table.index[off_scale])} lie over {_FAR} standard deviations from their means. "
                "Process both the same way."
            )
        return z

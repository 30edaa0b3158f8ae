"""How a patient's values are usually distributed, to tell data on another scale from an unusual patient."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from salmonlib.core.storable import Storable
from salmonlib.data.frames import has_layer
from salmonlib.features.filters import moments

#: Distances are in units of the one that 95% of the training patients stay within. In the TCGA, SCAN-B and
#: METABRIC layers under one unseen patient in 1,000 passes the first limit. The second is for a cohort's median.
PATIENT_LIMIT, COHORT_LIMIT = 2.75, 1.25
_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_MOST_FEATURES, _MOST_PATIENTS = 2500, 5000
_FEWEST_PATIENTS, _HELD_OUT_UP_TO = 5, 80


@dataclass
class UsualRange(Storable):
    """The training patients' mean and covariance of nine summaries of one patient's values.

    Biology moves genes up and down among one another, and leaves those summaries nearly alone. Another
    logarithm, platform or normalisation moves them.
    """

    #: The positions of the features that are summarised, with their training means and standard deviations.
    features: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    #: For each feature, a value clearly below the training patients'. RNA-seq has such a floor, and arrays do not.
    floor: np.ndarray
    #: The largest z-score that counts in full.
    clip: float
    centre: np.ndarray
    #: Takes centred summaries to coordinates whose length is the distance.
    whitening: np.ndarray

    @classmethod
    def of(
        cls, values: np.ndarray, columns: np.ndarray, mean: np.ndarray, scale: np.ndarray, kind: str
    ) -> Self:
        """Learn from some ``columns`` of the training values (patients, features), which have these moments."""
        features = np.flatnonzero(np.isfinite(scale))[:: 1 + len(scale) // (_MOST_FEATURES + 1)]
        sample = values[:: 1 + len(values) // (_MOST_PATIENTS + 1)].take(columns[features], axis=1)
        sample = sample[has_layer(sample)]
        usual = cls._uncalibrated(features, sample, mean[features], scale[features], kind)
        if len(sample) >= _FEWEST_PATIENTS:
            is_large = len(sample) > _HELD_OUT_UP_TO
            usual._calibrate(sample, usual._summaries(sample) if is_large else usual._held_out(sample, kind))
        return usual

    def _calibrate(self, sample: np.ndarray, summaries: np.ndarray) -> None:
        """Set the centre and the unit of distance by the training patients' summaries."""
        patients, features = sample.shape
        self.centre = summaries.mean(axis=0)
        # A quantile of calls, or of a few features, moves in steps that the training patients may not show.
        levels = np.unique(sample[:20][~np.isnan(sample[:20])])
        gap = (levels[-1] - levels[0]) / min(len(levels), 5 * features) if len(levels) else 0
        step = gap / _quantile(self.scale, 0.5)
        # The least standard deviation of each summary, in the order of `_summaries`.
        least = np.array([0.03] * 3 + [max(0.03, step / 2)] * 5 + [0.01 + 0.1 / np.sqrt(features)])
        centred = summaries.astype(float) - self.centre
        covariance = centred.T @ centred / (len(centred) - 1)
        covariance += np.diag(least**2 + covariance.diagonal() * (4 / patients) ** 2)
        self.whitening = np.linalg.cholesky(np.linalg.inv(covariance))
        # Few patients understate the range, and few features give long tails.
        radius = _quantile(self._distances(summaries), 0.95)
        self.whitening /= max(radius, 2) * (1 + 20 / patients) * (1 + 5 / features)
        self._take_in(summaries)

    def _distances(self, summaries: np.ndarray) -> np.ndarray:
        return np.linalg.norm((summaries - self.centre) @ self.whitening, axis=1)

    def _take_in(self, summaries: np.ndarray) -> None:
        """Stretch the range towards each unusual training patient, and in no other direction."""
        inside = 0.9 * PATIENT_LIMIT
        distances = self._distances(summaries)
        # One who lies much further out is on another scale, although they were in training.
        for unusual in summaries[(distances > inside) & (distances < 3 * PATIENT_LIMIT)]:
            offset = (unusual - self.centre) @ self.whitening
            distance = np.linalg.norm(offset)
            shrinking = max(0, 1 - inside / distance) * np.outer(offset, offset) / distance**2
            self.whitening -= self.whitening @ shrinking

    @classmethod
    def _uncalibrated(
        cls, features: np.ndarray, sample: np.ndarray, mean: np.ndarray, scale: np.ndarray, kind: str
    ) -> Self:
        """Return one that can summarise patients, and puts them all at a distance of zero."""
        floor = np.full(len(features), -np.inf)
        # Only expression has a floor: a tumour can lose methylation or copies all over its genome.
        if kind in ("mrna", "mirna") and len(sample):
            low, middle = _row_quantiles(sample[:: 1 + len(sample) // 400].T, np.array([0.02, 0.5])).T
            floor = low - (middle - low) / 2 - scale / 100
        return cls(features, mean, scale, floor, 3.0, np.zeros(9), np.zeros((9, 9)))

    def _held_out(self, sample: np.ndarray, kind: str) -> np.ndarray:
        """Summarise each training patient by the others. A few patients fit their own means far too well."""
        parts = []
        for rows in np.array_split(np.arange(len(sample)), 5):
            others = np.delete(sample, rows, axis=0)
            _, mean, deviation = moments(others)
            scale = np.where(deviation > 0, deviation, self.scale)
            fold = self._uncalibrated(self.features, others, mean, scale, kind)
            parts.append(fold._summaries(sample[rows]))
        return np.vstack(parts)

    def distance(self, values: np.ndarray) -> np.ndarray:
        """Return how unusual each row of values, in the training order, is. It is NaN for a row without any."""
        values = values.take(self.features, axis=1)
        known = has_layer(values)
        distance = np.full(len(values), np.nan)
        if known.any():
            distance[known] = self._distances(self._summaries(values[known].astype(float)))
        return distance

    def _summaries(self, values: np.ndarray) -> np.ndarray:
        """Return level, log spread, contrast of high with low features, five quantiles, and share below floor."""
        mean, scale = self.mean.astype(values.dtype), self.scale.astype(values.dtype)
        gaps = np.isnan(values)
        count = values.shape[1] - gaps.sum(axis=1)
        z = ((values - mean) / scale).clip(-self.clip, self.clip)
        z[gaps] = 0
        contrast = (mean - mean.mean()) / scale
        contrast /= np.sqrt(np.mean(contrast**2)) or 1
        # The quantiles are set against those of the training means of the same features.
        expected = np.where(gaps, np.nan, mean) if gaps.any() else mean[None]
        quantiles = _row_quantiles(values, _QUANTILES) - _row_quantiles(expected, _QUANTILES)
        return np.column_stack(
            [
                z.sum(axis=1) / count,
                np.log(np.einsum("ij,ij->i", z, z) / count + 0.01) / 2,
                z @ contrast / count,
                quantiles / _quantile(scale, 0.5),
                np.sqrt((values < self.floor.astype(values.dtype)).sum(axis=1) / count),
            ]
        )


def _quantile(values: np.ndarray, share: float) -> float:
    """Do `np.quantile`, whose checks take ten times as long as this."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def _row_quantiles(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return quantiles (rows, shares) that pass over NaN. `np.nanquantile` loops over the rows in Python."""
    ordered = np.array(values, order="C")
    ordered.sort()  # Gaps come last.
    if not np.isnan(ordered[:, -1]).any():
        return ordered[:, np.rint((values.shape[1] - 1) * shares).astype(int)]
    last = np.maximum((~np.isnan(values)).sum(axis=1) - 1, 0)
    return np.take_along_axis(ordered, np.rint(np.outer(last, shares)).astype(int), axis=1)

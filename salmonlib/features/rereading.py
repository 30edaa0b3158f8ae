"""Reading new patients' files as the training files were read.

A cohort is loaded before any model is at hand, by rules that look at whole files. Those choices are made
again here from what the model knows, so that no patient's inputs depend on who else is in the file.
"""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.storable import Storable
from salmonlib.data.assembly.codes import without_codes
from salmonlib.data.assembly.covariates import DAYS_PER_YEAR, OLDEST, OLDEST_IN_YEARS, is_age, typed_like
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.assembly.scale import detect_scale, refuse_amounts
from salmonlib.data.cohort import Cohort
from salmonlib.data.frames import has_layer
from salmonlib.features.covariates import CovariateEncoder
from salmonlib.features.eligibility import marked

#: Counts may lack genes that make up this share of the training totals. Beyond it, every gene would shift.
_MOST_UNCOUNTED = 0.01


@dataclass
class Readings(Storable):
    """How the training layers and covariates were read. Those that were made in Python have no entry."""

    layers: dict[str, Reading]
    covariates: dict[str, Reading]
    tmb_counts: str | None = None
    #: False for a model of format 1, which recorded none of this.
    recorded: bool = True

    @classmethod
    def of(cls, cohort: Cohort, layers: Iterable[str]) -> Self:
        """Take them from a training cohort."""
        found = {}
        for name in layers:
            if written := _written_layer(cohort, name):
                found[name] = written.reading
            else:
                refuse_amounts(cohort.layers[name].to_numpy(), cohort.kinds[name], name)
        covariates = {}
        for name in cohort.clinical:
            if written := _written_covariate(cohort, name):
                covariates[name] = written.reading
        return cls(found, covariates, cohort.origin.tmb_counts)

    def layer(self, cohort: Cohort, name: str, needed: pd.Index) -> tuple[pd.DataFrame, dict[int, str]]:
        """Return a layer as the model reads it, and by position why some patients' values will not do."""
        table, written = _layer_of(cohort, name), _written_layer(cohort, name)
        if written is None:
            return table, {}
        values, kind = written.values.reindex(cohort.patients), cohort.kinds[name]
        reading = self._reading(name, written)
        layer = reading.convert(values, kind) if reading else _each_by_own_scale(values, kind)
        if reading and reading.scale == "mutations":  # A gene that the list does not name is not mutated.
            listed = np.where(has_layer(table), 0, np.nan)
            return layer.reindex(columns=needed).fillna(0).add(listed, axis=0), {}
        dropped_since = written.result.columns.difference(table.columns)
        return layer.drop(columns=dropped_since), _unconvertible(name, values, reading) if reading else {}

    def _reading(self, name: str, written: Written) -> Reading | None:
        own, trained = written.reading, self.layers.get(name)
        if not self.recorded:
            return _as_in_format_1(written)
        is_list = own.scale == "mutations"
        if trained is None or is_list != (trained.scale == "mutations"):
            return own if is_list or written.settled_by != "values" else None
        if written.settled_by == "values":
            return trained
        # The new study file knows its own scale.
        same_scale = trained if own.scale == trained.scale else own
        zeros_missing = trained.zeros_missing and own.scale != "counts"
        return replace(
            same_scale, base=own.base, zeros_missing=zeros_missing, missing=trained.missing, negatives=True
        )

    def covariates_like(self, cohort: Cohort, encoder: CovariateEncoder) -> Cohort:
        """Return the cohort with its covariates typed, and its ages converted, as in training."""
        counts = cohort.origin.tmb_counts
        if "TMB" in encoder.levels_ and counts and self.tmb_counts not in (None, counts):
            raise InputError(
                f"The model's TMB counts {self.tmb_counts}, and this study's counts {counts}. "
                f"Give `mutations:` the key `count: {self.tmb_counts}`."
            )
        reread = copy.copy(cohort)
        reread.clinical = cohort.clinical.copy()
        for name, levels in encoder.levels_.items():
            written = _written_covariate(cohort, name)
            # Format 1 recorded no readings, and took cells such as "10 mg" for categories.
            if not written or not (self.recorded or (levels and written.reading.unit)):
                continue
            reading = self.covariates.get(name, Reading())
            typed = typed_like(
                without_codes(written.values[cohort.patients], reading.missing), levels, reading.unit
            )
            if levels is None and is_age(name):
                typed = typed.mask(typed > _days_above(reading, *encoder.range_[name]), typed / DAYS_PER_YEAR)
            reread.clinical[name] = typed
        return reread


def _layer_of(cohort: Cohort, name: str) -> pd.DataFrame:
    """Return a layer that a fitted model needs, or refuse a cohort without it."""
    if name not in cohort.layers:
        raise InputError(
            f"The model needs the layer {name!r}, which this cohort lacks. {suggest(name, cohort.layers)}"
        )
    return cohort.layers[name]


def _written_layer(cohort: Cohort, name: str) -> Written | None:
    table, written = _layer_of(cohort, name), cohort.origin.layers.get(name)
    return written if written and written.is_source_of(table) else None


def _written_covariate(cohort: Cohort, name: str) -> Written | None:
    written = cohort.origin.covariates.get(name)
    if written and name in cohort.clinical and written.is_source_of(cohort.clinical[name]):
        return written
    return None


def _as_in_format_1(written: Written) -> Reading:
    """A model of format 1 was trained on files whose scale was told from the size of their values alone."""
    if written.settled_by == "key":
        return replace(written.reading, zeros_missing=False)
    if written.reading.scale in ("mutations", "as given"):
        return written.reading
    kind = "protein" if written.reading.scale == "linear" else "mrna"
    return Reading(detect_scale(written.values.to_numpy(), kind))


def _each_by_own_scale(written: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Convert each patient by what that patient's values show, for a model that was not trained on files."""
    scales = [detect_scale(row[None], kind) for row in written.to_numpy()]
    parts = [Reading(str(scale)).convert(rows, kind) for scale, rows in written.groupby(np.array(scales))]
    return pd.concat(parts).reindex(written.index)


def _unconvertible(name: str, written: pd.DataFrame, reading: Reading) -> dict[int, str]:
    reasons = {}
    if reading.shares is not None:
        counted = written.notna().T.groupby(level=0).any().reindex(reading.shares.index, fill_value=False)
        uncounted = reading.shares @ ~counted
        for k in np.flatnonzero((uncounted > _MOST_UNCOUNTED) & counted.any()):
            absent = reading.shares[~counted.iloc[:, k]].nlargest(3).index
            reasons[int(k)] = (
                f"Layer {name!r} lacks genes, such as {some(absent)}, that hold {uncounted.iloc[k]:.0%} of the "
                "training counts, so its counts per million would all be too high. Give counts of the same genes, "
                "or train a model on the genes that both cohorts have."
            )
    if reading.scale in ("counts", "linear") and not reading.negatives:
        values = written.mask(written.isin([float(code) for code in reading.missing]))
        reasons |= marked(
            (values < 0).any(axis=1),
            f"Layer {name!r} is on another scale than the training data: it has negative values, and is read "
            "as amounts. Give the layer `scale: log` if it holds logarithms, or list a code under `missing:`. "
            "For another platform, use --standardise.",
        )
    return reasons


def _days_above(reading: Reading, youngest: float, oldest: float) -> float:
    """Return the value above which an age is in days, and must be converted to be like the training ages."""
    if reading.scale == "days":
        return 0 if youngest < 1 else OLDEST_IN_YEARS
    return OLDEST if oldest <= OLDEST else np.inf

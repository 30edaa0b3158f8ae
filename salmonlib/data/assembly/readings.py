"""How a file's numbers become a layer. A model keeps this, and reads new patients in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from salmonlib.core.storable import Storable
from salmonlib.data.genes.symbols import to_symbols

_SENTENCES = {
    "counts": "Read as counts, and converted to log2(counts per million + 1).",
    "linear": "Read as linear amounts such as TPM, and converted to log2(value + 1).",
    "log": "Read as being on a log-like scale already, and left as it is.",
    "as given": "Used as given.",
    "mutations": "1 where a somatic mutation alters the gene's protein, and 0 elsewhere.",
}


@dataclass(frozen=True, eq=False)
class Reading(Storable):
    """The choices that were made for one layer or covariate. Given them, each patient is converted alone."""

    #: For a layer, a key of `_SENTENCES`. For a covariate, ``days`` if it is an age in days.
    scale: str = "as given"
    #: The base, if counts were written as log(count + 1).
    base: float | None = None
    zeros_missing: bool = False
    #: Whether amounts may be negative, as they are after a background has been subtracted.
    negatives: bool = False
    #: The codes for missing.
    missing: tuple[str, ...] = ()
    #: For counts, the genes that are totalled, each with its mean share of the total.
    shares: pd.Series | None = None
    #: For a list of mutations, the gene that each spelling was taken for.
    genes: Mapping[str, str] = field(default_factory=dict)
    #: For a covariate whose cells have units, the one that they are converted to.
    unit: str | None = None

    def describe(self) -> str:
        """Say what is done to a layer."""
        sentence = _SENTENCES[self.scale]
        return sentence.replace("as counts", "as logarithms of counts") if self.base else sentence

    def convert(self, written: pd.DataFrame, kind: str) -> pd.DataFrame:
        """Turn patients by features, as written, into a layer. Copies of a feature are then merged."""
        if self.scale == "mutations":
            genes = [self.genes.get(name) or to_symbols([name])[0] for name in written.columns]
            return _merged(written.set_axis(genes, axis=1), kind).sort_index(axis=1)
        values = self.amounts(written)
        if self.scale == "counts":
            totalled = ~np.isnan(values)
            if self.shares is not None:
                totalled &= written.columns.isin(self.shares.index)
            depths = values.sum(axis=1, dtype=float, keepdims=True, where=totalled)
            values *= (1e6 / np.where(depths > 0, depths, np.nan)).astype(values.dtype)
        if self.scale in ("counts", "linear"):
            values += 1
            np.log2(values, out=values)
        return _merged(pd.DataFrame(values, written.index, written.columns, copy=False), kind)

    def amounts(self, written: pd.DataFrame) -> np.ndarray:
        """Return the values with their gaps marked, before any logarithm. Negative amounts count as zero."""
        values = written.to_numpy()
        gaps = [float(code) for code in self.missing]
        if self.zeros_missing:
            gaps.append(0)
        if gaps:
            values = np.where(np.isin(values, np.array(gaps, values.dtype)), np.nan, values)
        if self.base:
            with np.errstate(over="ignore"):
                values = self.base**values - 1
            values[np.isinf(values)] = np.nan
        return np.maximum(values, 0) if self.scale in ("counts", "linear") else values

    def with_shares(self, written: pd.DataFrame) -> Reading:
        """Return the reading with the genes of this file as those that counts are totalled over."""
        if self.scale != "counts":
            return self
        counts = np.nan_to_num(self.amounts(written.iloc[:: 1 + len(written) // 200]))
        shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-30)).mean(axis=0)
        return replace(self, shares=pd.Series(shares, written.columns).groupby(level=0, sort=False).sum())


def _merged(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Average the copies of a feature, which needs no other patient. Any copy marks a gene as mutated."""
    features = table.columns
    if not features.has_duplicates:
        return table
    values, first, repeated = table.to_numpy(), ~features.duplicated(), features.duplicated(keep=False)
    copies = pd.DataFrame(values[:, repeated].T).groupby(features[repeated], sort=False)
    merged = values[:, first]
    merged[:, repeated[first]] = copies.agg("max" if kind == "mutation" else "mean").to_numpy().T
    return pd.DataFrame(merged, table.index, features[first], copy=False)


@dataclass(frozen=True, eq=False)
class Written:
    """A layer or covariate as its file has it, so that a model can read it again in its own way."""

    #: Patients by features, with any copies of a feature; or a covariate's cells.
    values: pd.DataFrame | pd.Series
    reading: Reading
    #: What the reading made of the values. A cohort that holds anything else has been changed since.
    result: pd.DataFrame | pd.Series
    #: What settled the scale: ``values``, the study file's ``key``, or the name of a sample file's ``column``.
    settled_by: str = "values"

    def is_source_of(self, table: pd.DataFrame | pd.Series) -> bool:
        """Tell whether a cohort's table is the result, or a part of it."""
        return table is self.result or bool(table.equals(self.result.reindex_like(table)))

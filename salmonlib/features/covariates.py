"""Turning clinical covariates into numbers, by what the training patients show."""

import warnings
from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.storable import Storable
from salmonlib.data.assembly.covariates import is_age
from salmonlib.data.tables.values import category_key
from salmonlib.features.eligibility import marked

#: A child may be scored by a model of adults, but an age up to this has been standardised.
_LARGEST_Z = 3.5


class Column(NamedTuple):
    """A covariate as floats: its values, or its positions among ``levels``. Missing is NaN."""

    values: np.ndarray
    levels: list[str] | None = None
    ordered: bool = True


type Table = pd.DataFrame | Mapping[str, Column]


def as_columns(frame: Table) -> dict[str, Column]:
    """Convert a table once, so that many folds can be encoded without pandas."""
    if not isinstance(frame, pd.DataFrame):
        return dict(frame)
    columns = {}
    for name, series in frame.items():
        if pd.api.types.is_numeric_dtype(series):
            columns[str(name)] = Column(series.to_numpy(float, na_value=np.nan))
        else:
            coded = pd.Categorical(series)
            levels = [str(level) for level in coded.categories]
            columns[str(name)] = Column(np.where(coded.codes < 0, np.nan, coded.codes), levels, coded.ordered)
    return columns


class CovariateEncoder(Storable):
    """Numbers stay, ordered categories become their rank, and others become indicators.

    The first category seen in training is the reference. A missing value, or a category that training did
    not see, becomes the training median, or the training share of each indicator.

    Attributes
    ----------
    names_, sources_ : list of str
        Each output's name, and the covariate that it comes from.
    """

    def fit(self, frame: Table, rows: np.ndarray | slice = slice(None)) -> Self:
        """Learn from the training ``rows`` of a table."""
        self.levels_: dict[str, list[str] | None] = {}
        self.ordered_: dict[str, bool] = {}
        self.fill_: dict[str, np.ndarray] = {}
        self.range_: dict[str, list[float]] = {}
        self.names_: list[str] = []
        self.sources_: list[str] = []
        for name, (values, levels, ordered) in as_columns(frame).items():
            known = np.sort(values[rows][~np.isnan(values[rows])])
            if not len(known):
                continue
            outputs = [name]
            if ordered or levels is None:
                middle = known[(len(known) - 1) // 2 : len(known) // 2 + 1]
                self.fill_[name] = (middle[:1] + middle[-1:]) / 2  # `np.median` is slow over many folds.
                self.range_[name] = [float(known[0]), float(known[-1])]
            else:
                counts = np.bincount(known.astype(int))
                levels = [levels[k] for k in np.flatnonzero(counts)]
                self.fill_[name] = counts[counts > 0][1:] / len(known)
                outputs = [f"{name}: {level}" for level in levels[1:]]
            self.levels_[name], self.ordered_[name] = levels, ordered
            self.names_ += outputs
            self.sources_ += [name] * len(outputs)
        return self

    def transform(self, frame: Table) -> np.ndarray:
        """Return an array of shape (patients, outputs), without missing values."""
        columns = as_columns(frame)
        sizes = [len(frame)] if isinstance(frame, pd.DataFrame) else [len(c.values) for c in columns.values()]
        parts = [np.zeros((max(sizes, default=0), 0))]
        for name, levels in self.levels_.items():
            values = self._values(name, columns[name])[:, None]
            coded = values if self.ordered_[name] else values == np.arange(1, len(levels or ()))
            parts.append(np.where(np.isnan(values), self.fill_[name], coded))
        return np.hstack(parts)

    def _values(self, name: str, column: Column) -> np.ndarray:
        """Return the values, with categories renumbered as in training."""
        levels = self.levels_[name]
        if levels is None or column.levels is None or levels == column.levels:
            return column.values
        known = {category_key(level): k for k, level in enumerate(levels)}
        codes = np.array([known.get(category_key(level), np.nan) for level in column.levels] + [np.nan])
        return codes[np.nan_to_num(column.values, nan=-1).astype(int)]

    def reasons(self, frame: Table, burdens: Collection[str] = ()) -> dict[int, str]:
        """Say, by position, whose covariates cannot mean what they did in training. Report unseen categories."""
        columns = as_columns(frame)
        reasons: dict[int, str] = {}
        known = {}
        for name, levels in self.levels_.items():
            if name not in columns:
                raise InputError(f"The model needs the covariate {name!r}. {suggest(name, columns)}")
            column = columns[name]
            if levels is None:
                low, high = self.range_[name]
                reasons |= _out_of_range(name, column.values, low, high, name in burdens)
            miscoded = _miscoded(column, levels)
            trained = "a number" if levels is None else f"one of {some(levels, 6)}"
            reasons |= marked(
                miscoded, f"In training, the covariate {name!r} was {trained}. Code it in the same way."
            )
            known[name] = ~np.isnan(self._values(name, column)) | miscoded
            unseen = ~np.isnan(column.values) & ~known[name]
            if column.levels and unseen.any():
                names = some(column.levels[int(k)] for k in np.unique(column.values[unseen]))
                message = (
                    f"Training did not see {name} = {names}, so it is missing for {unseen.sum()} patients."
                )
                warnings.warn(message, stacklevel=2)
        if clinical := [name for name in known if name not in burdens]:
            has_none = ~np.any([known[name] for name in clinical], axis=0)
            message = f"Every covariate is missing. The model needs at least one of {some(clinical, 8)}."
            reasons |= marked(has_none, message)
        return reasons


def _miscoded(column: Column, levels: list[str] | None) -> np.ndarray:
    """Mark the words in a covariate that was numbers, and the numbers in one that was words."""
    if (levels is None) != (column.levels is None):
        return ~np.isnan(column.values)
    if levels is None or column.levels is None:
        return np.isinf(column.values)
    if any(level.isdecimal() for level in levels):
        return np.zeros(len(column.values), bool)
    return np.isin(column.values, [k for k, level in enumerate(column.levels) if level.isdecimal()])


def _out_of_range(name: str, values: np.ndarray, low: float, high: float, is_burden: bool) -> dict[int, str]:
    """Find the implausible values of a number that ran from ``low`` to ``high`` in training."""
    room = 3 * (high - low) or np.inf
    least = low - room
    if low >= max(5, high / 10) and not is_burden:  # Like an adult's age, it stays well clear of zero.
        least = min(low / 2, _LARGEST_Z) if is_age(name) else max(low / 5, least)
    elif low == 0 or low >= 1:  # Like a count, it is never negative.
        least = max(0, least)
    return marked(
        (values < least) | (values > high + room),
        f"The covariate {name!r} is on another scale: it is far outside the {low:g} to {high:g} of "
        "training. Check its unit, and list any code for missing under `missing:`.",
    )

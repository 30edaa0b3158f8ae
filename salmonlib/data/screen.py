"""A drug screen: cell lines, their omics layers and their responses."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.matching import selected
from salmonlib.data.cohort import Origin


class DrugScreen:
    """Cell lines in rows, with one index shared by every table.

    Parameters
    ----------
    layers : dict of DataFrame
        Lines by features. A line that lacks a layer has a row of NaN, or no row.
    response : DataFrame, optional
        Lines by drugs: ln IC50, so lower is more sensitive, and NaN where it was not measured. Its
        rows are the screen's lines. Leave it out for lines that are only to be predicted.
    tissue : Series, optional
        Each line's tissue; for GDSC, its TCGA label. No model sees it.
    origin : Origin, optional
        The screen's name and terms, and the lines that were left out.
    """

    def __init__(
        self,
        layers: Mapping[str, pd.DataFrame],
        response: pd.DataFrame | None = None,
        tissue: pd.Series | None = None,
        origin: Origin | None = None,
    ) -> None:
        if not layers:
            raise InputError("A screen needs at least one layer, as a DataFrame with cell lines in rows.")
        layers = {name: _numbers(f"Layer {name!r}", table) for name, table in layers.items()}
        response = None if response is None else _numbers("The response table", response)
        first, *others = layers.values() if response is None else [response]
        self.lines: pd.Index = first.index.append([t.index for t in others]).unique().rename("line")
        self.response = pd.DataFrame(index=self.lines) if response is None else response.astype(float)
        self.response = self.response.rename_axis(index="line", columns="drug")
        self.layers = {name: self._aligned(f"Layer {name!r}", table) for name, table in layers.items()}
        labels = pd.Series(np.nan, self.lines, dtype=object) if tissue is None else tissue
        if not isinstance(labels, pd.Series) or labels.index.has_duplicates:
            raise InputError("`tissue` must be a Series that is indexed by cell line, with each line once.")
        self.tissue: pd.Series = self._aligned("`tissue`", labels).rename("tissue")
        self.origin = origin or Origin(name="your screen")

    def _aligned(self, name: str, table: Any) -> Any:
        if len(self.lines) and not self.lines.isin(table.index).any():
            raise InputError(
                f"{name} has no row for the lines {some(self.lines)}; its rows are {some(table.index)}. "
                "Every table needs cell lines in rows, under the same names."
            )
        return table.reindex(self.lines, copy=False).set_axis(self.lines, copy=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def drugs(self) -> pd.Index:
        """The names of the drugs."""
        return self.response.columns

    def subset(self, lines: Iterable[Any] | None = None, drugs: Iterable[str] | None = None) -> "DrugScreen":
        """Return the screen of these lines and drugs, in this order. Unset keeps them all."""
        rows, columns = _positions(self.lines, lines, "lines"), _positions(self.drugs, drugs, "drugs")
        layers = {name: table.iloc[rows] for name, table in self.layers.items()}
        return DrugScreen(layers, self.response.iloc[rows, columns], self.tissue.iloc[rows], self.origin)

    def lines_of(self, tissue: str) -> pd.Index:
        """Return the lines of one tissue, whatever the case of its name. ``all`` gives every line."""
        if tissue.casefold() == "all":
            return self.lines
        found = self.tissue.notna() & (self.tissue.astype(str).str.casefold() == tissue.casefold())
        if not found.any():
            known = ["all", *self.tissue.value_counts().index]
            raise InputError(f"The screen has no lines of the tissue {tissue!r}. {suggest(tissue, known)}")
        return self.lines[found]

    def profiled(self, layers: Iterable[str]) -> np.ndarray:
        """Return whether each line has a measurement in any of these layers."""
        tables = [self.layers[name].to_numpy() for name in layers if name in self.layers]
        return np.any([np.zeros(len(self), bool), *(~np.isnan(each).all(axis=1) for each in tables)], axis=0)

    def best_covered(self, drugs: int) -> pd.Index:
        """Return the drugs that were measured in the most lines. Their responses play no part."""
        return self.response.count().sort_values(ascending=False, kind="stable").index[:drugs]

    def fingerprint(self) -> str:
        """Hash everything that an analysis can depend on."""
        digest = hashlib.sha256(self.tissue.to_csv().encode())
        for name, table in [*self.layers.items(), ("response", self.response)]:
            digest.update(repr((name, list(table))).encode())
            digest.update(table.to_numpy().tobytes())
        return digest.hexdigest()

    def __repr__(self) -> str:
        layers = ", ".join(f"{name} ({table.shape[1]:,})" for name, table in self.layers.items())
        return f"<DrugScreen: {len(self):,} lines, {len(self.drugs):,} drugs; layers: {layers}>"


def _numbers(name: str, table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{name} must be a DataFrame with cell lines in rows.")
    columns = table.columns.map(str)
    for what, labels in (("lines", table.index), ("columns", columns)):
        if labels.has_duplicates:
            raise InputError(f"{name} repeats the {what} {some(labels[labels.duplicated()])}. Keep one each.")
    dtypes = set(table.dtypes)
    if not all(map(pd.api.types.is_numeric_dtype, dtypes)):
        text = table.select_dtypes(exclude=["number", "bool"])
        raise InputError(f"{name} has columns that are not numbers: {some(text)}.")
    values = table.to_numpy(np.float32 if dtypes == {np.dtype(np.float32)} else float, na_value=np.nan)
    if np.isinf(values).any():
        raise InputError(f"{name} has infinite values, as the log of zero gives. Make them missing.")
    return pd.DataFrame(values, table.index, columns, copy=False)


def _positions(known: pd.Index, wanted: Iterable[Any] | None, what: str) -> Any:
    if wanted is None:
        return slice(None)
    names = selected(known, wanted)
    positions = known.get_indexer(names)
    if len(absent := names[positions < 0]):
        raise InputError(f"The screen has no {what} {some(absent)}. {suggest(absent[0], known)}")
    return positions


def join_keys(names: Iterable[object]) -> pd.Index:
    """Return the form in which names of lines or drugs join: upper case, without punctuation or spaces."""
    return pd.Index([re.sub(r"[\W_]", "", str(name)).upper() for name in names], dtype=object)


def wide_response(lines: pd.Series, drugs: pd.Series, values: pd.Series) -> pd.DataFrame:
    """Turn one row per measurement into lines by drugs. Repeats of a line and drug are averaged."""
    return values.groupby([lines.rename("line"), drugs.str.strip().rename("drug")]).mean().unstack()

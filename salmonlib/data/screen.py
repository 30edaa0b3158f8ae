"""A drug screen: cell lines, their omics layers and their responses."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data import frames
from salmonlib.data.cohort import Origin


class DrugScreen:
    """The cell lines of a drug screen: their omics layers and their responses, under one index.

    Tables are matched by their index, never by position. To read a screen from files, use `load_drug_screen`.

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

    Attributes
    ----------
    lines, drugs : Index
        The names, in the order of every table's rows and of the columns of ``response``.
    layers : dict of DataFrame
        Floats, of shape (lines, features).
    response : DataFrame
        ln IC50, of shape (lines, drugs). It has no columns if it was not given.
    tissue : Series
        Each line's tissue, or NaN.
    origin : Origin
        Its ``dropped`` lists the lines that were left out, with the reason.

    Examples
    --------
    >>> lines = ["MCF7", "T47D", "A549"]
    >>> screen = sl.DrugScreen(
    ...     layers={"mrna": pd.DataFrame({"ESR1": [9.1, 8.7, 2.2], "EGFR": [3.0, 4.5, 8.4]}, lines)},
    ...     response=pd.DataFrame({"Tamoxifen": [1.2, 1.9, 3.8], "Erlotinib": [3.1, np.nan, 1.4]}, lines),
    ...     tissue=pd.Series(["BRCA", "BRCA", "LUAD"], lines),
    ... )
    >>> screen.subset(screen.lines_of("brca"))
    <DrugScreen: 2 lines, 2 drugs; layers: mrna (2)>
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
        if response is None:
            first, *others = (table.index for table in layers.values())
            response = pd.DataFrame(index=first.append(others).unique())
        response = _numbers("The response table", response).astype(float)
        self.response = response.rename_axis(index="line", columns="drug")
        self.lines: pd.Index = self.response.index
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

    def subset(self, lines: Iterable[Any] | None = None, drugs: Iterable[str] | None = None) -> DrugScreen:
        """Choose lines and drugs.

        Parameters
        ----------
        lines, drugs : list, Index or boolean Series, optional
            The names, or a Series that is True for those to keep. By default all are kept.

        Returns
        -------
        DrugScreen
            Those lines and drugs, in the order of the names.
        """
        rows = slice(None) if lines is None else frames.positions_of(self.lines, lines, "lines")
        columns = slice(None) if drugs is None else frames.positions_of(self.drugs, drugs, "drugs")
        layers = {name: table.iloc[rows] for name, table in self.layers.items()}
        return DrugScreen(layers, self.response.iloc[rows, columns], self.tissue.iloc[rows], self.origin)

    def lines_of(self, tissue: str) -> pd.Index:
        """Find the lines of one tissue.

        Parameters
        ----------
        tissue : str
            Its name, in any case, or ``all``.

        Returns
        -------
        Index
            The names of the lines.
        """
        if tissue.casefold() == "all":
            return self.lines
        found = self.tissue.notna() & (self.tissue.astype(str).str.casefold() == tissue.casefold())
        if not found.any():
            known = ["all", *self.tissue.value_counts().index]
            raise InputError(f"The screen has no lines of the tissue {tissue!r}. {suggest(tissue, known)}")
        return self.lines[found]

    def coverage(self) -> pd.DataFrame:
        """Tell which lines have each layer.

        Returns
        -------
        DataFrame of shape (lines, layers)
            True where the line has any value in the layer.
        """
        return pd.DataFrame(
            {name: frames.has_layer(table) for name, table in self.layers.items()}, self.lines
        )

    def profiled(self, layers: Iterable[str]) -> np.ndarray:
        """Tell which lines have any of some layers.

        Parameters
        ----------
        layers : collection of str
            Their names. No line has a layer that the screen lacks.

        Returns
        -------
        ndarray of shape (lines,)
            True where the line has a value in at least one of them.
        """
        return self.coverage().filter(items=list(layers)).any(axis=1).to_numpy()

    def best_covered(self, drugs: int) -> pd.Index:
        """Find the drugs that were measured in the most lines. The values of their responses play no part.

        Parameters
        ----------
        drugs : int
            How many to find.

        Returns
        -------
        Index
            Their names, the most often measured first.
        """
        return self.response.count().sort_values(ascending=False, kind="stable").index[:drugs]

    def fingerprint(self) -> str:
        """Hash everything that a fitted model or an analysis can take from the screen.

        Returns
        -------
        str
            A SHA-256 of the layers, responses and tissues with their labels, the same in every process.
        """
        return frames.content_hash(self.layers, self.response, self.tissue)

    def _headline(self) -> str:
        return f"{len(self):,} lines, {len(self.drugs):,} drugs"

    def _repr_html_(self) -> str:
        parts = frames.layer_parts(self.layers, kinds={})
        if len(self.drugs):
            measured = self.response.count(axis=1)
            parts.append(("ln IC50", "response", f"{measured.sum():,} measurements", (measured > 0).sum()))
        if labelled := self.tissue.count():
            parts.append(("tissue", "annotation", f"{self.tissue.nunique():,} categories", labelled))
        return frames.summary_html(f"{self.origin.name}: {self._headline()}", parts, "Lines")

    def __repr__(self) -> str:
        layers = ", ".join(f"{name} ({table.shape[1]:,})" for name, table in self.layers.items())
        return f"<DrugScreen: {self._headline()}; layers: {layers}>"


def _numbers(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return frames.as_floats(name, frames.checked_labels(name, table, "cell lines"))


def join_keys(names: Iterable[object]) -> pd.Index:
    """Return the form in which names of lines or drugs join: upper case, without punctuation or spaces."""
    return pd.Index([re.sub(r"[\W_]", "", str(name)).upper() for name in names], dtype=object)


def wide_response(lines: pd.Series, drugs: pd.Series, values: pd.Series) -> pd.DataFrame:
    """Turn one row per measurement into lines by drugs. Repeats of a line and drug are averaged."""
    return values.groupby([lines.rename("line"), drugs.str.strip().rename("drug")]).mean().unstack()

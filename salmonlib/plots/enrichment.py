"""Figures of gene-set enrichment."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.data.genes.gene_sets import BUNDLED
from salmonlib.interpret.labels import module_name
from salmonlib.plots.theme import GREY, PALETTE, check_table, new_axes, rows_height, shorten, wrapped

__all__ = ["enrichment"]


def enrichment(table: pd.DataFrame, fdr: float | None = None, top: int = 15) -> Axes:
    """Draw the evidence for each term as a bar, coloured by library.

    Parameters
    ----------
    table : DataFrame
        The rows to draw, in order, from `enrich` or `Modules.enrich`.
    fdr : float, optional
        The false discovery rate, at which a dashed line is drawn.
    top : int
        Most rows to draw.

    Returns
    -------
    Axes
        A bar's length is minus the logarithm of ``q``. Beside it is how many of the group's genes the term covers.

    Examples
    --------
    >>> genes = cohort.layers["mrna"].columns
    >>> axes = sl.plot.enrichment(sl.enrich(genes[:200], genes, "hallmark"), fdr=0.05)
    """
    check_table(table, ["term", "q"], "the table of `sl.enrich`")
    if table.empty:
        raise InputError("This table has no term to draw. `enrich` lists only the sets that share a gene.")
    table = table.head(top)
    if "module" in table:
        table = table.assign(group=list(map(module_name, table["layer"], table["module"], strict=True)))
    axes = new_axes(rows_height(len(table)) + 0.05 * len(table) + 0.4)
    rows = np.arange(len(table))
    strength = -np.log10(table["q"].clip(lower=1e-300).to_numpy())
    for number, library in enumerate(dict.fromkeys([*BUNDLED, *table["library"]])):
        if not (own := (table["library"] == library).to_numpy()).any():
            continue
        colour = PALETTE[number % len(PALETTE)]
        bars = axes.barh(rows[own], strength[own], 0.7, color=colour, label=shorten(library, 20).lstrip("_"))
        shared = [f"{row.overlap} of {row.group_size}" for row in table[own].itertuples()]
        axes.bar_label(bars, shared, padding=3, fontsize=8)
    named = table["term"]
    if table["group"].nunique() > 1:
        named = named + table["group"].map(lambda group: f", in {shorten(group, 20)}")
    if fdr:
        axes.axvline(-np.log10(fdr), color=GREY, linestyle="--", linewidth=1)
    axes.set_yticks(rows, [wrapped(name, 48) for name in named], fontsize=9, linespacing=1)
    axes.set(xlabel="Evidence (−log₁₀ q)", ylim=(len(table) - 0.4, -0.6))
    axes.margins(x=0.25)
    axes.grid(axis="y", visible=False)
    axes.figure.legend(loc="outside upper right", ncols=4)
    return axes

"""Figures of gene-set enrichment."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.data.genes.gene_sets import BUNDLED
from salmonlib.plots.theme import GREY, PALETTE, new_axes, rows_height, shorten


def terms(table: pd.DataFrame, fdr: float | None = None) -> Axes:
    """Draw a bar for each row of an ``enrich`` table, in order, coloured by library.

    A row is named by its ``term``, after its ``group`` where the table has several.
    """
    axes = new_axes(rows_height(len(table)) + 0.4)
    rows = np.arange(len(table))
    strength = -np.log10(table["q"].clip(lower=1e-300).to_numpy())
    for number, library in enumerate(dict.fromkeys([*BUNDLED, *table["library"]])):
        if not (own := (table["library"] == library).to_numpy()).any():
            continue
        colour = PALETTE[number % len(PALETTE)]
        bars = axes.barh(rows[own], strength[own], 0.7, color=colour, label=shorten(library, 20).lstrip("_"))
        shared = [f"{row.overlap} of {row.group_size}" for row in table[own].itertuples()]
        axes.bar_label(bars, shared, padding=3, fontsize=8)
    several = table["group"].nunique() > 1
    named = table["term"].map(lambda term: shorten(term, 38 if several else 52))
    if several:
        named = table["group"].map(lambda group: shorten(group, 14)) + ": " + named
    if fdr:
        axes.axvline(-np.log10(fdr), color=GREY, linestyle="--", linewidth=1)
    axes.set_yticks(rows, named, fontsize=9)
    axes.set(xlabel="Evidence (−log₁₀ q)", ylim=(len(table) - 0.4, -0.6))
    axes.margins(x=0.25)
    axes.grid(axis="y", visible=False)
    axes.figure.legend(loc="outside upper right", ncols=4)
    return axes

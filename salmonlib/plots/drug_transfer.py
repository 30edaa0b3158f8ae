"""Figures of a drug model that is carried from cell lines to patients."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.scores import labelled_rows, legend_above
from salmonlib.plots.theme import BLUE, GREY, ORANGE, RED, new_axes, panels, rows_height, shorten


def footing(projection: pd.DataFrame) -> Axes:
    """Draw each ``source`` in two principal components, with a panel for each ``step``."""
    grid = panels(1, 2, 3.5)
    for axes, (step, both) in zip(grid, projection.groupby("step", sort=False), strict=True):
        for source, colour, marker, size in (("patients", BLUE, "o", 6), ("lines", ORANGE, "^", 18)):
            own = both[both["source"] == source]
            axes.scatter(own["x"], own["y"], size, colour, marker=marker, linewidths=0, label=source)
        axes.set(title=f"{step.capitalize()} matching", xlabel="Component 1", ylabel="Component 2")
    legend_above(grid[0])
    return grid[0]


def ranking(table: pd.DataFrame, most: int = 7) -> Axes:
    """Draw the ``shift`` of the first and the last few rows of a ranking of drugs."""
    ends = table if len(table) <= 2 * most else pd.concat([table.head(most), table.tail(most)])
    axes = labelled_rows(ends["drug"].to_list(), "Shift from the typical patient (SD)", 0)
    axes.barh(range(len(ends)), ends["shift"], 0.7, color=np.where(ends["shift"] < 0, BLUE, ORANGE))
    return axes


def responses(table: pd.DataFrame) -> Axes:
    """Draw each ``drug``'s ``accuracy`` with its interval, beside ``always`` and the ``drug_mean``."""
    labels: list[object] = [
        f"{shorten(r.drug, 18)} ({r.responders} of {r.patients})" for r in table.itertuples()
    ]
    axes = labelled_rows(labels, "Share of calls right", None, new_axes(rows_height(len(table)) + 0.6))
    rows = np.arange(len(table))
    axes.hlines(rows, table["low"], table["high"], BLUE)
    axes.plot(table["accuracy"], rows, "o", color=BLUE, label="model")
    axes.plot(table["drug_mean"], rows + 0.25, "x", color=GREY, label="drug's mean")
    axes.plot(table["always"], rows - 0.25, "v", color=RED, label='always "responds"')
    axes.set_xlim(-0.03, 1.03)
    legend_above(axes)
    return axes


def walk(table: pd.DataFrame, title: str) -> Axes:
    """Draw GSEA's running ``sum`` by ``rank``, with a tick for each ``member`` of the set."""
    axes = new_axes(3.2)
    axes.plot(table["rank"], table["sum"], color=BLUE)
    members = table.loc[table["member"], "rank"]
    axes.vlines(members, 0, 0.07, GREY, transform=axes.get_xaxis_transform(), linewidth=1)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(title=shorten(title, 64), xlabel="Rank by NCA, best first", ylabel="Running sum")
    axes.margins(y=0.15)
    return axes

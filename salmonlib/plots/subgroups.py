"""Figures that set groups of patients side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.scores import labelled_rows, legend_above
from salmonlib.plots.theme import PALETTE, new_axes, rows_height, shorten


def paired_intervals(table: pd.DataFrame, label: str, hue: str) -> Axes:
    """Draw concordances (``mean``, ``low``, ``high``) in a row per ``label``, with a colour per ``hue``."""
    labels, series = list(table[label].unique()), list(table.groupby(hue, sort=False))
    axes = new_axes(rows_height(len(labels)) + 0.2 * len(labels) + 0.3)
    labelled_rows(labels, "Concordance on unseen patients", 0.5, axes)
    for k, (name, part) in enumerate(series):
        rows = part[label].map(labels.index) + 0.28 * (k - (len(series) - 1) / 2)
        axes.hlines(rows, part["low"], part["high"], color=PALETTE[k], linewidth=2)
        axes.plot(part["mean"], rows, "osD"[k % 3], color=PALETTE[k], label=name)
    legend_above(axes)
    return axes


def grid(table: pd.DataFrame) -> Axes:
    """Shade the ``mean`` loss of each ``input`` in each ``group``, starred where ``low`` to ``high`` excludes 0."""
    order = {"index": table["input"].unique(), "columns": table["group"].unique()}
    mean, low, high = (
        table.pivot(index="input", columns="group", values=name).reindex(**order).to_numpy()
        for name in ("mean", "low", "high")
    )
    axes, limit = new_axes(rows_height(len(mean)) + 0.9), max(np.nanmax(np.abs(mean)), 1e-3)
    image = axes.imshow(mean, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    crowded = mean.shape[1] > 4
    for (row, column), value in np.ndenumerate(mean):
        text = f"{round(value, 3 - crowded) + 0:.{3 - crowded}f}".replace("-", "−")
        text += "*" * bool(low[row, column] > 0 or high[row, column] < 0)
        colour = "white" if abs(value) > 0.6 * limit else "black"
        axes.text(column, row, text, ha="center", va="center", fontsize=8 if crowded else 9, color=colour)
    axes.set_yticks(range(len(mean)), [shorten(name, 54) for name in order["index"]], fontsize=9)
    axes.set_xticks(range(mean.shape[1]), [shorten(name, 16) for name in order["columns"]], fontsize=9)
    axes.tick_params(length=0)
    axes.tick_params(axis="x", labelrotation=90 * (mean.shape[1] > 3))
    axes.grid(visible=False)
    axes.figure.colorbar(image, location="bottom", label="Concordance lost", aspect=30)
    return axes

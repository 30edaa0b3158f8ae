"""What the measurements look like before and after the filters."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, check_table, panels, shorten

__all__ = ["histograms", "mean_and_spread"]

_COLOURS = {
    "kept": BLUE,
    "low mean": ORANGE,
    "low variance": "black",
    "often missing": PURPLE,
    "constant": GREY,
    "rarely mutated": GREEN,
}


def _facets(names: Sequence[object], x: str, y: str, height: float) -> list[Axes]:
    """Make a titled panel for each name, three to a row, with the axis labels in common."""
    if not names:
        raise InputError("There is nothing to draw: give at least one layer or column that has values.")
    columns = 2 if len(names) == 4 else min(3, len(names))
    rows = math.ceil(len(names) / columns)
    grid = panels(rows, columns, 0.8 + height * rows)
    for spare in grid[len(names) :]:
        spare.remove()
    grid[0].figure.supxlabel(x, fontsize=11)
    grid[0].figure.supylabel(y, fontsize=11)
    for axes, name in zip(grid, names, strict=False):
        axes.set_title(shorten(name, 20))
    return grid[: len(names)]


def histograms(
    data: Mapping[str, pd.DataFrame] | pd.DataFrame,
    axis: str = "Value",
    counted: str = "values",
    bins: int = 50,
) -> Axes:
    """Draw a histogram of each layer, or of each column of a table.

    Parameters
    ----------
    data : dict of DataFrame, or DataFrame
        Such as a cohort's ``layers`` or its ``burdens``. Missing values are left out.
    axis, counted : str
        What the horizontal axis says, and what the vertical one is a share of.
    bins : int
        The number of bars.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> axes = sl.plot.histograms(cohort.layers)
    """
    grid = _facets(list(data), axis, f"Share of {counted}", 1.9)
    for axes, name in zip(grid, data, strict=True):
        values = data[name].to_numpy()
        counts, edges = np.histogram(values[~np.isnan(values)], bins)
        axes.stairs(counts / (counts.sum() or 1), edges, fill=True, color=BLUE)
    return grid[0]


def mean_and_spread(features: pd.DataFrame) -> Axes:
    """Draw each feature's standard deviation against its mean, coloured by what the filters do with it.

    Parameters
    ----------
    features : DataFrame
        The result of `filter_features`.

    Returns
    -------
    Axes
        The first of the panels, of which each layer has one.

    Examples
    --------
    >>> axes = sl.plot.mean_and_spread(sl.filter_features(cohort))
    """
    check_table(features, ["layer", "status"], "the table of `sl.filter_features`")
    layers, dots = dict(list(features.groupby("layer", sort=False))), {}
    grid = _facets(list(layers), "Mean over patients (the layer's units)", "Standard deviation", 2.4)
    for axes, layer in zip(grid, layers.values(), strict=True):
        style: dict[str, Any] = {
            "ms": 1.8 if len(layer) > 1000 else 3,
            "mew": 0,
            "alpha": 0.6,
            "rasterized": True,
        }
        for status, part in layer.groupby("status"):
            (dots[status],) = axes.plot(part["mean"], part["deviation"], "o", color=_COLOURS[status], **style)
    legend = grid[0].figure.legend(dots.values(), dots, loc="outside upper right", ncols=4, handletextpad=0.1)
    for line in legend.get_lines():
        line.set(markersize=7, alpha=1)
    return grid[0]

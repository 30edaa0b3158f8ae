"""What the measurements look like before and after the filters."""

import math

import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, panels, shorten

_FATES = {
    "kept": BLUE,
    "low mean": ORANGE,
    "low variance": "black",
    "often missing": PURPLE,
    "constant": GREY,
    "rarely mutated": GREEN,
}


def _facets(table: pd.DataFrame, by: str, x: str, y: str, height: float) -> list[tuple[Axes, pd.DataFrame]]:
    """Make a titled panel for each value of a column, three to a row, with the axis labels in common."""
    groups = list(table.groupby(by, sort=False))
    columns = 2 if len(groups) == 4 else min(3, len(groups))
    rows = math.ceil(len(groups) / columns)
    grid = panels(rows, columns, 0.8 + height * rows)
    for spare in grid[len(groups) :]:
        spare.remove()
    grid[0].figure.supxlabel(x, fontsize=11)
    grid[0].figure.supylabel(y, fontsize=11)
    for axes, (name, _) in zip(grid, groups, strict=False):
        axes.set_title(shorten(name, 20))
    return [(axes, part) for axes, (_, part) in zip(grid, groups, strict=False)]


def histograms(table: pd.DataFrame, axis: str, counted: str = "values") -> Axes:
    """Draw a histogram per ``panel`` from its bins' ``left`` and ``right`` ends and their ``share``."""
    facets = _facets(table, "panel", axis, f"Share of {counted}", 1.9)
    for axes, bins in facets:
        axes.stairs(bins["share"], [*bins["left"], bins["right"].iloc[-1]], fill=True, color=BLUE)
    return facets[0][0]


def mean_and_spread(table: pd.DataFrame) -> Axes:
    """Draw each feature's ``deviation`` against its ``mean``, by ``layer``, coloured by its ``fate``."""
    facets, handles = (
        _facets(table, "layer", "Mean over patients (the layer's units)", "Standard deviation", 2.4),
        {},
    )
    for axes, features in facets:
        for fate, part in features.groupby("fate"):
            size = 1.8 if len(features) > 1000 else 3
            (handles[fate],) = axes.plot(
                part["mean"],
                part["deviation"],
                "o",
                color=_FATES[str(fate)],
                ms=size,
                mew=0,
                alpha=0.6,
                rasterized=True,
            )
    legend = facets[0][0].figure.legend(
        handles.values(), map(str, handles), loc="outside upper right", ncols=4, handletextpad=0.1
    )
    for line in legend.get_lines():
        line.set(markersize=7, alpha=1)
    return facets[0][0]

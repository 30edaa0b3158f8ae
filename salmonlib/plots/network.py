"""SALMON's architecture, and the weight that the inner folds gave its candidates."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, new_axes, rows_height, shorten

_COLOURS = (BLUE, GREEN, ORANGE, PURPLE, SKY, RED)
_NODES = 5


def diagram(table: pd.DataFrame) -> Axes:
    """Draw a row per ``source``, with its ``text``, its ``inputs`` and its hidden ``units`` (0 for none)."""
    axes = new_axes(0.7 + 1.1 * len(table))
    head = (0.86, -(len(table) - 1) / 2)
    for row, (source, text, inputs, units) in enumerate(
        table[["source", "text", "inputs", "units"]].to_numpy()
    ):
        colour = _COLOURS[row % len(_COLOURS)] if units else GREY
        left, middle = (
            -row + 0.16 * (np.arange(n) - (n - 1) / 2) for n in (min(inputs, _NODES), min(units, _NODES - 1))
        )
        links = [((0.4, 0.6), (a, b)) for a in left for b in middle]
        links += [((0.6, head[0]), (b, head[1])) for b in middle] or [
            ((0.4, head[0]), (a, head[1])) for a in left
        ]
        for xs, ys in links:
            axes.plot(xs, ys, color=colour, linewidth=0.7, alpha=0.55)
        if units:
            axes.plot((0.4, 0.6, head[0]), (left[0], -row - 0.42, head[1]), "--", color=colour, linewidth=1.2)
            axes.text(0.6, middle[-1] + 0.09, f"{units} units", ha="center", fontsize=9)
        axes.plot(np.full(len(left), 0.4), left, "s", color=colour, markersize=7)
        axes.plot(
            np.full(len(middle), 0.6),
            middle,
            "o",
            color=colour,
            markerfacecolor="white",
            markersize=9,
            mew=1.6,
        )
        axes.text(0.36, -row + 0.12, shorten(source, 22), ha="right", fontweight="bold")
        axes.text(0.36, -row + 0.05, text, ha="right", va="top", fontsize=10)
    axes.plot(*head, "o", color="#222222", markersize=26)
    axes.text(*head, "Σ", color="white", ha="center", va="center", fontsize=14)
    axes.annotate("risk", head, (0.985, head[1]), va="center", arrowprops={"arrowstyle": "<-", "shrinkB": 13})
    for x, title in ((0.4, "Inputs"), (0.6, "Branches"), (head[0], "Cox head")):
        axes.text(x, 0.62, title, ha="center", color="#444444")
    axes.set(xlim=(0.04, 1.05), ylim=(0.45 - len(table), 0.8))
    axes.set_axis_off()
    return axes


def weights(table: pd.DataFrame) -> Axes:
    """Draw a table of shares that sum to one as shaded cells, with the names of its index and columns."""
    axes = new_axes(rows_height(len(table)) + 0.12 * len(table) + 0.2)
    axes.imshow(table, cmap="Blues", vmin=0, vmax=(top := np.nanmax(table)), aspect="auto")
    for (row, column), share in np.ndenumerate(table.to_numpy()):
        if not np.isnan(share):
            axes.text(
                column,
                row,
                f"{share:.0%}",
                ha="center",
                va="center",
                color="white" if share > 0.6 * top else "black",
            )
    axes.set_xticks(range(table.shape[1]), [str(name).replace(" ", "\n") for name in table.columns])
    axes.set_yticks(range(len(table)), [shorten(name, 20) for name in table.index])
    axes.set(xlabel=table.columns.name, ylabel=table.index.name)
    axes.grid(visible=False)
    return axes

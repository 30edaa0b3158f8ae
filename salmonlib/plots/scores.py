"""Scores of several models or inputs, one row each."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.theme import BLUE, GREY, PALETTE, new_axes, rows_height, shorten


def labelled_rows(labels: list[object], axis: str, reference: float | None, axes: Axes | None = None) -> Axes:
    """Return axes with one labelled row per item, from the top down, and a dashed line at ``reference``."""
    wrapped = [textwrap.fill(shorten(label, 200), 32, max_lines=2, placeholder="…") for label in labels]
    axes = axes or new_axes(rows_height(len(labels)) + 0.1 * len(labels) * any("\n" in w for w in wrapped))
    axes.set_yticks(range(len(labels)), wrapped, linespacing=1)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=axis)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=6)
    if reference is not None:
        axes.axvline(reference, color=GREY, linestyle="--", linewidth=1)
    return axes


def legend_above(axes: Axes, columns: int = 3) -> None:
    """Put the legend over the figure, where it covers no data."""
    axes.figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper right", ncols=columns, handletextpad=0.3
    )


def by_fold(
    table: pd.DataFrame,
    label: str,
    value: str,
    axis: str,
    reference: float | None = None,
    mark: str | None = None,
) -> Axes:
    """Draw each fold's ``value`` as a dot and their mean as a bar, in a row per ``label``.

    ``mark`` names a column with one more value per row, such as a published one, drawn as a diamond.
    """
    groups = list(table.groupby(label, sort=False, observed=True))
    axes = labelled_rows([name for name, _ in groups], axis, reference)
    for row, (_, folds) in enumerate(groups):
        first = "" if row == 0 else "_"
        offsets = np.linspace(-0.2, 0.2, len(folds) + 2)[1:-1]
        axes.plot(
            folds[value],
            row + offsets,
            "o",
            color=BLUE,
            alpha=0.5,
            markersize=4.5,
            mew=0,
            label=first + "one fold",
        )
        axes.plot(folds[value].mean(), row, "|", color="black", markersize=15, mew=2, label=first + "mean")
    if mark:
        marks = [folds[mark].iloc[0] for _, folds in groups]
        axes.plot(
            marks, range(len(groups)), "D", color=PALETTE[3], markerfacecolor="none", mew=1.5, label=mark
        )
    legend_above(axes)
    return axes


def intervals(
    table: pd.DataFrame, label: str, axis: str, reference: float | None = 0, hue: str | None = None
) -> Axes:
    """Draw each row's ``mean`` with its interval from ``low`` to ``high``, coloured by the column ``hue``."""
    axes = labelled_rows(table[label].tolist(), axis, reference)
    table = table.assign(row=range(len(table)))
    for k, (name, part) in enumerate(table.groupby(hue, sort=False) if hue else [("", table)]):
        colour = PALETTE[k % len(PALETTE)]
        bounded = part[np.isfinite(part["low"]) & np.isfinite(part["high"])]
        axes.hlines(bounded["row"], bounded["low"], bounded["high"], color=colour, linewidth=2)
        axes.plot(
            part["mean"],
            part["row"],
            "osD^vP"[k % 6],
            color=colour,
            markersize=6,
            label=f" {shorten(name, 18)}",
        )
    if hue:
        legend_above(axes, 4)
    return axes

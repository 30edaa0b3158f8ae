"""Modules and their eigengenes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.theme import BLUE, PALETTE, RED, new_axes, panels, shorten


def correlation_blocks(matrix: pd.DataFrame) -> Axes:
    """Draw a correlation matrix; each run of equal labels is named once and outlined."""
    axes, names = new_axes(5.2), matrix.index.to_numpy()
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
    edges = np.r_[0, np.flatnonzero(names[1:] != names[:-1]) + 1, len(names)]
    for edge in edges[1:-1] - 0.5:
        axes.axhline(edge, color="white", linewidth=1.2)
        axes.axvline(edge, color="white", linewidth=1.2)
    middles, labels = (edges[1:] + edges[:-1] - 1) / 2, [shorten(name, 12) for name in names[edges[:-1]]]
    axes.set_xticks(middles, labels)
    axes.set_yticks(middles, labels)
    axes.set(xlabel=shorten(matrix.index.name), ylabel=shorten(matrix.index.name))
    axes.grid(visible=False)
    axes.figure.colorbar(image, label="Correlation over patients", shrink=0.8)
    return axes


def eigengene_profile(table: pd.DataFrame) -> Axes:
    """Draw the first column, the eigengene, over the others, its features, against the index."""
    axes = new_axes()
    lines = axes.plot(table.index, table.to_numpy()[:, 1:], color=BLUE, alpha=0.25, linewidth=1)
    (eigengene,) = axes.plot(table.index, table.iloc[:, 0], color=RED, linewidth=3)
    axes.legend([lines[0], eigengene], ["one feature", "eigengene"])
    axes.set(
        xlabel="Patients, ranked by the eigengene (percentile)", ylabel="Mean level (standard deviations)"
    )
    axes.set_title(shorten(table.columns.name, 65))
    return axes


def gamma_scan(table: pd.DataFrame) -> Axes:
    """Draw ``modules`` and the ``share`` of features in one against ``gamma``, with the ``chosen`` row ringed."""
    left, right = panels(1, 2, 3.2)
    for k, (layer, scan) in enumerate(table.groupby("layer", sort=False)):
        for axes, values in ((left, scan["modules"]), (right, 100 * scan["share"])):
            axes.plot(
                scan["gamma"],
                values,
                "os^D"[k % 4] + "-",
                color=PALETTE[k % 8],
                label=f" {shorten(layer, 16)}",
                clip_on=False,
            )
            axes.plot(
                scan["gamma"][scan["chosen"]],
                values[scan["chosen"]],
                "o",
                color="black",
                mfc="none",
                ms=13,
                clip_on=False,
            )
    left.set(xlabel="γ", ylabel="Modules", ylim=(0, 1.1 * max(table["modules"].max(), 1)))
    left.locator_params(axis="y", integer=True)
    right.set(xlabel="γ", ylabel="Features in a module (%)", ylim=(0, 110 * max(table["share"].max(), 0.01)))
    right.legend()
    return left

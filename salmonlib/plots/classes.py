"""Figures of feature selection and of two-class predictions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter

from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PALETTE, new_axes, panels, rows_height, shorten

__all__ = ["confusion", "leaks", "roc"]

_LINES = ("-", "--", "-.", ":")


def _by_layer(table: pd.DataFrame, height: float) -> list[tuple[Axes, pd.DataFrame]]:
    """Return a titled panel for each ``layer`` with its rows, two panels across."""
    layers = table.groupby("layer", sort=False)
    rows = -(-len(layers) // 2)
    grid = panels(rows, min(2, len(layers)), height * rows)
    for spare in grid[len(layers) :]:
        spare.remove()
    for axes, (name, _) in zip(grid, layers, strict=False):
        axes.set_title(shorten(name, 24))
    return [(axes, own) for axes, (_, own) in zip(grid, layers, strict=False)]


def _bars(table: pd.DataFrame, value: str, label: str, top: int) -> list[Axes]:
    drawn = _by_layer(table, 1 + 0.2 * top)
    for axes, own in drawn:
        best = own.head(top)
        axes.barh(range(len(best)), best[value], color=BLUE)
        axes.set_yticks(range(len(best)), [shorten(name, 16) for name in best["feature"]], size=9)
        axes.set(xlabel=label, ylim=(top - 0.4, -0.6))
        axes.grid(axis="y", visible=False)
    return [axes for axes, _ in drawn]


def weights(table: pd.DataFrame, top: int = 10) -> Axes:
    """Draw the ``weight`` of the first features of each ``layer``."""
    grid = _bars(table, "weight", "NCA weight", top)
    for axes in grid:
        axes.set_xlim(0, 1.05 * table["weight"].max() or 1)
    return grid[0]


def frequencies(table: pd.DataFrame, top: int = 10) -> Axes:
    """Draw the ``share`` of the folds that selected the first features of each ``layer``."""
    grid = _bars(table, "share", "Share of folds", top)
    for axes in grid:
        axes.set_xlim(0, 1)
    return grid[0]


def joint_pair(table: pd.DataFrame, found: np.ndarray) -> Axes:
    """Draw samples by their ``first`` and ``second`` feature and ``label``, beside every feature's weight."""
    left, right = panels(1, 2, 3.2)
    for label, colour, marker in ((False, BLUE, "o"), (True, ORANGE, "^")):
        own = table[table["label"] == label]
        left.scatter(own["first"], own["second"], 12, colour, marker=marker, label=f"class {label:d}")
    left.set(xlabel="Feature 0 (standard deviations)", ylabel="Feature 1 (standard deviations)")
    left.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1), handletextpad=0)
    right.vlines(range(len(found)), 0, found, GREY, linewidth=1)
    right.plot(found, ".", color=GREEN)
    right.set(xlabel="Feature (column number)", ylabel="NCA weight")
    return left


def correlations(matrix: pd.DataFrame) -> Axes:
    """Draw the correlations of features, whose columns are (layer, feature), with lines between the layers."""
    axes = new_axes(4.8)
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest", aspect="auto")
    sizes = matrix.groupby(level="layer", sort=False).size()
    ends, names = sizes.cumsum() - 0.5, [shorten(name, 14) for name in sizes.index]
    for end in ends[:-1]:
        axes.axhline(end, color="black", linewidth=0.8)
        axes.axvline(end, color="black", linewidth=0.8)
    axes.set_xticks(ends - sizes / 2, names, rotation=30 * (len(names) > 3))
    axes.set_yticks(ends - sizes / 2, names)
    axes.set(xlabel="Selected features, by layer", ylabel="Selected features, by layer")
    axes.grid(False)
    axes.figure.colorbar(image, label="Correlation (r)")
    return axes


def roc(table: pd.DataFrame) -> Axes:
    """Draw each ``model``'s ``sensitivity`` against its ``false_positive_rate``."""
    axes = new_axes(4.2)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for k, (model, own) in enumerate(table.groupby("model", sort=False)):
        false, true = np.r_[0, own["false_positive_rate"]], np.r_[0, own["sensitivity"]]
        axes.plot(false, true, _LINES[k % 4], color=PALETTE[k], label=model)
    axes.set(xlabel="False-positive rate (1 − specificity)", ylabel="Sensitivity")
    axes.legend(loc="lower right")
    return axes


def confusion(table: pd.DataFrame, classes: tuple[str, str], unit: str = "patients") -> Axes:
    """Draw each ``model``'s ``tn``, ``fp``, ``fn`` and ``tp``. ``classes`` names the negative, then the positive."""
    rows = -(-len(table) // 2)
    grid = panels(rows, min(2, len(table)), 2.7 * rows)
    for axes, row in zip(grid, table.itertuples(), strict=True):
        cells = np.array([[row.tn, row.fp], [row.fn, row.tp]])
        shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1e-12)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (i, j), share in np.ndenumerate(shares):
            text = f"{cells[i, j]:,.0f}\n({share:.0%})"
            axes.text(j, i, text, ha="center", va="center", color="white" if share > 0.6 else "black")
        axes.set_xticks([0, 1], ["low risk", "high risk"])
        axes.set_yticks([0, 1], [shorten(name, 14) for name in classes], rotation=90, va="center")
        axes.set(title=row.model, xlabel=f"Called ({unit})", ylabel="Truth")
        axes.grid(False)
    return grid[0]


def search(trials: pd.DataFrame) -> Axes:
    """Draw each trial's ``loss`` against its ``penalty``, by ``search``; a Bayesian one grows with ``units``."""
    axes = new_axes()
    grid, bayesian = (trials[trials["search"] == name] for name in ("grid", "bayesian"))
    axes.plot("penalty", "loss", "o-", data=grid, color=BLUE, label="grid")
    sizes, label = 20 + 10 * bayesian["units"], "Bayesian (larger with more units)"
    axes.scatter(
        bayesian["penalty"], bayesian["loss"], sizes, ORANGE, marker="^", ec="white", zorder=3, label=label
    )
    axes.set(xscale="log", xlabel="Penalty (log scale)", ylabel="Inner loss (lower is better)")
    axes.set_xticks(grid["penalty"], [f"{value:g}" for value in grid["penalty"]])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.legend()
    return axes


def descent(losses: pd.DataFrame) -> Axes:
    """Draw each ``model``'s training ``loss`` by ``step``."""
    axes = new_axes(3)
    for k, (model, own) in enumerate(losses.groupby("model", sort=False)):
        axes.plot(own["step"], own["loss"], "." + _LINES[k % 4], label=model)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Accepted steps", ylabel="Objective per patient", ylim=(0, None))
    axes.legend()
    return axes


def leaks(table: pd.DataFrame) -> Axes:
    """Join each data set's ``leaky`` score to its ``mended`` one, in a row for each ``experiment``."""
    groups = table.groupby("experiment", sort=False)
    axes = new_axes(rows_height(3 * len(groups)))
    for row, (_, own) in enumerate(groups):
        height = row + np.linspace(-0.3, 0.3, len(own))
        axes.hlines(height, own["mended"], own["leaky"], "#CCCCCC", linewidth=0.8)
        axes.plot(own["leaky"], height, "^", color=ORANGE, label="leaky" if row == 0 else None)
        axes.plot(own["mended"], height, "o", color=BLUE, markersize=5, label="mended" if row == 0 else None)
    axes.axvline(0.5, color="black", linewidth=0.8)
    axes.set_yticks(range(len(groups)), table["experiment"].unique())
    axes.set(xlabel="Cross-validated AUC on pure noise (0.5 is the truth)", ylim=(len(groups) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    axes.figure.legend(loc="outside upper right", ncols=2)
    return axes

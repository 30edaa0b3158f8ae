"""Figures of a drug screen and of predictions for its lines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from salmonlib.plots.scores import legend_above
from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, new_axes, panels, shorten

_COLOURS = {
    "drug's mean": GREY,
    "network": ORANGE,
    "kernel ridge": GREEN,
    "default": BLUE,
    "saved outputs": PURPLE,
}
_LN_IC50 = "ln IC50"


def _diagonal(axes: Axes) -> None:
    limits = (*axes.get_xlim(), *axes.get_ylim())
    span = min(limits), max(limits)
    axes.plot(span, span, color=GREY, linestyle="--", linewidth=1, zorder=1)
    axes.set(xlim=span, ylim=span)


def pooled(pairs: pd.DataFrame) -> Axes:
    """Draw every ``observed`` response against its ``predicted`` one."""
    axes = new_axes(3.8)
    opacity = float(np.clip(1000 / len(pairs), 0.05, 0.8))
    axes.scatter(pairs["predicted"], pairs["observed"], 8, BLUE, alpha=opacity, linewidths=0, rasterized=True)
    _diagonal(axes)
    axes.set(xlabel=f"Predicted {_LN_IC50}", ylabel=f"Measured {_LN_IC50}")
    return axes


def waterfalls(table: pd.DataFrame) -> Axes:
    """Draw each ``drug``'s sorted ``ln_ic50``, with its ``kmeans`` and ``waterfall`` thresholds."""
    grid = panels(1, table["drug"].nunique(), 3.3)
    for axes, (drug, own) in zip(grid, table.groupby("drug", sort=False), strict=True):
        axes.plot(np.arange(len(own)) + 1, np.sort(own["ln_ic50"]), ".", color=GREY)
        axes.axhline(own["kmeans"].iloc[0], color=BLUE, label="2-means")
        axes.axhline(own["waterfall"].iloc[0], color=ORANGE, linestyle="--", label="waterfall")
        axes.set(title=shorten(drug, 28), xlabel="Lines, most sensitive first", ylabel=_LN_IC50)
    legend_above(grid[0])
    return grid[0]


def agreement(table: pd.DataFrame) -> Axes:
    """Draw each drug's ``waterfall`` threshold against its ``kmeans`` one, by ``shape``."""
    axes = new_axes()
    for shape, colour, marker in (("linear", BLUE, "o"), ("not linear", ORANGE, "^")):
        own = table[table["shape"] == shape]
        axes.scatter(own["kmeans"], own["waterfall"], 22, colour, marker=marker, label=f"{shape} waterfall")
    _diagonal(axes)
    axes.set(xlabel=f"2-means threshold ({_LN_IC50})", ylabel=f"Waterfall threshold ({_LN_IC50})")
    legend_above(axes)
    return axes


def search(trials: pd.DataFrame) -> Axes:
    """Draw each trial's ``loss`` against its ``penalty``, and mark the best."""
    axes = new_axes(3.2)
    axes.plot("penalty", "loss", "o-", data=trials.sort_values("penalty"), color=BLUE, label="tried")
    axes.plot(*trials.loc[trials["loss"].idxmin(), ["penalty", "loss"]], "*", ms=15, c=RED, label="chosen")
    axes.set(xscale="log", xlabel="Penalty (log scale)", ylabel="Inner mean squared error")
    axes.set_xticks(ticks := [0.05, 0.1, 0.3, 1, 3], map(str, ticks))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(y=0.15)
    legend_above(axes)
    return axes


def calls(per_drug: pd.DataFrame, per_line: pd.DataFrame, measures: Sequence[str]) -> Axes:
    """Draw a box of each measure for each ``model``: over drugs above, and over lines below."""
    grid = panels(2, 1, 5.2)
    for axes, table, title in zip(grid, (per_drug, per_line), ("Per drug", "Per line"), strict=True):
        for shift, (model, own) in enumerate(table.groupby("model", sort=False)):
            axes.boxplot(
                [own[measure].dropna() for measure in measures],
                positions=np.arange(len(measures)) + (shift - 1) * 0.25,
                widths=0.2,
                patch_artist=True,
                boxprops={"facecolor": _COLOURS[model]},
                medianprops={"color": "black", "linewidth": 2},
                flierprops={"markersize": 3},
                label=model,
            )
        axes.set_xticks(range(len(measures)), [measure.capitalize() for measure in measures])
        axes.set(title=title, ylabel="Share of calls right", ylim=(-0.04, 1.04))
        axes.grid(axis="x", visible=False)
    legend_above(grid[0])
    return grid[0]


def counts(per_drug: pd.DataFrame, per_line: pd.DataFrame) -> Axes:
    """Draw the number ``called`` sensitive against the number that are, for each drug and each line."""
    grid = panels(1, 2, 3.6)
    titles = "Sensitive lines per drug", "Effective drugs per line"
    for axes, table, title in zip(grid, (per_drug, per_line), titles, strict=True):
        for (model, own), marker in zip(table.groupby("model", sort=False), "x^o", strict=False):
            axes.scatter(own["sensitive"], own["called"], 14, _COLOURS[model], marker=marker, label=model)
        _diagonal(axes)
        axes.set(title=title, xlabel="Measured (count)", ylabel="Predicted (count)")
    legend_above(grid[0])
    return grid[0]


def per_drug(table: pd.DataFrame) -> Axes:
    """Draw each ``model``'s sorted ``mse`` and sorted ``r`` over the drugs."""
    grid = panels(1, 2, 3.5)
    labels = {"mse": f"Mean squared error ({_LN_IC50})²", "r": "Correlation within the drug (r)"}
    for axes, (column, label) in zip(grid, labels.items(), strict=True):
        for (model, own), style in zip(table.groupby("model", sort=False), (":", "--", "-"), strict=False):
            values = own[column].dropna().sort_values(ascending=column == "mse")
            marker = "o" if len(values) < 20 else ""
            axes.plot(np.arange(len(values)) + 1, values, marker + style, c=_COLOURS[model], label=model)
        axes.set(xlabel="Drugs, each model's best first", ylabel=label)
    grid[1].axhline(0, color="black", linewidth=0.8)
    legend_above(grid[0])
    return grid[0]


def examples(table: pd.DataFrame) -> Axes:
    """Draw ``predicted`` against ``observed``, in a row per ``model`` and a column per ``drug``."""
    groups = table.groupby(["model", "drug"], sort=False)
    grid = panels(table["model"].nunique(), table["drug"].nunique(), 4.8)
    for axes, ((model, drug), own) in zip(grid, groups, strict=True):
        axes.scatter(own["observed"], own["predicted"], 12, _COLOURS[model])
        _diagonal(axes)
        r = f"{own['r'].iloc[0]:.2f}".replace("-", "−")
        axes.set_title(f"{shorten(drug, 20)}\n{model}, r = {r}", size=9)
    grid[0].figure.supxlabel(f"Measured {_LN_IC50}", size=11)
    grid[0].figure.supylabel(f"Predicted {_LN_IC50}", size=11)
    return grid[0]

"""Figures of a drug screen and of predictions for its lines."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from salmonlib.core.errors import InputError
from salmonlib.data.study.defaults import DRUG_THRESHOLD
from salmonlib.evaluation import drug_scores as scoring
from salmonlib.evaluation.comparison import by_name
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.plots.scores import legend_above
from salmonlib.plots.theme import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    check_table,
    new_axes,
    panels,
    shorten,
)
from salmonlib.stats.thresholds import linearity

__all__ = [
    "drug_calls",
    "drug_counts",
    "drug_examples",
    "drug_predictions",
    "drug_scores",
    "drug_thresholds",
    "penalty_search",
    "waterfalls",
]

#: The first result is usually the baseline.
_COLOURS = (GREY, ORANGE, BLUE, GREEN, PURPLE, SKY, RED)


def _diagonal(axes: Axes) -> None:
    limits = (*axes.get_xlim(), *axes.get_ylim())
    span = min(limits), max(limits)
    axes.plot(span, span, color=GREY, linestyle="--", linewidth=1, zorder=1)
    axes.set(xlim=span, ylim=span)


def drug_predictions(result: DrugResult) -> Axes:
    """Draw measured against predicted ln IC50, with a point for each line and drug.

    Parameters
    ----------
    result : DrugResult

    Returns
    -------
    Axes

    Examples
    --------
    >>> measured = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    >>> axes = sl.plot.drug_predictions(sl.DrugResult(measured, measured / 2))
    """
    axes = new_axes(3.8)
    opacity = float(np.clip(1000 / result.observed.count().sum(), 0.05, 0.8))
    axes.scatter(result.predicted, result.observed, 8, BLUE, alpha=opacity, linewidths=0, rasterized=True)
    _diagonal(axes)
    axes.set(xlabel="Predicted ln IC50", ylabel="Measured ln IC50")
    return axes


def waterfalls(response: pd.DataFrame) -> Axes:
    """Draw the sorted responses, and both thresholds, of the straightest and the most bent waterfall.

    Parameters
    ----------
    response : DataFrame
        ln IC50, lines by drugs. To see one drug, give its column alone.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> axes = sl.plot.waterfalls(pd.DataFrame({"a": [0, 1, 2, 8, 9, 10]}))
    """
    straightness = response.apply(linearity)
    drugs = list(dict.fromkeys([straightness.idxmax(), straightness.idxmin()]))
    grid = panels(1, len(drugs), 3.3)
    for axes, cuts in zip(grid, scoring.drug_thresholds(response[drugs]).itertuples(), strict=True):
        values = np.sort(response[cuts.drug].dropna())
        axes.plot(np.arange(len(values)) + 1, values, ".", color=GREY)
        axes.axhline(cuts.kmeans, color=BLUE, label="2-means")
        axes.axhline(cuts.waterfall, color=ORANGE, linestyle="--", label="waterfall")
        axes.set(title=shorten(cuts.drug, 28), xlabel="Lines, most sensitive first", ylabel="ln IC50")
    legend_above(grid[0])
    return grid[0]


def drug_thresholds(table: pd.DataFrame) -> Axes:
    """Draw each drug's waterfall threshold against its 2-means threshold.

    Parameters
    ----------
    table : DataFrame
        From `salmonlib.drug_thresholds`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.drug_thresholds(sl.drug_thresholds(pd.DataFrame({"a": [0, 1, 2, 8, 9, 10]})))
    """
    check_table(table, ["kmeans", "waterfall"], "the table of `sl.drug_thresholds`")
    axes = new_axes()
    for shape, colour, marker in (("linear", BLUE, "o"), ("not linear", ORANGE, "^")):
        own = table[table["shape"] == shape]
        axes.scatter(own["kmeans"], own["waterfall"], 22, colour, marker=marker, label=f"{shape} waterfall")
    _diagonal(axes)
    axes.set(xlabel="2-means threshold (ln IC50)", ylabel="Waterfall threshold (ln IC50)")
    legend_above(axes)
    return axes


def penalty_search(network: Any) -> Axes:
    """Draw the inner folds' error at each penalty that a drug network tried, and mark the one that it chose.

    Parameters
    ----------
    network : DrugNetwork
        Fitted, with its penalty unset.

    Returns
    -------
    Axes

    Examples
    --------
    >>> mrna = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 5))).add_prefix("gene")
    >>> screen = sl.DrugScreen({"mrna": mrna}, pd.DataFrame({"a": mrna["gene0"]}))
    >>> axes = sl.plot.penalty_search(sl.DrugNetwork(trials=2, inner_folds=2).fit(screen))
    """
    trials = getattr(network, "trials_", None)
    if trials is None:
        raise InputError("This model has made no search. Fit a `DrugNetwork` whose `penalty` is unset.")
    axes = new_axes(3.2)
    axes.plot("penalty", "loss", "o-", data=trials.sort_values("penalty"), color=BLUE, label="tried")
    axes.plot(*trials.loc[trials["loss"].idxmin(), ["penalty", "loss"]], "*", ms=15, c=RED, label="chosen")
    axes.set(xscale="log", xlabel="Penalty (log scale)", ylabel="Inner mean squared error")
    axes.set_xticks(ticks := [0.05, 0.1, 0.3, 1, 3], map(str, ticks))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(y=0.15)
    legend_above(axes)
    return axes


def drug_calls(*results: Any, threshold: str = DRUG_THRESHOLD) -> Axes:
    """Draw boxes of the calls' accuracy, sensitivity and specificity: over drugs above, and over lines below.

    Parameters
    ----------
    *results : DrugResult
        The baseline first. Or one dict of them by name.
    threshold : {"kmeans", "waterfall"}
        As for `DrugResult.calls`.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> measured = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    >>> axes = sl.plot.drug_calls(sl.DrugResult(measured, measured / 2))
    """
    named, measures, grid = by_name(*results), scoring.CLASS_MEASURES, panels(2, 1, 5.2)
    step = 0.75 / len(named)
    for axes, by in zip(grid, ("drug", "line"), strict=True):
        for place, ((name, result), colour) in enumerate(zip(named.items(), cycle(_COLOURS))):
            calls = result.calls(by, threshold)
            axes.boxplot(
                [calls[measure].dropna() for measure in measures],
                positions=np.arange(len(measures)) + (place - (len(named) - 1) / 2) * step,
                widths=0.8 * step,
                patch_artist=True,
                boxprops={"facecolor": colour},
                medianprops={"color": "black", "linewidth": 2},
                flierprops={"markersize": 3},
                label=name,
            )
        axes.set_xticks(range(len(measures)), [measure.capitalize() for measure in measures])
        axes.set(title=f"Per {by}", ylabel="Share of calls right", ylim=(-0.04, 1.04))
        axes.grid(axis="x", visible=False)
    legend_above(grid[0])
    return grid[0]


def drug_counts(*results: Any, threshold: str = DRUG_THRESHOLD) -> Axes:
    """Draw the number of cases called sensitive against the number that are, for each drug and each line.

    Parameters
    ----------
    *results, threshold
        As for `drug_calls`.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> measured = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    >>> axes = sl.plot.drug_counts(sl.DrugResult(measured, measured / 2))
    """
    grid, titles = panels(1, 2, 3.6), {"drug": "Sensitive lines per drug", "line": "Effective drugs per line"}
    for axes, (by, title) in zip(grid, titles.items(), strict=True):
        for (name, result), colour, marker in zip(by_name(*results).items(), cycle(_COLOURS), cycle("x^o")):
            calls = result.calls(by, threshold)
            axes.scatter(calls["sensitive"], calls["called"], 14, colour, marker=marker, label=name)
        _diagonal(axes)
        axes.set(title=title, xlabel="Measured (count)", ylabel="Predicted (count)")
    legend_above(grid[0])
    return grid[0]


def drug_scores(*results: Any) -> Axes:
    """Draw each drug's mean squared error and its correlation, as a sorted curve for each model.

    Parameters
    ----------
    *results : DrugResult
        The baseline first. Or one dict of them by name.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> measured = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    >>> axes = sl.plot.drug_scores(sl.DrugResult(measured, measured / 2))
    """
    grid, styles = panels(1, 2, 3.5), (":", "--", "-")
    labels = {"mse": "Mean squared error (ln IC50)²", "r": "Correlation within the drug (r)"}
    for axes, (column, label) in zip(grid, labels.items(), strict=True):
        for (name, result), colour, style in zip(by_name(*results).items(), cycle(_COLOURS), cycle(styles)):
            values = result.scores[column].dropna().sort_values(ascending=column == "mse")
            marker = "o" if len(values) < 20 else ""
            axes.plot(np.arange(len(values)) + 1, values, marker + style, color=colour, label=name)
        axes.set(xlabel="Drugs, each model's best first", ylabel=label)
    grid[1].axhline(0, color="black", linewidth=0.8)
    legend_above(grid[0])
    return grid[0]


def drug_examples(*results: Any, drugs: Sequence[str]) -> Axes:
    """Draw predicted against measured ln IC50, in a row for each model and a column for each drug.

    Parameters
    ----------
    *results : DrugResult
        Or one dict of them by name.
    drugs : list of str
        Up to three fit the page.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> measured = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["a", "b"])
    >>> axes = sl.plot.drug_examples(sl.DrugResult(measured, measured / 2), drugs=["a"])
    """
    shown = {name: result.of(drugs) for name, result in by_name(*results).items()}
    grid = panels(len(shown), len(drugs), 0.6 + 2.1 * len(shown))
    empty = iter(grid)
    for (name, result), colour in zip(shown.items(), cycle(_COLOURS[1:])):
        for score in result.scores.itertuples():
            axes = next(empty)
            axes.scatter(result.observed[score.drug], result.predicted[score.drug], 12, colour)
            _diagonal(axes)
            r = f"{score.r:.2f}".replace("-", "−")
            axes.set_title(f"{shorten(score.drug, 20)}\n{shorten(name, 20)}, r = {r}", size=9)
    grid[0].figure.supxlabel("Measured ln IC50", size=11)
    grid[0].figure.supylabel("Predicted ln IC50", size=11)
    return grid[0]

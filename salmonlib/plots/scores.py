"""Scores of several models or inputs, one row each."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.evaluation.comparison import by_name
from salmonlib.interpret.labels import module_name
from salmonlib.plots.theme import BLUE, GREY, PALETTE, check_table, new_axes, rows_height, shorten, wrapped
from salmonlib.stats.difference import Difference

__all__ = ["by_fold", "concordance", "importance", "intervals"]

_MEASURES = {"uno": "Uno's concordance", "auc": "AUC", "brier": "Brier score"}


def labelled_rows(labels: list[object], axis: str, reference: float | None, axes: Axes | None = None) -> Axes:
    """Return axes with one labelled row per item, from the top down, and a dashed line at ``reference``."""
    names = [wrapped(label) for label in labels]
    axes = axes or new_axes(
        rows_height(len(labels)) + 0.1 * len(labels) * any("\n" in name for name in names)
    )
    axes.set_yticks(range(len(labels)), names, linespacing=1)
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


def concordance(*results: Any, measure: str = "concordance", bar: str = "mean") -> Axes:
    """Draw each fold's score as a dot and their mean as a bar, in a row for each model.

    Parameters
    ----------
    *results : CrossValidation
        Or one dict of them by name.
    measure : str
        Another column of their ``scores``, such as ``auc``.
    bar : {"mean", "median"}
        What the bar shows.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.concordance(sl.cross_validate(sl.ClinicalCox(), cohort))
    """
    table = pd.concat(result.scores.assign(model=name) for name, result in by_name(*results).items())
    if measure not in table:
        raise InputError(
            f"The results have no measure {measure!r}: ask `cross_validate` for it in `measures`."
        )
    axis = f"{_MEASURES.get(measure, measure.capitalize())} on held-out patients"
    chance = 0.5 if measure in ("concordance", "uno", "auc") else None
    return by_fold(table, "model", measure, axis, chance, bar=bar)


def by_fold(
    table: pd.DataFrame,
    label: str,
    value: str,
    axis: str | None = None,
    reference: float | None = None,
    mark: str | None = None,
    bar: str = "mean",
) -> Axes:
    """Draw any value of each fold as a dot, and their mean as a bar.

    Parameters
    ----------
    table : DataFrame
        A row for each fold of each thing.
    label, value : str
        The columns that name the things and hold their values.
    axis : str, optional
        What the axis says; by default ``value``.
    reference : float, optional
        Where to draw a dashed line.
    mark : str, optional
        A column with one more value for each thing, such as a published one, which is drawn as a diamond.
    bar : {"mean", "median"}
        What the bar shows.

    Returns
    -------
    Axes

    Examples
    --------
    >>> scores = sl.cross_validate(sl.ClinicalCox(), cohort, repeats=2).scores
    >>> axes = sl.plot.by_fold(scores, "repeat", "concordance")
    """
    check_table(table, [label, value], "a table with a row for each fold")
    groups = list(table.groupby(label, sort=False, observed=True))
    axes = labelled_rows([name for name, _ in groups], axis or value, reference)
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
        axes.plot(folds[value].agg(bar), row, "|", color="black", markersize=15, mew=2, label=first + bar)
    if mark:
        marks = [folds[mark].iloc[0] for _, folds in groups]
        axes.plot(
            marks, range(len(groups)), "D", color=PALETTE[3], markerfacecolor="none", mew=1.5, label=mark
        )
    legend_above(axes)
    return axes


def intervals(
    table: pd.DataFrame | Difference,
    label: str = "model",
    axis: str = "Difference, with its 95% interval",
    reference: float | None = 0,
    hue: str | None = None,
) -> Axes:
    """Draw estimates with their intervals, such as the table of `compare`.

    Parameters
    ----------
    table : DataFrame or Difference
        A row for each estimate, with ``mean``, ``low`` and ``high``.
    label : str
        The column that names the rows.
    axis : str
        What the axis says.
    reference : float or None
        Where to draw a dashed line.
    hue : str, optional
        A column by which to colour them.

    Returns
    -------
    Axes

    Examples
    --------
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> shrunk = sl.cross_validate(sl.ClinicalCox(ridge=100), cohort)
    >>> axes = sl.plot.intervals(sl.compare({"shrunk": shrunk}, clinical))
    """
    if isinstance(table, Difference):
        table = pd.DataFrame([table]).assign(**{label: "model"})
    check_table(
        table, [label, "mean", "low", "high"], "estimates with intervals, such as those of `sl.compare`"
    )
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


def importance(table: pd.DataFrame, top: int = 15) -> Axes:
    """Draw the inputs without which a model loses most.

    Parameters
    ----------
    table : DataFrame
        From `rank_inputs`, for each input's mean with its interval, or from `salmonlib.importance`, for each
        fold's loss. A column ``label`` names the rows, if there is one.
    top : int
        Most inputs to draw.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> axes = sl.plot.importance(sl.rank_inputs(result))
    """
    check_table(table, ["source", "name", "kind"], "the table of `sl.rank_inputs` or `sl.importance`")
    if "label" not in table:
        is_whole = table["kind"].isin(["layer", "prior", "covariate"])
        names = [module_name(*pair) for pair in table[["source", "name"]].to_numpy()]
        table = table.assign(label=table["source"].where(is_whole, names))
    axis = "Loss of concordance"
    if "drop" in table:
        leading = table.groupby("label")["drop"].mean().nlargest(top).index
        return by_fold(table.set_index("label").loc[leading].reset_index(), "label", "drop", axis, 0)
    hue = "kind" if (table["kind"] == "covariate").any() else "source"
    return intervals(
        table.sort_values("mean", ascending=False, kind="stable").head(top), "label", axis, hue=hue
    )

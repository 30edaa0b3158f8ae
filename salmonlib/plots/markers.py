"""Markers' survival curves, and signatures among random ones."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.interpret.marker_values import marker_groups, marker_names, marker_values
from salmonlib.interpret.markers import is_mutation
from salmonlib.plots.survival import curve_label
from salmonlib.plots.theme import BLUE, GREY, RED, SKY, check_table, new_axes, panels, rows_height, wrapped
from salmonlib.stats.curves import kaplan_meier, logrank_test

__all__ = ["marker_curves", "random_signatures"]

_MOST_PANELS = 150


def marker_curves(cohort: Cohort, markers: Any) -> Axes:
    """Draw a panel for each marker: the survival curves of the patients below and above its median.

    A mutation divides those who have it from the rest. The legend counts each group's patients, and the title
    has the log-rank test, which is not adjusted for covariates or for the number of panels.

    Parameters
    ----------
    cohort : Cohort
    markers : list of str, Modules, Series or DataFrame
        As for `hazard_ratios`.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> axes = sl.plot.marker_curves(cohort, ["ESR1", "MKI67"])
    """
    values = marker_values(cohort, markers)
    if not 0 < (number := values.shape[1]) <= _MOST_PANELS:
        raise InputError(f"This figure takes 1 to {_MOST_PANELS} markers, and was given {number:,}.")
    columns = min(number, 2 if number < 5 else 3)
    rows = math.ceil(number / columns)
    grid = panels(rows, columns, 0.6 + rows * (1.9 if columns == 3 else 2.6), sharey=True)
    names, mutations = marker_names(values.columns.to_frame()), is_mutation(cohort, values)
    for axes, name, (_, column), mutation in zip(grid, names, values.items(), mutations, strict=False):
        _draw_marker(axes, cohort, wrapped(name, 72 // columns), marker_groups(column, mutation))
    for axes in grid[number:]:
        axes.set_visible(False)
    grid[0].figure.supxlabel("Months of follow-up", fontsize=11)
    grid[0].figure.supylabel(curve_label(cohort.endpoint), fontsize=11, multialignment="center")
    return grid[0]


def marker_curves_in_turn(cohort: Cohort, markers: Any) -> Iterator[Axes]:
    """Yield `marker_curves` of each marker alone. It is one figure, laid out once and drawn over each time."""
    values = marker_values(cohort, markers)
    axes = marker_curves(cohort, values.iloc[:, :1])
    names, mutations = marker_names(values.columns.to_frame()), is_mutation(cohort, values)
    figure: Any = axes.figure
    axes.set_title(f"{max((wrapped(name, 72) for name in names), key=len)}\np", fontsize=9.5)  # The tallest.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for name, (_, column), mutation in zip(names, values.items(), mutations, strict=True):
        _draw_marker(axes, cohort, wrapped(name, 72), marker_groups(column, mutation))
        yield axes


def _draw_marker(axes: Axes, cohort: Cohort, name: str, groups: pd.Series) -> None:
    """Draw one panel, in place of any curves that the axes have."""
    (time, event), p = cohort.outcome(), ""
    for line in list(axes.lines):
        line.remove()
    for group, curve in kaplan_meier(time, event, groups.array).groupby("group", observed=True):
        style, colour = ("--", RED) if group in ("high", "mutated") else ("-", BLUE)
        label = f"{group} ({(groups == group).sum():,})"
        axes.step(curve["time"], curve["survival"], style, where="post", color=colour, label=label)
    if groups.nunique() == 2:
        p = f"\nlog-rank p = {logrank_test(time, event, groups.array)[1]:.2g}"
    axes.set_title(name + p, fontsize=9.5)
    axes.set(xlim=(0, np.quantile(time, 0.98) or 1), ylim=(0, 1.02))
    axes.legend(loc="lower left", fontsize=8.5, handlelength=1.4, borderaxespad=0.1, labelspacing=0.2)


def random_signatures(ratios: pd.DataFrame, drawn: Mapping[str, pd.DataFrame]) -> Axes:
    """Draw each signature's hazard ratio, alone, among those of random signatures of its size.

    Parameters
    ----------
    ratios : DataFrame
        From `hazard_ratios`, with a row for each signature.
    drawn : dict of DataFrame
        Under the same names, the tables of `salmonlib.random_signatures`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> signature = sl.Signature(["MKI67", "UBE2C", "BIRC5"])
    >>> ratios = sl.hazard_ratios(cohort, {"mine": signature.scores(cohort)})
    >>> axes = sl.plot.random_signatures(ratios, {"mine": sl.random_signatures(signature, cohort, 20)})
    """
    check_table(ratios, ["marker", "ratio"], "the table of `sl.hazard_ratios`")
    axes, rng = new_axes(rows_height(len(drawn)) + 0.3 * len(drawn) + 0.3), np.random.default_rng(0)
    random = pd.concat(list(drawn.values()), keys=range(len(drawn)), names=["row"]).reset_index("row")
    random["row"] = random["row"] + rng.uniform(-0.3, 0.3, len(random))
    for clear, colour, label in ((False, GREY, "random"), (True, SKY, "random, p < 0.05")):
        part = random[(random["p"] < 0.05) == clear]
        axes.plot(
            _harmful(part["ratio"]), part["row"], ".", color=colour, alpha=0.6, markersize=4, label=label
        )
    own = ratios.set_index("marker")["ratio"].reindex(list(drawn))
    axes.plot(_harmful(own), range(len(own)), "D", color=RED, markeredgecolor="black", label="the signature")
    axes.set_yticks(range(len(drawn)), [wrapped(name, 22) for name in drawn])
    axes.set(xlabel="Hazard ratio per SD, inverted if below 1", ylim=(len(drawn) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    axes.figure.legend(loc="outside upper right", ncols=3)
    return axes


def _harmful(ratios: pd.Series) -> pd.Series:
    return np.maximum(ratios, 1 / ratios)

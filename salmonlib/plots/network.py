"""SALMON's architecture, and the weight that each of its candidates gets."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.evaluation.result import CrossValidation
from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, new_axes, rows_height, shorten

__all__ = ["candidates", "network"]

_COLOURS = (BLUE, GREEN, ORANGE, PURPLE, SKY, RED)
_NODES = 5


def network(model: Any) -> Axes:
    """Draw SALMON's inputs, its branches and its Cox head.

    Parameters
    ----------
    model : Salmon
        Fitted.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.network(sl.Salmon(layers=["mirna"], epochs=5, inner_folds=2).fit(cohort))
    """
    table = _sources(model)
    axes = new_axes(0.7 + 1.1 * len(table))
    head = (0.86, -(len(table) - 1) / 2)
    for row, (source, text, inputs, units) in enumerate(
        table[["source", "text", "inputs", "units"]].to_numpy()
    ):
        colour = _COLOURS[row % len(_COLOURS)] if units else GREY
        left, middle = (
            -row + 0.16 * (np.arange(n) - (n - 1) / 2) for n in (min(inputs, _NODES), min(units, _NODES - 1))
        )
        links: list[tuple[Any, Any]] = [((0.4, 0.6), (a, b)) for a in left for b in middle]
        links += [((0.6, head[0]), (b, head[1])) for b in middle]
        if not units:  # These keep to their own row until they are past the other branches.
            links = [((0.4, 0.66, head[0]), (a, a, head[1])) for a in left]
        for xs, ys in links:
            axes.plot(xs, ys, color=colour, linewidth=0.7, alpha=0.55)
        if units and not model.published:
            axes.plot((0.4, 0.6, head[0]), (left[0], -row - 0.42, head[1]), "--", color=colour, linewidth=1.2)
        if units:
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


def _sources(model: Any) -> pd.DataFrame:
    """Return a row for each ``source``, with its ``text``, its ``inputs`` and its hidden ``units``."""
    if not (hasattr(model, "design_") and hasattr(model, "published")):
        raise InputError("This figure is of SALMON's network. Give it `Salmon().fit(cohort)`.")
    inputs, units, rows = model.design_.inputs(), model.units(model.design_), []
    direct = inputs["kind"].map({"burden": "burdens", "covariate": "clinic"})
    for source, kinds in inputs["kind"].groupby(direct.fillna(inputs["source"]), sort=False):
        counts = (
            kinds.map({"module": "eigengene", "component": "component"})
            .fillna("input")
            .value_counts(sort=False)
        )
        text = "\n".join(f"{number} {kind}{'s' if number > 1 else ''}" for kind, number in counts.items())
        rows.append((source, text, len(kinds), 0 if "input" in counts else units[source]))
    return pd.DataFrame(rows, columns=["source", "text", "inputs", "units"])


def candidates(result: CrossValidation) -> Axes:
    """Draw the share of SALMON's average that each kind of candidate gets, over all folds and strengths.

    Parameters
    ----------
    result : CrossValidation
        Of the default `Salmon`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> model = sl.Salmon(layers=["mirna"], epochs=5, inner_folds=2)
    >>> axes = sl.plot.candidates(sl.cross_validate(model, cohort, cv=2))
    """
    if getattr(result.model, "published", True):
        raise InputError(f"Only the default Salmon averages candidates, and this result is of {result.name}.")
    weights = pd.concat([model.candidates_ for model in result.models])
    table = weights.pivot_table("weight", "layers", "view", aggfunc="sum", sort=False) / len(result.models)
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
    axes.set(xlabel="How the layers are read", ylabel="Layers added")
    axes.grid(visible=False)
    return axes

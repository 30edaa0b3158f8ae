"""Figures for a manuscript: hazard ratios, their assumption, and decision curves."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from salmonlib.core.errors import InputError, suggest
from salmonlib.interpret.hazards import CoxRegression
from salmonlib.plots.theme import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    SKY,
    check_table,
    new_axes,
    rows_height,
    shorten,
)

__all__ = ["decision_curve", "forest", "schoenfeld"]


def forest(ratios: CoxRegression | pd.DataFrame) -> Axes:
    """Draw hazard ratios with their 95% intervals, on a logarithmic axis.

    Parameters
    ----------
    ratios : CoxRegression or DataFrame
        A result, or the ``ratios`` of several in one table, with a column ``model`` by which to colour them.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.forest(sl.cox_regression(cohort.clinical, cohort))
    """
    known = (ratios.ratios if isinstance(ratios, CoxRegression) else ratios).dropna(subset="ratio")
    if known.empty:
        raise InputError("No hazard ratio could be estimated, so there is none to draw.")
    known = known.assign(model=known.get("model", "hazard ratio"))
    terms, models = list(known["term"].unique()), list(known["model"].unique())
    axes = new_axes(rows_height(len(terms)) + 0.1 * len(terms) + 0.3)
    for k, (model, colour, marker) in enumerate(zip(models, cycle([ORANGE, BLUE]), cycle("so"))):
        part = known[known["model"] == model]
        rows = part["term"].map(terms.index) + 0.3 * (k - (len(models) - 1) / 2)
        reach = np.array([part["ratio"] - part["low"], part["high"] - part["ratio"]])
        axes.errorbar(part["ratio"], rows, xerr=reach, fmt=marker, color=colour, markersize=5, label=model)
    ratio_axis(axes, [shorten(term) for term in terms], known["low"].min(), known["high"].max())
    axes.figure.legend(loc="outside upper right", ncols=len(models))
    return axes


def ratio_axis(axes: Axes, labels: list[str], least: float, most: float) -> None:
    """Give a forest plot its labelled rows, and a logarithmic axis for ratios from ``least`` to ``most``."""
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set(xscale="log", xlabel="Hazard ratio (log scale)", ylim=(len(labels) - 0.5, -0.5))
    decades = np.log10(max(1, most) / min(1, least))
    steps = (1, 1.5, 2, 3, 5, 7) if decades < 1.2 else (1, 2, 5) if decades < 3 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(labels)), labels)
    axes.grid(axis="y", visible=False)


def schoenfeld(fit: CoxRegression, term: str | None = None) -> Axes:
    """Draw a term's log hazard ratio in successive periods, from its scaled Schoenfeld residuals.

    Parameters
    ----------
    fit : CoxRegression
    term : str, optional
        By default, the one whose test of proportional hazards has the smallest p-value.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.schoenfeld(sl.cox_regression(cohort.clinical, cohort), "age, per 10")
    """
    tested = fit.proportionality.sort_values("p", kind="stable")["term"].tolist()
    term = term or next(iter(tested), "")
    if term not in tested:
        raise InputError(f"The model has no estimated term {term!r}. {suggest(term, tested)}")
    ordered = fit.residuals[fit.residuals["term"] == term].sort_values("time")
    periods = ordered.groupby(np.arange(len(ordered)) * np.clip(len(ordered) // 15, 2, 6) // len(ordered))
    start, end, middle = (periods["time"].agg(summary) for summary in ("min", "max", "median"))
    mean, margin = periods["effect"].mean(), 1.96 * periods["effect"].sem().fillna(0)
    axes = new_axes()
    axes.axhline(0, color=GREY, linewidth=1)
    axes.axhline(
        ordered["effect"].mean(), color=ORANGE, linestyle="--", label="assumed: the same at all times"
    )
    axes.hlines(mean, start, end, color=SKY, linewidth=3)
    axes.errorbar(middle, mean, margin, fmt="o", color=BLUE, label="seen in each period")
    axes.set(xlabel="Time (months)", ylabel="Log hazard ratio", title=shorten(term, 50))
    axes.figure.legend(loc="outside upper right", ncols=2)
    return axes


def decision_curve(table: pd.DataFrame) -> Axes:
    """Draw each strategy's net benefit against the risk at which one would act.

    Parameters
    ----------
    table : DataFrame
        From `salmonlib.decision_curve`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60)
    >>> axes = sl.plot.decision_curve(sl.decision_curve(clinical))
    """
    check_table(table, ["strategy", "net_benefit"], "the table of `sl.decision_curve`")
    axes, colours = new_axes(), cycle(PALETTE)
    for name, curve in table.groupby("strategy", sort=False):
        style = {"everybody": "--", "nobody": ":"}.get(str(name))
        label, colour = (f"act on {name}", GREY) if style else (name, next(colours))
        axes.plot(
            100 * curve["threshold"], 100 * curve["net_benefit"], style or "-", color=colour, label=label
        )
    top = 100 * max(table["net_benefit"].max(), 0.01)
    axes.set(xlabel="Risk at which one would act (%)", ylabel="Net benefit (per 100 patients)")
    axes.set(xlim=(0, None), ylim=(-0.15 * top, 1.1 * top))
    axes.legend()
    return axes

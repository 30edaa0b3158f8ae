"""Figures for a manuscript: hazard ratios, their assumption, and decision curves."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError, suggest
from salmonlib.interpret.hazards import CoxRegression
from salmonlib.interpret.marker_values import marker_names
from salmonlib.plots.theme import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    SKY,
    check_table,
    new_axes,
    shorten,
    wrapped,
)

__all__ = ["decision_curve", "forest", "schoenfeld"]

_MOST_MARKERS = 100


def forest(ratios: CoxRegression | pd.DataFrame) -> Axes:
    """Draw hazard ratios with their 95% intervals and their numbers, on a logarithmic axis.

    Parameters
    ----------
    ratios : CoxRegression or DataFrame
        A result, or the ``ratios`` of several in one table, with a column ``model`` by which to colour them.
        Or the table of `hazard_ratios`, whose markers are drawn alone and adjusted, with any ``label``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.forest(sl.cox_regression(cohort.clinical, cohort))
    """
    table = ratios.ratios if isinstance(ratios, CoxRegression) else ratios
    check_table(table, ["ratio", "low", "high"], "the result of `sl.cox_regression` or `sl.hazard_ratios`")
    known = (_by_model(table) if "marker" in table else table).dropna(subset="ratio")
    if known.empty:
        raise InputError("No hazard ratio could be estimated, so there is none to draw.")
    known = known.assign(model=known.get("model", "hazard ratio"))
    terms, models = list(known["term"].unique()), list(known["model"].unique())
    place = known["model"].map(models.index) - (len(models) - 1) / 2
    known = known.assign(row=known["term"].map(terms.index) + 0.8 * place / len(models))
    axes = new_axes(1.4 + len(terms) * max(0.3, 0.21 * len(models)))
    for model, colour, marker in zip(models, cycle([ORANGE, BLUE]), cycle("so")):
        part = known[known["model"] == model]
        reach = np.array([part["ratio"] - part["low"], part["high"] - part["ratio"]])
        axes.errorbar(
            part["ratio"], part["row"], xerr=reach, fmt=marker, color=colour, markersize=5, label=model
        )
    ratio_axis(axes, [wrapped(term, 36) for term in terms], known["low"].min(), known["high"].max())
    axes.tick_params(axis="y", labelsize=9)
    write_ratios(axes, known["row"], known[["ratio", "low", "high"]].to_numpy())
    axes.figure.legend(loc="outside upper right", ncols=len(models))
    return axes


def _by_model(markers: pd.DataFrame) -> pd.DataFrame:
    if len(markers) > _MOST_MARKERS:
        raise InputError(
            f"A forest plot has room for {_MOST_MARKERS} markers, and this table has {len(markers):,}. "
            'Choose some, as in `table.nsmallest(20, "adjusted_p")`.'
        )
    names = marker_names(markers)
    if "label" in markers:
        names = [
            name if name == label else f"{name}: {label}"
            for name, label in zip(names, markers["label"], strict=True)
        ]
    markers = markers.assign(term=names)
    adjusted = markers.assign(**{name: markers[f"adjusted_{name}"] for name in ("ratio", "low", "high")})
    return pd.concat([markers.assign(model="alone"), adjusted.assign(model="adjusted")])


def ratio_axis(axes: Axes, labels: list[str], least: float, most: float) -> None:
    """Give a forest plot its labelled rows, and a logarithmic axis for ratios from ``least`` to ``most``."""
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set(xscale="log", xlabel="Hazard ratio (log scale)", ylim=(len(labels) - 0.5, -0.5))
    decades = np.log10(max(1, most) / min(1, least))
    steps = (1, 1.5, 2, 3, 5, 7) if decades < 0.8 else (1, 2, 5) if decades < 2 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(labels)), labels)
    axes.grid(axis="y", visible=False)


def write_ratios(axes: Axes, rows: ArrayLike, ratios: np.ndarray) -> None:
    """Write each ratio and its interval, a row of ``ratios``, at the right of a forest plot."""
    numbers = axes.secondary_yaxis("right")
    numbers.set_ticks(rows, ["{:.2f} ({:.2f} to {:.2f})".format(*each) for each in ratios], fontsize=9)
    numbers.tick_params(length=0)
    numbers.spines["right"].set_visible(False)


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

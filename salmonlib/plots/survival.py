"""Survival curves and calibration."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from salmonlib.data.cohort import Cohort, Endpoint
from salmonlib.evaluation.comparison import by_name
from salmonlib.evaluation.result import LOW_RISK, CrossValidation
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
from salmonlib.stats.curves import kaplan_meier as curve_table

__all__ = ["calibration", "kaplan_meier", "risk_groups"]

_COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)
_STYLES = ("-", "--", "-.", ":")


def curve_label(endpoint: Endpoint) -> str:
    """Name a survival curve's axis. One that censors other deaths says so."""
    name, unit = endpoint.name[:1].upper() + endpoint.name[1:], "share of patients"
    if endpoint.cause_specific and "cause-specific" not in name.casefold():
        unit = f"cause-specific; {unit}"
    return f"{name}\n({unit})"


def kaplan_meier(data: CrossValidation | Cohort | pd.DataFrame, endpoint: Endpoint | None = None) -> Axes:
    """Draw survival curves, with their 95% intervals and the numbers at risk beneath.

    Parameters
    ----------
    data : CrossValidation, Cohort or DataFrame
        A result gives its held-out low-risk and high-risk groups, and a cohort one curve of everybody. For any
        other groups, give the table of `salmonlib.kaplan_meier`.
    endpoint : Endpoint, optional
        For a table, the cohort's ``endpoint``, which names the axis.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.kaplan_meier(sl.cross_validate(sl.ClinicalCox(), cohort))
    """
    if isinstance(data, CrossValidation):
        return kaplan_meier(data.risk_groups(), data.cohort.endpoint)
    if isinstance(data, Cohort):
        return kaplan_meier(curve_table(*data.outcome()), data.endpoint)
    check_table(
        data,
        ["group", "time", "survival"],
        "a result of `cross_validate`, a cohort, or the table of `sl.kaplan_meier`",
    )
    styles = [(_COLOURS[k % len(_COLOURS)], _STYLES[k % 4], True) for k in range(data["group"].nunique())]
    return _curves(data, endpoint or Endpoint("survival"), styles)


def risk_groups(result: CrossValidation, baseline: CrossValidation) -> Axes:
    """Draw a model's held-out risk groups over its baseline's, to show what the model adds to their separation.

    Parameters
    ----------
    result, baseline : CrossValidation
        The first gets solid curves with 95% bands, and the second dashed ones.

    Returns
    -------
    Axes

    Examples
    --------
    >>> signature = sl.cross_validate(sl.Signature(["MKI67", "UBE2C"]), cohort)
    >>> axes = sl.plot.risk_groups(signature, sl.cross_validate(sl.ClinicalCox(), cohort))
    """
    tables, styles = [], []
    for k, (name, each) in enumerate(by_name(result, baseline).items()):
        for group, curve in each.risk_groups().groupby("group", sort=False, observed=True):
            tables.append(curve.assign(group=f"{shorten(name, 14)}, {str(group).lower()}"))
            styles.append((BLUE if group == LOW_RISK else RED, "--" if k else "-", not k))
    return _curves(pd.concat(tables), result.cohort.endpoint, styles)


def _curves(table: pd.DataFrame, endpoint: Endpoint, styles: list[tuple[str, str, bool]]) -> Axes:
    """Draw each group in its colour and line, with or without its band."""
    curves = list(table.groupby("group", sort=False, observed=True))
    below = 0.25 * len(curves)
    axes, counts = panels(2, height=3.8 + below, height_ratios=[3, below], sharex=True)
    # Stop where so few are left that the curves are mostly noise.
    followed = table[
        table["at_risk"] >= 0.02 * table.groupby("group", observed=True)["at_risk"].transform("max")
    ]
    end = followed["time"].max() or 1
    ticks = [
        t
        for t in MaxNLocator(6, steps=[1, 1.2, 2.4, 3.6, 6, 10], integer=True).tick_values(0, end)
        if 0 <= t <= end
    ]
    for k, ((name, curve), (colour, line, band)) in enumerate(zip(curves, styles, strict=True)):
        label = f" {shorten(name, 26)}"
        axes.step(curve["time"], curve["survival"], line, where="post", color=colour, label=label)
        if band:
            axes.fill_between(
                curve["time"], curve["low"], curve["high"], step="post", color=colour, alpha=0.13, lw=0
            )
        at_risk = np.r_[curve["at_risk"], 0][np.searchsorted(curve["time"], ticks)]
        for tick, number in zip(ticks, at_risk, strict=True):
            counts.text(tick, k, f"{number:,}", ha="center", va="center", fontsize=10)
    axes.set(
        xlim=(-0.05 * end, 1.03 * end),
        ylim=(0, 1.02),
        xticks=ticks,
        xlabel="Months of follow-up",
        ylabel=curve_label(endpoint),
    )
    axes.tick_params(labelbottom=True)
    if len(curves) > 1:
        axes.legend(loc="lower left")
    counts.set_yticks(range(len(curves)), [shorten(name, 26) for name, _ in curves])
    counts.set_ylim(len(curves) - 0.5, -0.5)
    counts.set_title("Patients at risk", fontsize=10, pad=2)
    counts.tick_params(length=0, labelbottom=False)
    counts.grid(visible=False)
    counts.spines[:].set_visible(False)
    return axes


def calibration(*results: Any, outcome: str | None = None) -> Axes:
    """Draw observed against predicted risk, for groups of held-out patients with similar predictions.

    Parameters
    ----------
    *results : CrossValidation
        Each with a horizon. Or one dict of them by name, or one table like that of their ``calibration``,
        which may have a column ``model``.
    outcome : str, optional
        What the axes say is predicted; by default the risk within the horizon.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.calibration(sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60))
    """
    if isinstance(results[0], pd.DataFrame):
        table, outcome = results[0], outcome or "risk at the horizon"
    else:
        named = by_name(*results)
        table = pd.concat(result.calibration().assign(model=name) for name, result in named.items())
        horizon, *others = {result.horizon for result in named.values()}
        outcome = outcome or ("risk at its horizon" if others else f"risk within {horizon:g} months")
    axes = new_axes(4.2)
    series = list(table.groupby("model", sort=False)) if "model" in table else [("", table)]
    top = min(1, 1.08 * max(table["high"].max(), table["predicted"].max()))
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="perfect calibration")
    for k, (name, part) in enumerate(series):
        errors = np.abs([part["observed"] - part["low"], part["high"] - part["observed"]])
        style = "osD^v"[k % 5] + "-"
        axes.errorbar(
            part["predicted"],
            part["observed"],
            errors,
            fmt=style,
            color=_COLOURS[k % 7],
            elinewidth=1,
            label=f" {shorten(name)}" if name else None,
        )
    axes.set(
        xlim=(0, top), ylim=(-0.02 * top, top), xlabel=f"Predicted {outcome}", ylabel=f"Observed {outcome}"
    )
    axes.legend()
    return axes

"""A score's hazard ratio in other cohorts, and each module's."""

import numpy as np
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.evaluation.replication import Replication
from salmonlib.interpret.labels import module_name
from salmonlib.plots.hazards import ratio_axis, write_ratios
from salmonlib.plots.theme import BLUE, GREY, ORANGE, new_axes, rows_height, shorten

__all__ = ["module_replication", "replication"]

_MOST_MODULES = 20


def replication(found: Replication) -> Axes:
    """Draw each cohort's adjusted hazard ratio and the pooled one, with their numbers, as a forest plot.

    Parameters
    ----------
    found : Replication

    Returns
    -------
    Axes

    Examples
    --------
    >>> first, second = cohort.subset(cohort.patients[:400]), cohort.subset(cohort.patients[400:])
    >>> axes = sl.plot.replication(sl.replicate(sl.RidgeCox(layers=["mirna"]), first, {"second": second}))
    """
    _check(found)
    used, pooled = found.cohorts.dropna(subset="ratio"), found.pooled
    labels = [f"{shorten(name, 22)}\n{events:,} events" for name, events in used["events"].items()]
    ratios = used[["ratio", "low", "high"]].to_numpy()
    axes, rows = new_axes(rows_height(len(used) + 1) + 0.15 * len(used)), np.arange(len(used))
    axes.hlines(rows, ratios[:, 1], ratios[:, 2], color=BLUE)
    axes.scatter(ratios[:, 0], rows, 20 + 80 * used["events"] / used["events"].max(), BLUE, marker="s")
    if len(used) > 1:
        corners = [pooled.low, pooled.ratio, pooled.high, pooled.ratio]
        axes.fill(corners, len(used) + np.array([0, 0.25, 0, -0.25]), color=ORANGE)
        labels.append(f"Pooled\nI² = {pooled.i_squared:.0%}")
        ratios = np.vstack([ratios, pooled[:3]])
    ratio_axis(axes, labels, ratios.min(), ratios.max())
    axes.set_xlabel("Adjusted hazard ratio per SD (log scale)")
    write_ratios(axes, range(len(labels)), ratios)
    return axes


def module_replication(found: Replication) -> Axes:
    """Draw the adjusted hazard ratios of up to 20 modules: here, in each other cohort, and pooled over those.

    Parameters
    ----------
    found : Replication

    Returns
    -------
    Axes

    Examples
    --------
    >>> first, second = cohort.subset(cohort.patients[:400]), cohort.subset(cohort.patients[400:])
    >>> found = sl.replicate(sl.RidgeCox(layers=["mirna"]), first, {"second": second})
    >>> axes = sl.plot.module_replication(found)
    """
    _check(found)
    modules = found.modules.dropna(subset=["ratio_here", "ratio"])
    if modules.empty:
        raise InputError("No module has enough of its genes in another cohort, so there is none to draw.")
    strongest = np.log(modules["ratio_here"]).abs().nlargest(_MOST_MODULES).index
    modules = modules.loc[strongest].sort_values("ratio_here", ascending=False)
    modules = modules.assign(row=range(len(modules)))
    each = found.modules_by_cohort.merge(modules[["layer", "module", "row"]])
    axes = new_axes(rows_height(len(modules)) + 0.3)
    axes.plot(each["ratio"], each["row"], ".", color=GREY, alpha=0.6, label="each other cohort")
    axes.plot(modules["ratio"], modules["row"], "D", color=ORANGE, label="pooled")
    axes.plot(
        modules["ratio_here"], modules["row"], "o", color=BLUE, markerfacecolor="none", mew=2, label="here"
    )
    drawn = np.r_[each["ratio"], modules["ratio_here"]]
    labels = [shorten(module_name(*names)) for names in modules[["layer", "module"]].to_numpy()]
    ratio_axis(axes, labels, np.nanmin(drawn), np.nanmax(drawn))
    axes.set_xlabel("Adjusted hazard ratio per SD (log scale)")
    axes.grid(axis="y", visible=True)
    axes.figure.legend(loc="outside upper right", ncols=3)
    return axes


def _check(found: object) -> None:
    if not isinstance(found, Replication):
        raise InputError(f"This figure takes the result of `sl.replicate`, and not a {type(found).__name__}.")
    if not found.pooled.cohorts:
        raise InputError(
            "No cohort could be used, so there is nothing to draw. `cohorts['reason']` says why."
        )

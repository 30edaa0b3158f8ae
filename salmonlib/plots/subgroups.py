"""Figures that set groups of patients side by side."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from salmonlib.core.errors import InputError
from salmonlib.interpret.subgroups import SubgroupScores
from salmonlib.plots.scores import labelled_rows, legend_above
from salmonlib.plots.theme import PALETTE, new_axes, rows_height, shorten, wrapped

__all__ = ["subgroup_concordance", "subgroup_importance"]


def subgroup_concordance(within: SubgroupScores) -> Axes:
    """Draw a model's concordance beside its baseline's, with 95% intervals, in a row for each group.

    Parameters
    ----------
    within : SubgroupScores
        From `compare_subgroups`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ridge = sl.cross_validate(sl.RidgeCox(layers=["mirna"], inner_folds=2), cohort, cv=3)
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, cv=ridge.splits)
    >>> axes = sl.plot.subgroup_concordance(sl.compare_subgroups(ridge, clinical, sl.make_subgroups(cohort)))
    """
    groups = list(within.scores["group"].unique())
    axes = new_axes(rows_height(len(groups)) + 0.2 * len(groups) + 0.3)
    labelled_rows(groups, "Concordance on held-out patients", 0.5, axes)
    for k, (name, part) in enumerate(within.scores.groupby("model", sort=False)):
        rows = part["group"].map(groups.index) + 0.28 * (k - 0.5)
        axes.hlines(rows, part["low"], part["high"], color=PALETTE[k], linewidth=2)
        axes.plot(part["mean"], rows, "os"[k], color=PALETTE[k], label=f" {shorten(name)}")
    legend_above(axes)
    return axes


def subgroup_importance(rankings: Mapping[str, pd.DataFrame], most: int = 10) -> Axes:
    """Shade the concordance that each group loses without each input. A star marks an interval that excludes 0.

    Parameters
    ----------
    rankings : dict of DataFrame
        By group, the table of `rank_inputs`. A column ``label`` names its rows, if it has one.
    most : int
        How many inputs to draw: those that lose most in any group.

    Returns
    -------
    Axes

    Examples
    --------
    >>> result, old = sl.cross_validate(sl.ClinicalCox(), cohort), cohort.clinical["age"] > 60
    >>> rankings = {"old": sl.rank_inputs(result, within=old), "young": sl.rank_inputs(result, within=~old)}
    >>> axes = sl.plot.subgroup_importance(rankings)
    """
    import seaborn as sns

    if not any(ranking["mean"].notna().any() for ranking in rankings.values()):
        raise InputError(
            "No group has a loss to draw. Give the tables of `rank_inputs` for groups with events."
        )
    table = pd.concat(rankings, names=["group"]).reset_index("group").dropna(subset="mean")
    if "label" not in table:
        table["label"] = table["name"].where(
            table["kind"] == "covariate", table["source"] + ": " + table["name"]
        )
    crowded = len(rankings) > 4
    text = [f"{loss:z.{2 if crowded else 3}f}".replace("-", "−") for loss in table["mean"]]
    table["text"] = np.char.add(text, np.where((table["low"] > 0) | (table["high"] < 0), "*", ""))

    leading = table.groupby("label")["mean"].max().nlargest(most).index
    losses, texts = (
        table.pivot(index="label", columns="group", values=name).reindex(
            index=leading, columns=list(rankings)
        )
        for name in ("mean", "text")
    )
    limit = max(losses.abs().max(axis=None), 1e-3)
    axes = sns.heatmap(
        losses,
        ax=new_axes(rows_height(len(losses)) + 0.1 * len(losses) + 0.9),
        cmap="RdBu_r",
        vmin=-limit,
        vmax=limit,
        annot=texts,
        fmt="",
        annot_kws={"fontsize": 8 if crowded else 9},
        xticklabels=[shorten(name, 16) for name in rankings],
        yticklabels=[wrapped(name, 40) for name in leading],
        cbar_kws={"location": "bottom", "label": "Concordance lost", "aspect": 30, "ticks": MaxNLocator(4)},
    )
    axes.set(xlabel="", ylabel="")
    axes.tick_params(length=0, labelsize=9, labelrotation=0)
    axes.tick_params(axis="x", labelrotation=90 if len(rankings) > 3 else 0)
    axes.grid(visible=False)
    return axes

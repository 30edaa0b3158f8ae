"""Figures of a drug model that is carried from cell lines to patients."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.decomposition import PCA

from salmonlib.evaluation.drug_patients import DrugValidation
from salmonlib.plots.scores import labelled_rows, legend_above
from salmonlib.plots.theme import BLUE, GREY, ORANGE, RED, new_axes, panels, rows_height, shorten

__all__ = ["drug_ranking", "patient_responses", "running_sum", "scale_matching"]


def scale_matching(patients: pd.DataFrame, matched: pd.DataFrame, lines: pd.DataFrame) -> Axes:
    """Draw patients and lines in their two leading principal components, before and after `match_scale`.

    Parameters
    ----------
    patients, matched, lines : DataFrame
        Samples by the same genes: the patients before, the patients after, and the lines.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> patients = cohort.layers["mrna"].iloc[:, :20]
    >>> lines = patients.head(30) / 2
    >>> axes = sl.plot.scale_matching(patients, sl.match_scale(patients, lines), lines)
    """
    grid = panels(1, 2, 3.5)
    for axes, table, step in zip(grid, (patients, matched), ("Before", "After"), strict=True):
        both = pd.concat([table, lines]).astype(float)
        x, y = PCA(2, random_state=0).fit_transform((both - both.mean()).fillna(0).to_numpy()).T
        axes.scatter(x[: len(table)], y[: len(table)], 6, BLUE, linewidths=0, label="patients")
        axes.scatter(x[len(table) :], y[len(table) :], 18, ORANGE, marker="^", linewidths=0, label="lines")
        axes.set(title=f"{step} matching", xlabel="Component 1", ylabel="Component 2")
    legend_above(grid[0])
    return grid[0]


def drug_ranking(shifts: pd.Series, most: int = 7) -> Axes:
    """Draw the drugs to which one profile is most, and least, sensitive.

    Parameters
    ----------
    shifts : Series
        By drug, how far the prediction is from the typical patient's, in standard deviations.
    most : int
        How many drugs to show at each end.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.drug_ranking(pd.Series({"a": -0.5, "b": 0.2}))
    """
    ends = shifts.sort_values()
    if len(ends) > 2 * most:
        ends = pd.concat([ends.head(most), ends.tail(most)])
    axes = labelled_rows(ends.index.to_list(), "Shift from the typical patient (SD)", 0)
    axes.barh(range(len(ends)), ends, 0.7, color=np.where(ends < 0, BLUE, ORANGE))
    return axes


def patient_responses(validation: DrugValidation) -> Axes:
    """Draw the accuracy of the calls in patients for each drug, with its interval, beside two baselines.

    Parameters
    ----------
    validation : DrugValidation
        From `validate_drugs`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ln_ic50 = pd.DataFrame({"a": [0.0, 9.0]})
    >>> records = pd.DataFrame({"patient": [0, 1], "drug": "a", "responded": True})
    >>> axes = sl.plot.patient_responses(sl.validate_drugs(ln_ic50, ln_ic50, records))
    """
    table = validation.scores
    labels: list[object] = [
        f"{shorten(r.drug, 18)} ({r.responders} of {r.patients})" for r in table.itertuples()
    ]
    axes = labelled_rows(labels, "Share of calls right", None, new_axes(rows_height(len(table)) + 0.6))
    rows = np.arange(len(table))
    axes.hlines(rows, table["low"], table["high"], BLUE)
    axes.plot(table["accuracy"], rows, "o", color=BLUE, label="model")
    axes.plot(table["drug_mean"], rows + 0.25, "x", color=GREY, label="drug's mean")
    axes.plot(table["always"], rows - 0.25, "v", color=RED, label='always "responds"')
    axes.set_xlim(-0.03, 1.03)
    legend_above(axes)
    return axes


def running_sum(ranking: Iterable[str], row: pd.Series) -> Axes:
    """Draw GSEA's walk down a ranking, with a tick for each member of the set.

    Parameters
    ----------
    ranking : list of str
        As it was given to `ranked_enrichment`.
    row : Series
        The set's row of that table.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ranking = [f"gene{number}" for number in range(100)]
    >>> table = sl.ranked_enrichment(ranking, {"top": ranking[:30:3]}, permutations=50)
    >>> axes = sl.plot.running_sum(ranking, table.iloc[0])
    """
    member = pd.Index(ranking).unique().isin(row["members"].split(";"))
    ranks, axes = np.arange(len(member)) + 1, new_axes(3.2)
    axes.plot(ranks, np.cumsum(np.where(member, 1 / member.sum(), -1 / (~member).sum())), color=BLUE)
    axes.vlines(ranks[member], 0, 0.07, GREY, transform=axes.get_xaxis_transform(), linewidth=1)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(title=shorten(row["term"], 64), xlabel="Rank, best first", ylabel="Running sum")
    axes.margins(y=0.15)
    return axes

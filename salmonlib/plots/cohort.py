"""Figures that describe a cohort."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.data.cohort import Cohort
from salmonlib.plots.theme import BLUE, GREY, RED, SKY, check_table, new_axes, rows_height, shorten

__all__ = ["observed_times", "patient_flow"]


def observed_times(cohort: Cohort) -> Axes:
    """Draw how long the patients were observed, and how that ended.

    Parameters
    ----------
    cohort : Cohort
        With outcomes.

    Returns
    -------
    Axes
        A histogram of months, with the censored patients stacked on those who had the event.

    Examples
    --------
    >>> axes = sl.plot.observed_times(cohort)
    """
    time, event = cohort.outcome()
    axes, bins = new_axes(), np.linspace(0, time.max() or 1, 25).tolist()
    labels = [cohort.endpoint.event, "censored"]
    axes.hist([time[event], time[~event]], bins, stacked=True, color=[RED, SKY], label=labels, rwidth=0.92)
    axes.set(xlabel="Time observed (months)", ylabel="Patients (count)", xlim=(0, None))
    axes.legend(title="Follow-up ended in")
    return axes


def patient_flow(table: pd.DataFrame) -> Axes:
    """Draw the way from the files to the analysis. Patients who are lost hang in grey from those before them.

    Parameters
    ----------
    table : DataFrame
        The result of `patient_flow`.

    Returns
    -------
    Axes
        A bar for each step, as long as its number of patients.

    Examples
    --------
    >>> axes = sl.plot.patient_flow(sl.patient_flow(cohort))
    """
    check_table(table, ["step", "lost"], "the table of `sl.patient_flow`")
    axes = new_axes(rows_height(len(table)) + 0.1 * len(table))
    stages = table.groupby((~table["lost"]).cumsum())["patients"]
    left = (2 * stages.transform("first") - stages.cumsum()) * table["lost"]
    counts, labels = table["patients"].to_numpy(float), [f"{number:,}" for number in table["patients"]]
    if (
        len(counts) > 1 and not table["lost"].iloc[1] and counts[0] > 3 * counts[1]
    ):  # A narrow scope in a large file
        counts[0], labels[0] = 1.3 * counts[1], f"{labels[0]}\n(cut short)"
    bars = axes.barh(range(len(table)), counts, 0.6, left, color=np.where(table["lost"], GREY, BLUE))
    axes.bar_label(bars, labels, padding=3)
    axes.set_yticks(range(len(table)), [shorten(step, 42) for step in table["step"]])
    axes.set(xlabel="Patients (count)", xlim=(0, 1.25 * counts.max()))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return axes

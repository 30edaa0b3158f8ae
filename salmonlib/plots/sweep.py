"""Figures of a sweep. Each takes one row per setting, named in ``label``."""

import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.scores import intervals
from salmonlib.plots.theme import BLUE, GREY, new_axes, rows_height, shorten

_MOST_ROWS = 60


def difference_by_point(summary: pd.DataFrame) -> Axes:
    """Draw ``difference`` with its interval, ``low`` to ``high``, against zero."""
    table = _rows(summary).rename(columns={"difference": "mean"})
    return intervals(table, "label", "Concordance, SALMON minus clinical")


def concordance_by_point(summary: pd.DataFrame) -> Axes:
    """Draw the mean concordances ``salmon`` and ``clinical`` side by side."""
    table = _rows(summary)
    axes, rows = new_axes(0.4 + rows_height(len(table))), range(len(table))
    axes.axvline(0.5, color=GREY, linestyle="--", linewidth=1)
    axes.hlines(rows, table["clinical"], table["salmon"], color="#CCCCCC")
    axes.plot(table["clinical"], rows, "s", color=GREY, label="Clinical")
    axes.plot(table["salmon"], rows, "o", color=BLUE, label="SALMON")
    axes.set_yticks(rows, table["label"].map(shorten))
    axes.set(xlabel="Mean concordance on the test folds", ylim=(len(table) - 0.5, -0.5))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return axes


def _rows(summary: pd.DataFrame) -> pd.DataFrame:
    """Number the labels, which may be cut short. Of a large grid, keep evenly spaced ranks of the gain."""
    table = summary.assign(label=summary["point"].astype(str) + ". " + summary["label"])
    if len(table) <= _MOST_ROWS:
        return table
    ranks = [round(i * (len(table) - 1) / (_MOST_ROWS - 1)) for i in range(_MOST_ROWS)]
    return table.sort_values("difference", ascending=False).iloc[ranks]

"""Figures about one patient, and bars with a sign."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from salmonlib.plots.theme import BLUE, GREY, RED, new_axes, rows_height, shorten


def survival_curves(table: pd.DataFrame, axis: str = "Survival") -> Axes:
    """Draw predicted ``survival`` against ``time``, one line per ``profile``."""
    axes = new_axes()
    for (name, curve), style in zip(
        table.groupby("profile", sort=False), ("-", "--", ":", "-."), strict=False
    ):
        axes.step(curve["time"], curve["survival"], style, where="post", label=name)
    axes.set(xlabel="Time (months)", ylabel=axis, xlim=(0, None), ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left")
    return axes


def signed_bars(table: pd.DataFrame, label: str, value: str, axis: str) -> Axes:
    """Draw one bar per row, red above zero and blue below."""
    axes = new_axes(rows_height(len(table)))
    axes.barh(range(len(table)), table[value], 0.65, color=np.where(table[value] > 0, RED, BLUE))
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set_yticks(range(len(table)), [shorten(name, 60) for name in table[label]], fontsize=9)
    axes.set(xlabel=axis, ylim=(len(table) - 0.4, -0.6))
    axes.grid(axis="y", visible=False)
    return axes

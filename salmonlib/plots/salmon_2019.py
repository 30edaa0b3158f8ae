"""The figures that only the reproduction of the SALMON paper needs."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.plots.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, new_axes

__all__ = ["learning_rates", "zeroing"]


def learning_rates(table: pd.DataFrame) -> Axes:
    """Draw each fold's test concordance against the learning rate, and ring its peak.

    Parameters
    ----------
    table : DataFrame
        Concordances, with the learning rates as its index and a column for each fold.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.learning_rates(pd.DataFrame({"fold 1": [0.6, 0.7, 0.5]}, [0.001, 0.01, 0.1]))
    """
    axes, exponents = new_axes(), np.log10(table.index.to_numpy())
    for k, (fold, scores) in enumerate(table.items()):
        colour = (BLUE, RED, GREEN, ORANGE, PURPLE)[k % 5]
        axes.plot(exponents, scores, "os^Dv"[k % 5] + "-", color=colour, markersize=4, label=fold)
        axes.plot(exponents[scores.argmax()], scores.max(), "o", color="black", mfc="none", ms=13)
    axes.set_xticks([-4, -3, -2, -1], ["0.0001", "0.001", "0.01", "0.1"])
    axes.set(xlabel="Learning rate (logarithmic scale)", ylabel="Concordance on the test fold")
    axes.figure.legend(loc="outside upper right", ncols=5, handletextpad=0.3, columnspacing=1)
    return axes


def zeroing(table: pd.DataFrame) -> Axes:
    """Draw each input's median change of concordance when it is zeroed, over the range of its folds.

    Parameters
    ----------
    table : DataFrame
        A row for each input and fold: ``input``, its ``source`` and the ``change``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> drops = sl.importance(sl.cross_validate(sl.ClinicalCox(), cohort), method="zeroing")
    >>> axes = sl.plot.zeroing(drops.assign(input=drops["name"], change=-drops["drop"]))
    """
    axes = new_axes()
    inputs = table.groupby("input", sort=False).agg(
        median=("change", "median"), low=("change", "min"), high=("change", "max"), source=("source", "first")
    )
    inputs = inputs.sort_values("median", kind="stable")
    inputs["rank"] = range(1, len(inputs) + 1)
    kinds = inputs["source"].map(
        {"mrna": "mRNA module", "mirna": "miRNA module", "CNB": "burden", "TMB": "burden"}
    )
    for k, (kind, part) in enumerate(inputs.groupby(kinds.fillna("clinical"))):
        colour = (ORANGE, RED, BLUE, GREEN)[k]
        axes.vlines(part["rank"], part["low"], part["high"], color=colour, linewidth=1.2)
        axes.plot(part["rank"], part["median"], "sDo^"[k], color=colour, markersize=4, label=kind)
    axes.axhline(0, color=GREY, linewidth=1, linestyle="--")
    axes.set(xlabel="Input, ranked by its median change", ylabel="Change of concordance when zeroed")
    axes.legend(loc="lower right")
    return axes

"""Figures of feature selection and of two-class predictions."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError
from salmonlib.evaluation.classes import RiskClasses, risk_classes
from salmonlib.evaluation.comparison import by_name
from salmonlib.features.selection.nca import NCASelector
from salmonlib.models.risk.classifier import PENALTIES, RiskClassifier
from salmonlib.plots.theme import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    check_table,
    new_axes,
    panels,
    rows_height,
    shorten,
)

__all__ = [
    "confusion",
    "layer_correlations",
    "leaks",
    "nca_pair",
    "roc",
    "search",
    "top_features",
    "training_loss",
]

_LINES = ("-", "--", "-.", ":")


def _two_across(count: int, height: float) -> list[Axes]:
    rows = math.ceil(count / 2)
    grid = panels(rows, min(2, count), height * rows)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def _classes(results: Any) -> dict[str, RiskClasses]:
    named = by_name(results)
    return {
        name: each if isinstance(each, RiskClasses) else risk_classes(each) for name, each in named.items()
    }


def top_features(table: pd.DataFrame, value: str = "weight", axis: str | None = None, top: int = 10) -> Axes:
    """Draw bars for the features with the highest values, in a panel for each layer.

    Parameters
    ----------
    table : DataFrame
        With ``layer`` and ``feature``, such as a selection's ``weights()`` or a stability's ``frequencies``.
    value : str
        The column to draw, of zero or more.
    axis : str, optional
        What the axis says; by default ``value``.
    top : int
        Most features in a panel.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> table = pd.DataFrame({"layer": "mrna", "feature": ["ESR1", "MKI67"], "weight": [2.1, 0.4]})
    >>> axes = sl.plot.top_features(table)
    """
    check_table(table, ["layer", "feature", value], "a selection's `weights()`")
    if table.empty:
        raise InputError("The table has no features to draw.")
    layers = table.groupby("layer", sort=False)
    grid = _two_across(len(layers), 1 + 0.2 * top)
    for axes, (name, own) in zip(grid, layers, strict=True):
        best = own.sort_values(value, ascending=False, kind="stable").head(top)
        axes.barh(range(len(best)), best[value], color=BLUE)
        axes.set_yticks(range(len(best)), [shorten(feature, 16) for feature in best["feature"]], size=9)
        axes.set(title=shorten(name, 24), xlabel=axis or value)
        axes.set(xlim=(0, 1.05 * table[value].max() or 1), ylim=(top - 0.4, -0.6))
        axes.grid(axis="y", visible=False)
    return grid[0]


def nca_pair(selector: NCASelector, x: ArrayLike, label: ArrayLike) -> Axes:
    """Draw two classes by the two features that NCA ranks first, beside the weights of all the features.

    Parameters
    ----------
    selector : NCASelector
        Fitted.
    x : array of shape (samples, features)
    label : array of bool, in the order of ``x``

    Returns
    -------
    Axes
        The left panel.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(100, 5))
    >>> label = x[:, 0] * x[:, 1] > 0
    >>> axes = sl.plot.nca_pair(sl.NCASelector().fit(x, label), x, label)
    """
    left, right = panels(1, 2, 3.2)
    first, second = sorted(selector.order_[:2])
    for value, colour, marker in ((0, BLUE, "o"), (1, ORANGE, "^")):
        own = np.asarray(x)[np.asarray(label) == value]
        left.scatter(own[:, first], own[:, second], 12, colour, marker=marker, label=f"class {value}")
    left.set(xlabel=f"Feature {first}", ylabel=f"Feature {second}")
    left.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1), handletextpad=0)
    right.vlines(range(len(selector.weights_)), 0, selector.weights_, GREY, linewidth=1)
    right.plot(selector.weights_, ".", color=GREEN)
    right.set(xlabel="Feature (column number)", ylabel="NCA weight")
    return left


def layer_correlations(table: pd.DataFrame) -> Axes:
    """Draw the correlations between features as a heat map, with lines between the layers.

    Parameters
    ----------
    table : DataFrame of shape (samples, features)
        Its columns are (layer, feature), as `LateIntegration.transform` gives them.

    Returns
    -------
    Axes

    Examples
    --------
    >>> table = pd.concat({name: layer.iloc[:, :5] for name, layer in cohort.layers.items()}, axis=1)
    >>> axes = sl.plot.layer_correlations(table)
    """
    axes = new_axes(4.8)
    image = axes.imshow(table.corr(), cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest", aspect="auto")
    sizes = table.columns.get_level_values(0).value_counts(sort=False)
    ends, names = sizes.cumsum() - 0.5, [shorten(name, 14) for name in sizes.index]
    for end in ends.iloc[:-1]:
        axes.axhline(end, color="black", linewidth=0.8)
        axes.axvline(end, color="black", linewidth=0.8)
    axes.set_xticks(ends - sizes / 2, names, rotation=30 if len(names) > 3 else 0)
    axes.set_yticks(ends - sizes / 2, names)
    axes.set(xlabel="Selected features, by layer", ylabel="Selected features, by layer")
    axes.grid(False)
    axes.figure.colorbar(image, label="Correlation (r)")
    return axes


def roc(results: Any) -> Axes:
    """Draw ROC curves. Those of a result are averaged over its folds.

    Parameters
    ----------
    results : CrossValidation, a list or dict of them, or DataFrame
        Results of `risk_classes`, or any that it takes. A table has each ``model``'s ``false_positive_rate``
        and ``sensitivity``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> axes = sl.plot.roc(sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60))
    """
    if isinstance(results, pd.DataFrame):
        curves = dict(list(results.groupby("model", sort=False)))
    else:
        curves = {name: result.roc_curve() for name, result in _classes(results).items()}
    axes = new_axes(4.2)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for k, (name, curve) in enumerate(curves.items()):
        false, true = np.r_[0, curve["false_positive_rate"]], np.r_[0, curve["sensitivity"]]
        axes.plot(false, true, _LINES[k % 4], color=PALETTE[k % len(PALETTE)], label=shorten(name))
    axes.set(xlabel="False-positive rate (1 − specificity)", ylabel="Sensitivity")
    axes.legend(loc="lower right")
    return axes


def confusion(results: Any, classes: tuple[str, str] = ("no event", "event"), unit: str = "patients") -> Axes:
    """Draw a table of the true against the called class, for each model.

    Parameters
    ----------
    results : CrossValidation, a list or dict of them, or DataFrame
        Results of `risk_classes`, or any that it takes. A table has each ``model``'s ``tn``, ``fp``, ``fn``
        and ``tp``.
    classes : pair of str
        The names of the true classes: the negative, then the positive.
    unit : str
        What is counted.

    Returns
    -------
    Axes
        The first panel.

    Examples
    --------
    >>> axes = sl.plot.confusion(sl.cross_validate(sl.ClinicalCox(), cohort, horizon=60))
    """
    if isinstance(results, pd.DataFrame):
        table = results.set_index("model")
    else:
        table = pd.DataFrame({name: result.confusion() for name, result in _classes(results).items()}).T
    grid = _two_across(len(table), 2.7)
    for axes, row in zip(grid, table.itertuples(), strict=True):
        cells = np.array([[row.tn, row.fp], [row.fn, row.tp]])
        shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1e-12)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (i, j), share in np.ndenumerate(shares):
            text = f"{cells[i, j]:,.0f}\n({share:.0%})"
            axes.text(j, i, text, ha="center", va="center", color="white" if share > 0.6 else "black")
        axes.set_xticks([0, 1], ["low risk", "high risk"])
        axes.set_yticks([0, 1], [shorten(name, 14) for name in classes], rotation=90, va="center")
        axes.set(title=shorten(row.Index), xlabel=f"Called ({unit})", ylabel="Truth")
        axes.grid(False)
    return grid[0]


def search(*models: RiskClassifier) -> Axes:
    """Draw the inner loss at each penalty that a search tried. A Bayesian trial's mark grows with its width.

    Parameters
    ----------
    *models : RiskClassifier
        Fitted, with the penalty left to tune.

    Returns
    -------
    Axes

    Examples
    --------
    >>> model = sl.RiskClassifier(60, ["mirna"], max_features=50, inner_folds=2).fit(cohort)
    >>> axes = sl.plot.search(model)
    """
    axes = new_axes()
    axes.set(xscale="log", xlabel="Penalty (log scale)", ylabel="Inner loss (lower is better)")
    for model in models:
        if (trials := getattr(model, "trials_", None)) is None:
            raise InputError("This classifier has searched for no penalty: fit it with `penalty=None`.")
        if model.search == "grid":
            axes.plot(trials["penalty"], trials["loss"], "o-", color=BLUE, label="grid")
        else:
            sizes, label = 20 + 10 * trials["units"], "Bayesian (larger with more units)"
            axes.scatter(
                trials["penalty"],
                trials["loss"],
                sizes,
                ORANGE,
                marker="^",
                ec="white",
                zorder=3,
                label=label,
            )
    axes.set_xticks(PENALTIES, [f"{value:g}" for value in PENALTIES])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.legend()
    return axes


def training_loss(*models: RiskClassifier) -> Axes:
    """Draw the training objective after each step of the optimiser.

    Parameters
    ----------
    *models : RiskClassifier
        Fitted. Each is named by its penalty.

    Returns
    -------
    Axes

    Examples
    --------
    >>> model = sl.RiskClassifier(60, ["mirna"], max_features=50, penalty=1, inner_folds=2).fit(cohort)
    >>> axes = sl.plot.training_loss(model)
    """
    axes = new_axes(3)
    for k, model in enumerate(models):
        penalty = model.network_.penalty
        label = f"penalty {penalty:.3g}" if penalty else "no penalty"
        axes.plot(model.network_.losses_, "." + _LINES[k % 4], label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Accepted steps", ylabel="Objective per patient", ylim=(0, None))
    axes.legend()
    return axes


def leaks(table: pd.DataFrame) -> Axes:
    """Join the AUC that a leaky protocol gets on pure noise to that of the mended one.

    Parameters
    ----------
    table : DataFrame
        A row for each ``experiment`` and data set, with its ``leaky`` and ``mended`` score.

    Returns
    -------
    Axes

    Examples
    --------
    >>> table = pd.DataFrame({"experiment": "selection", "leaky": [0.9, 0.8], "mended": [0.45, 0.55]})
    >>> axes = sl.plot.leaks(table)
    """
    groups = table.groupby("experiment", sort=False)
    axes = new_axes(rows_height(3 * len(groups)))
    for row, (_, own) in enumerate(groups):
        height = row + np.linspace(-0.3, 0.3, len(own))
        axes.hlines(height, own["mended"], own["leaky"], "#CCCCCC", linewidth=0.8)
        axes.plot(own["leaky"], height, "^", color=ORANGE, label="leaky" if row == 0 else None)
        axes.plot(own["mended"], height, "o", color=BLUE, markersize=5, label="mended" if row == 0 else None)
    axes.axvline(0.5, color="black", linewidth=0.8)
    axes.set_yticks(range(len(groups)), table["experiment"].unique())
    axes.set(xlabel="Cross-validated AUC on pure noise (0.5 is the truth)", ylim=(len(groups) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)
    axes.figure.legend(loc="outside upper right", ncols=2)
    return axes

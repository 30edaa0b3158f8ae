"""Modules and their eigengenes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError
from salmonlib.interpret.modules import Modules
from salmonlib.plots.theme import BLUE, PALETTE, RED, check_table, new_axes, panels, shorten

__all__ = ["correlation_blocks", "eigengene_profile", "gamma_scan"]


def correlation_blocks(matrix: pd.DataFrame) -> Axes:
    """Draw a correlation matrix as a heat map.

    Parameters
    ----------
    matrix : DataFrame
        Square, such as the result of `Modules.correlations`.

    Returns
    -------
    Axes
        Each run of equal labels is named once, and outlined.

    Examples
    --------
    >>> axes = sl.plot.correlation_blocks(sl.find_modules(cohort, layers=["mirna"]).correlations())
    """
    if matrix.empty:
        raise InputError(
            "This matrix is empty, as it is for a layer without modules. A lower gamma finds more."
        )
    axes, names = new_axes(5.2), matrix.index.to_numpy()
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest", aspect="auto")
    edges = np.r_[0, np.flatnonzero(names[1:] != names[:-1]) + 1, len(names)]
    for edge in edges[1:-1] - 0.5:
        axes.axhline(edge, color="white", linewidth=1.2)
        axes.axvline(edge, color="white", linewidth=1.2)
    middles, labels = (edges[1:] + edges[:-1] - 1) / 2, [shorten(name, 12) for name in names[edges[:-1]]]
    axes.set_xticks(middles, labels)
    axes.set_yticks(middles, labels)
    axes.set(xlabel=shorten(matrix.index.name), ylabel=shorten(matrix.index.name))
    axes.grid(visible=False)
    axes.figure.colorbar(image, label="Correlation over patients", shrink=0.8)
    return axes


def eigengene_profile(modules: Modules, layer: str, module: str = "module_1") -> Axes:
    """Draw a module's eigengene over up to 40 of its features, in groups of patients ranked by the eigengene.

    Parameters
    ----------
    modules : Modules
        The result of `find_modules`.
    layer, module : str
        Which module to draw; by default the layer's largest.

    Returns
    -------
    Axes
        Each line is a mean of standardised values. No point is one patient's.

    Examples
    --------
    >>> axes = sl.plot.eigengene_profile(sl.find_modules(cohort, layers=["mirna"]), "mirna")
    """
    if module not in modules.genes(layer) or layer not in modules.searched:
        raise InputError(
            f"lmQCM found no {module!r} in the layer {layer!r}. The result's `table` lists them."
        )
    eigengene = modules.eigengenes[layer, module].dropna()
    genes = modules.cohort.layers[layer].loc[eigengene.index, modules.genes(layer)[module][:40]]
    values = pd.concat([eigengene, genes], axis=1, ignore_index=True)
    groups = min(15, max(2, len(values) // 5))
    percentile = (pd.qcut(eigengene.rank(method="first"), groups, labels=False) + 0.5) * 100 / groups
    means = ((values - values.mean()) / values.std()).groupby(percentile).mean()

    axes = new_axes()
    thin, *_ = axes.plot(means.iloc[:, 1:], color=BLUE, alpha=0.25, linewidth=1)
    (thick,) = axes.plot(means.iloc[:, 0], color=RED, linewidth=3)
    axes.legend([thin, thick], ["one feature", "eigengene"])
    axes.set_xlabel("Patients, ranked by the eigengene (percentile)")
    axes.set_ylabel("Mean level (standard deviations)")
    axes.set_title(shorten(modules.input_names([layer], [module])[0], 75))
    return axes


def gamma_scan(table: pd.DataFrame) -> Axes:
    """Draw the number of modules, and the share of features in one, against gamma.

    Parameters
    ----------
    table : DataFrame
        The result of `Modules.scan_gamma`.

    Returns
    -------
    Axes
        The left of the two panels. A ring marks the gamma that was chosen.

    Examples
    --------
    >>> axes = sl.plot.gamma_scan(sl.find_modules(cohort, layers=["mirna"]).scan_gamma(["mirna"]))
    """
    check_table(table, ["gamma", "modules"], "the table of `Modules.scan_gamma`")
    left, right = panels(1, 2, 3.2)
    for k, (layer, scan) in enumerate(table.groupby("layer", sort=False)):
        line, label = "os^D"[k % 4] + "-", f" {shorten(layer, 16)}"
        gamma, chosen = scan["gamma"], scan["chosen"]
        for axes, values in ((left, scan["modules"]), (right, 100 * scan["share"])):
            axes.plot(gamma, values, line, color=PALETTE[k % 8], label=label, clip_on=False)
            axes.plot(gamma[chosen], values[chosen], "o", color="black", mfc="none", ms=13, clip_on=False)
    left.set(xlabel="γ", ylabel="Modules", ylim=(0, 1.1 * max(table["modules"].max(), 1)))
    left.locator_params(axis="y", integer=True)
    right.set(xlabel="γ", ylabel="Features in a module (%)", ylim=(0, 110 * max(table["share"].max(), 0.01)))
    right.legend()
    return left

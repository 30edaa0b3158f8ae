"""The findings of `modules`: which features move together, and how much that depends on the settings."""

from pathlib import Path

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.interpret.labels import module_name
from salmonlib.interpret.modules import Modules


def answer(modules: Modules, scan: pd.DataFrame) -> tuple[str, str]:
    """Say how many modules each layer has."""
    if not modules.searched:
        given = count(len(modules.table), "eigengene")
        return f"The study came as {given}, so no modules are searched for.", ""
    found = modules.summary().set_index("layer").loc[modules.searched]
    each = listing(f"{number} in {layer}" for layer, number in found["modules"].items())
    headline = (
        f"lmQCM finds {count(found['modules'].sum(), 'module')} of features that move together"
        f"{f' ({each})' if len(found) > 1 else ''}, covering {found['in a module'].sum():,} of the "
        f"{found['features'].sum():,} features that it searched."
    )
    return headline, sentences(explained_finding(modules), scarce_finding(scan))


def correlation_finding(matrix: pd.DataFrame) -> Prose:
    """Compare the correlations inside modules with those among the other features."""
    if matrix.empty:
        return Prose("No modules were found in this run, so there is no picture of them.")
    names, r = matrix.index.to_numpy(), matrix.to_numpy()
    pairs = (names[:, None] == names) & ~np.eye(len(names), dtype=bool)
    inside, outside = r[pairs & (names != "none")], r[pairs & (names == "none")]
    return sentences(
        f"Within these modules the mean correlation is {inside.mean():.2f}.",
        f"Among the features in no module it is {outside.mean():.2f}." if len(outside) else "",
    )


def explained_finding(modules: Modules) -> Prose:
    """Say how much of their modules' variance the eigengenes keep."""
    kept = modules.table["explained"].dropna()
    if kept.empty:
        return Prose("")
    spread = f", from {kept.min():.0%} to {kept.max():.0%}" if len(kept) > 1 else ""
    return Prose(f"An eigengene typically keeps {kept.median():.0%} of its module's variance{spread}.")


def gamma_finding(scan: pd.DataFrame) -> Prose:
    """Read the scan of its first layer."""
    if scan.empty:
        return Prose("No layer is searched for modules, so γ plays no part in this run.")
    first = scan[scan["layer"] == scan["layer"].iloc[0]]
    low, used, high = first.iloc[0], first[first["chosen"]].iloc[0], first.iloc[-1]
    return Prose(
        f"In {escape(used.layer)}, this run's γ of {used.gamma:g} gives {count(used.modules, 'module')}; "
        f"γ = {low.gamma:g} gives {low.modules} and γ = {high.gamma:g} gives {high.modules}."
    )


def scarce_finding(scan: pd.DataFrame) -> Prose:
    """For each layer with one module or none, say which gamma would find more."""
    parts = []
    for used in scan.query("chosen and modules < 2").itertuples():
        tried = scan[scan["layer"] == used.layer]
        more = tried[tried["modules"] > used.modules]
        if len(more):
            remedy = f"γ = {more['gamma'].iloc[-1]:g} would find {more['modules'].iloc[-1]}"
        else:
            remedy = f"no γ down to {tried['gamma'].min():g} finds more, though a lower `min_size` might"
        found = "only one module" if used.modules else "no module"
        parts.append(f"The layer {escape(used.layer)} has {found}: {remedy}.")
    return sentences(*parts)


def stability_finding(overlaps: pd.DataFrame) -> Prose:
    """Count the modules that the training folds find again."""
    if overlaps.empty:
        return Prose("There are no modules to follow from fold to fold.")
    mean = overlaps.groupby(["layer", "module"])["overlap"].mean()
    return Prose(
        f"The mean overlap with a fold's nearest module is above one half for {(mean > 0.5).sum()} of the "
        f"{count(len(mean), 'module')}; the lowest is {mean.min():.2f}."
    )


def eigengene_table(modules: Modules) -> pd.DataFrame:
    """Return the eigengenes with one name for each column."""
    return modules.eigengenes.set_axis([module_name(*names) for names in modules.eigengenes], axis=1)


def write_gmt(modules: Modules, path: Path) -> None:
    """Write the modules as gene sets: a name, a label and the members on each line."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in modules.table.itertuples():
            fields = [module_name(row.layer, row.module), modules.labels[row.layer, row.module], *row.genes]
            print(*(" ".join(field.split()) for field in fields), sep="\t", file=file)

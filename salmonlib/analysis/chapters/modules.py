"""Which features move together, what their eigengenes keep, and how much that depends on the settings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.labels import input_names, module_labels
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.core.parallel import parallel_map
from salmonlib.features.design import fit_layer
from salmonlib.features.layer import LayerFeatures

GAMMAS = (0.3, 0.45, 0.6, 0.75, 0.9)


def _searched(run: Run) -> dict[str, LayerFeatures]:
    return {name: f for name, f in stages.cohort_features(run).items() if f.kind != "eigengenes"}


def answer(run: Run) -> tuple[str, str]:
    """Say how many modules each layer has."""
    table, searched = summary(run), _searched(run)
    each = listing(f"{row.modules} in {row.layer}" for row in table.itertuples() if row.layer in searched)
    given = table[~table["layer"].isin(searched)]
    if not searched:
        return (
            f"The study came as {count(given['modules'].sum(), 'eigengene')}, so no modules are searched for.",
            "",
        )
    found = table[table["layer"].isin(searched)]
    headline = (
        f"lmQCM finds {count(found['modules'].sum(), 'module')} of features that move together"
        f"{f' ({each})' if len(searched) > 1 else ''}, covering {found['in a module'].sum():,} of the "
        f"{found['features'].sum():,} features that it searched."
    )
    return headline, sentences(explained_finding(run), scarce_finding(run))


def summary(run: Run) -> pd.DataFrame:
    """Return each layer's lmQCM settings, and how many modules and features they gave."""
    rows = []
    for name, f in stages.cohort_features(run).items():
        members = np.unique(np.concatenate([np.arange(0), *f.modules_.values()]))
        used = (f.gamma, f.beta, f.min_size) if f.kind != "eigengenes" else ("", "", "")
        rows.append((name, *map(str, used), len(f.columns), len(f.modules_), len(members)))
    return pd.DataFrame(
        rows, columns=["layer", "gamma", "beta", "min_size", "features", "modules", "in a module"]
    )


def table(run: Run) -> pd.DataFrame:
    """Return one row per module: its size, the share of variance that its eigengene keeps, and its label."""
    modules, labels = stages.cohort_modules(run), module_labels(run)
    named = [labels[key] for key in zip(modules["layer"], modules["module"], strict=True)]
    return modules[["layer", "module", "size", "explained"]].assign(label=named)


def shown_layer(run: Run) -> str | None:
    """Return the layer that the figures show: the first in which lmQCM found a module."""
    return next((name for name, features in _searched(run).items() if features.modules_), None)


def correlations(run: Run, modules: int = 8, genes: int = 25) -> pd.DataFrame:
    """Correlate an even sample from each of a layer's largest modules, and from its features in none."""
    if (layer := shown_layer(run)) is None:
        return pd.DataFrame()
    features = _searched(run)[layer]
    groups = {
        name.removeprefix("module_"): members for name, members in list(features.genes().items())[:modules]
    }
    groups["none"] = features.columns.delete(np.concatenate(list(features.modules_.values()))).tolist()
    picked = [
        (name, gene)
        for name, members in groups.items()
        for gene in members[:: -(-len(members) // genes) or 1]
    ]
    values = run.cohort.layers[layer][[gene for _, gene in picked]]
    names = pd.Index([name for name, _ in picked], name=f"Module of {layer}")
    return pd.DataFrame(values.corr(features.correlation).to_numpy(), names, names)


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


def profile(run: Run, bins: int = 15, genes: int = 40) -> pd.DataFrame:
    """Average the largest module's standardised features in groups of patients ranked by its eigengene.

    Rows are the groups, by their middle percentile. The first column is the eigengene.
    """
    if (layer := shown_layer(run)) is None:
        return pd.DataFrame()
    module, members = next(iter(_searched(run)[layer].genes().items()))
    eigengene = stages.eigengenes(run)[layer, module].dropna()
    values = pd.concat(
        [eigengene.rename("eigengene"), run.cohort.layers[layer].loc[eigengene.index, members[:genes]]],
        axis=1,
    )
    bins = min(bins, max(2, len(values) // 5))
    group = (pd.qcut(eigengene.rank(method="first"), bins, labels=False) + 0.5) * 100 / bins
    name = input_names(run, [layer], [module])[0]
    return (
        ((values - values.mean()) / values.std()).groupby(group.to_numpy()).mean().rename_axis(columns=name)
    )


def explained_finding(run: Run) -> Prose:
    """Say how much of their modules' variance the eigengenes keep."""
    kept = stages.cohort_modules(run)["explained"].dropna()
    if kept.empty:
        return Prose("")
    spread = f", from {kept.min():.0%} to {kept.max():.0%}" if len(kept) > 1 else ""
    return Prose(f"An eigengene typically keeps {kept.median():.0%} of its module's variance{spread}.")


@stage(*stages.FEATURES)
def gamma_scan(run: Run, layer: str) -> pd.DataFrame:
    """Count a layer's ``modules``, and the ``share`` of its features in one, at several values of gamma."""
    features = stages.cohort_features(run)[layer]
    gammas = sorted({*GAMMAS, features.gamma})
    counts = parallel_map(partial(_count_at, features, run.cohort.layers[layer]), gammas)
    found = pd.DataFrame(counts, columns=["modules", "share"])
    return found.assign(layer=layer, gamma=gammas, chosen=np.equal(gammas, features.gamma))


def _count_at(features: LayerFeatures, values: pd.DataFrame, gamma: float) -> tuple[int, float]:
    modules = replace(features, gamma=gamma, components=0).fit(values.to_numpy(), values.columns).modules_
    return len(modules), len(set().union(*modules.values())) / max(len(features.columns), 1)


def gamma_table(run: Run) -> pd.DataFrame:
    """Scan gamma for the layer that the figures show, and for each layer with fewer than two modules."""
    layers = [name for name, f in _searched(run).items() if name == shown_layer(run) or len(f.modules_) < 2]
    return (
        pd.concat([gamma_scan(run, name) for name in layers], ignore_index=True) if layers else pd.DataFrame()
    )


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


def scarce_finding(run: Run) -> Prose:
    """For each layer with one module or none, say which gamma would find more."""
    parts = []
    for name, features in _searched(run).items():
        if (found := len(features.modules_)) < 2:
            more = gamma_scan(run, name).query("modules > @found")
            remedy = (
                f"γ = {more['gamma'].iloc[-1]:g} would find {more['modules'].iloc[-1]}"
                if len(more)
                else f"no γ down to {GAMMAS[0]:g} finds more, though a lower `min_size` might"
            )
            parts.append(
                f"The layer {escape(name)} has {'only one module' if found else 'no module'}: {remedy}."
            )
    return sentences(*parts)


@stage(*stages.FEATURES, *stages.SPLITS)
def stability(run: Run) -> pd.DataFrame:
    """Match each module with each training fold's nearest: ``overlap`` is the shared part of their union."""
    rows, trains = [], [train for train, _ in stages.splits(run)]
    for name, features in _searched(run).items():
        for fold, _ in fit_layer(features, run.cohort, name, trains, run.parameters.device, run.cache):
            theirs = [set(genes) for genes in fold.genes().values()]
            for module, genes in features.genes().items():
                best = max(
                    (len(other.intersection(genes)) / len(other.union(genes)) for other in theirs), default=0
                )
                rows.append((name, module, best))
    return pd.DataFrame(rows, columns=["layer", "module", "overlap"])


def largest(run: Run, overlaps: pd.DataFrame, most: int = 12) -> pd.DataFrame:
    """Keep the rows of `stability` for each layer's largest modules, with a ``name`` for a figure."""
    each = max(1, most // max(1, overlaps["layer"].nunique()))
    kept = overlaps[
        overlaps.groupby("layer")["module"].transform(lambda names: pd.factorize(names)[0]) < each
    ]
    return kept.assign(name=input_names(run, kept["layer"], kept["module"]))


def stability_finding(overlaps: pd.DataFrame) -> Prose:
    """Count the modules that the training folds find again."""
    if overlaps.empty:
        return Prose("There are no modules to follow from fold to fold.")
    mean = overlaps.groupby(["layer", "module"])["overlap"].mean()
    return Prose(
        f"The mean overlap with a fold's nearest module is above one half for {(mean > 0.5).sum()} of the "
        f"{count(len(mean), 'module')}; the lowest is {mean.min():.2f}."
    )


def eigengene_table(run: Run) -> pd.DataFrame:
    """Return the whole cohort's eigengenes, one row per patient."""
    values = stages.eigengenes(run)
    return values.set_axis([f"{layer}_{module}" for layer, module in values.columns], axis=1)


def write_gmt(run: Run, path: Path) -> None:
    """Write the modules as gene sets: a name, a label and the members on each line."""
    labels, modules = module_labels(run), stages.cohort_modules(run)
    lines = [[f"{m.layer}_{m.module}", labels[m.layer, m.module], *m.genes] for m in modules.itertuples()]
    text = "".join("\t".join(" ".join(field.split()) for field in line) + "\n" for line in lines)
    path.write_text(text, encoding="utf-8", newline="\n")

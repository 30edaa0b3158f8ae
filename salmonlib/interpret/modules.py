"""The whole cohort's modules: their genes, eigengenes and names. They describe, and no score rests on them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.cache import recalled
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.study import defaults
from salmonlib.evaluation.folds import patient_splits
from salmonlib.features.design import fit_layer
from salmonlib.features.layer import LayerFeatures
from salmonlib.features.modules.eigengenes import eigengene_loadings
from salmonlib.interpret.enrichment import Libraries, coverage, enrich, name_libraries
from salmonlib.interpret.labels import LABEL_LIBRARIES, is_borrowed, label_modules, module_name
from salmonlib.models.base import OmicsModel, chosen_names

#: The arguments of `OmicsModel` that decide the modules.
SETTINGS = (
    "layers",
    "gamma",
    "beta",
    "min_size",
    "correlation",
    "components",
    "max_missing",
    "mean_filter",
    "variance_filter",
    "clip",
    "device",
)
GAMMAS = (0.3, 0.45, 0.6, 0.75, 0.9)


@dataclass(repr=False, eq=False)
class Modules:
    """Every layer's modules in one cohort, as `find_modules` returns them.

    Parameters
    ----------
    cohort : Cohort
        The patients in whom they were found.
    layers : dict of LayerFeatures
        By layer, the fitted filters and modules, with their settings.
    eigengenes : DataFrame of shape (patients, modules)
        Its columns are (layer, module) pairs. A patient who lacks a layer has NaN there.
    device : str
        Where the correlations are computed.

    Examples
    --------
    >>> modules = sl.find_modules(cohort, layers=["mirna"])
    >>> modules.table.columns.tolist()
    ['layer', 'module', 'size', 'hub', 'explained', 'genes']
    """

    cohort: Cohort
    layers: dict[str, LayerFeatures]
    eigengenes: pd.DataFrame
    device: str = "cpu"

    @property
    def searched(self) -> list[str]:
        """The layers that lmQCM searched: all but those that came as eigengenes."""
        return [layer for layer, features in self.layers.items() if features.kind != "eigengenes"]

    def genes(self, layer: str) -> dict[str, list[str]]:
        """List the members of a layer's modules.

        Parameters
        ----------
        layer : str
            The layer's name.

        Returns
        -------
        dict of list
            By module, its genes. For a layer that came as eigengenes, they are empty unless they are known.
        """
        if layer not in self.layers:
            raise InputError(f"Modules were not sought in a layer {layer!r}. {suggest(layer, self.layers)}")
        genes = self.layers[layer].genes()
        if layer in self.searched:
            return genes
        known = self.cohort.origin.members.get(layer, {})
        return {module: list(known.get(module, [])) for module in genes}

    def background(self, layer: str, symbols: bool = False) -> list[str]:
        """List the genes that could have entered a layer's modules: the background for `enrich`.

        Parameters
        ----------
        layer : str
            The layer's name.
        symbols : bool
            Give current human symbols, as the libraries do, and not the layer's own names.

        Returns
        -------
        list of str
            The genes that passed the filters. For a layer that came as eigengenes, those of all its modules.
        """
        members = list(dict.fromkeys(gene for genes in self.genes(layer).values() for gene in genes))
        names = self.layers[layer].columns.tolist() if layer in self.searched else members
        return list(dict.fromkeys(to_symbols(names))) if symbols else names

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each module: ``layer``, ``module``, ``size``, ``hub``, ``explained`` and ``genes``.

        The hub is the gene that correlates most with the eigengene, and ``explained`` is the share of the
        standardised genes' variance that the eigengene keeps. Both are missing for a layer of eigengenes.
        """
        rows = []
        for layer in self.layers:
            for module, genes in self.genes(layer).items():
                hub, explained = None, np.nan
                if layer in self.searched:
                    r = self.cohort.layers[layer][genes].corrwith(self.eigengenes[layer, module])
                    hub, explained = r.abs().idxmax(), (r**2).mean()
                rows.append((layer, module, len(genes), hub, explained, genes))
        return pd.DataFrame(rows, columns=["layer", "module", "size", "hub", "explained", "genes"])

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """A row for each ``layer``, ``module`` and ``gene``, with the gene's ``loading``, the largest first.

        The eigengene is the sum of the standardised genes times their loadings, whose squares add up to 1. A gene
        with a negative one falls as the module rises. For a layer of eigengenes the loadings are unknown.
        """
        rows = []
        for layer, module, genes in self.table[["layer", "module", "genes"]].to_numpy():
            weights = np.full(len(genes), np.nan)
            if layer in self.searched:
                weights = eigengene_loadings(_standardised(self.cohort.layers[layer][genes]))
                weights /= np.linalg.norm(weights)
            rows += [
                (layer, module, genes[k], weights[k]) for k in np.argsort(-np.abs(weights), kind="stable")
            ]
        return pd.DataFrame(rows, columns=["layer", "module", "gene", "loading"])

    def enrich(
        self,
        gene_sets: Libraries,
        min_size: int = defaults.MIN_SET_SIZE,
        max_size: int = defaults.MAX_SET_SIZE,
    ) -> pd.DataFrame:
        """Run `enrich` on every layer's modules, each against its own `background`.

        Parameters
        ----------
        gene_sets : str, Path, dict or a list of those
            The libraries, as `enrich` takes them.
        min_size, max_size : int
            A set is tested when it has this many genes in the background.

        Returns
        -------
        DataFrame
            The table of `enrich`, with ``layer`` and ``module`` in place of ``group``, the smallest ``p`` first.
            A term is ``borrowed`` if it is named after an infection or a disease, such as a virus that uses histones.
        """
        tables = {
            layer: enrich(self.genes(layer), self.background(layer), gene_sets, min_size, max_size)
            for layer in self.layers
        }
        table = _stacked(tables or {"": enrich({}, [], {})}).rename(columns={"group": "module"})
        table["given"] = pd.Categorical(table["library"], list(name_libraries(gene_sets)))
        table = table.sort_values(["p", "fold_enrichment", "given"], ascending=[True, False, True])
        return table.drop(columns="given").assign(borrowed=is_borrowed(table["term"])).reset_index(drop=True)

    def library_coverage(
        self,
        gene_sets: Libraries,
        min_size: int = defaults.MIN_SET_SIZE,
        max_size: int = defaults.MAX_SET_SIZE,
    ) -> pd.DataFrame:
        """Count what `enrich` has to work with. This tells a module with no term from unknown names.

        Parameters
        ----------
        gene_sets, min_size, max_size
            As for `enrich`.

        Returns
        -------
        DataFrame
            For each ``layer`` and ``library``: its ``sets``, those ``tested``, the ``background`` genes, and
            those of them that are ``matched`` in any set.
        """
        tables = {
            name: coverage(self.background(name), gene_sets, min_size, max_size) for name in self.layers
        }
        return _stacked(tables or {"": coverage([], {})})

    @cached_property
    def labels(self) -> dict[tuple[str, str], str]:
        """By layer and module, ``top term (hub gene)``, or the hub alone where no term fits.

        The terms come from Hallmark, GO and the chromosome bands. A module with neither keeps its own name.
        """
        return recalled("labels", [self.cohort, repr(self.layers)], self._label)

    def _label(self) -> dict[tuple[str, str], str]:
        hubs = {(row.layer, row.module): row.hub for row in self.table.itertuples()}
        if not hubs:
            return {}
        terms = self.enrich(LABEL_LIBRARIES)
        terms = terms[terms["layer"].map(self.cohort.kinds) != "mirna"]
        terms = terms.assign(group=list(zip(terms["layer"], terms["module"], strict=True)))
        return {key: label or module_name(*key) for key, label in label_modules(hubs, terms).items()}

    def input_names(self, sources: Iterable[str], names: Iterable[str]) -> list[str]:
        """Name a model's inputs for a figure.

        Parameters
        ----------
        sources, names : list of str
            Each input's layer or covariate, and its own name, as `importance` gives them.

        Returns
        -------
        list of str
            A covariate as it is, and a module by its layer, number and label.
        """
        written = []
        for source, name in zip(sources, names, strict=True):
            label = self.labels.get((source, name))
            if label is None:
                written.append(name if source == name else f"{source}: {name}")
            elif label == module_name(source, name):
                written.append(module_name(source, name))
            else:
                written.append(f"{module_name(source, name)}: {label}")
        return written

    def correlations(self, layer: str | None = None) -> pd.DataFrame:
        """Correlate up to 25 features from each of a layer's eight largest modules, and from those in none.

        Parameters
        ----------
        layer : str, optional
            By default the first in which lmQCM found a module.

        Returns
        -------
        DataFrame
            Square, with each feature under its module's number or under ``none``. Without modules it is empty.
        """
        found = self.table.dropna(subset="hub")
        if layer is None and len(found):
            layer = found["layer"].iloc[0]
        if layer is None or not (modules := self.genes(layer)) or layer not in self.searched:
            return pd.DataFrame()
        groups = {module.removeprefix("module_"): genes for module, genes in list(modules.items())[:8]}
        members = set().union(*modules.values())
        groups["none"] = [gene for gene in self.background(layer) if gene not in members]
        sample = {name: genes[:: math.ceil(len(genes) / 25)] for name, genes in groups.items() if genes}
        picked = pd.Series(sample).explode().rename_axis(f"Module of {layer}")
        matrix = self.cohort.layers[layer][picked].corr(self.layers[layer].correlation)
        return pd.DataFrame(matrix.to_numpy(), picked.index, picked.index)

    def scan_gamma(self, layers: Iterable[str], gammas: Iterable[float] = GAMMAS) -> pd.DataFrame:
        """Find the modules again at other values of gamma.

        Parameters
        ----------
        layers : list of str
            The layers to scan. One that came as eigengenes is left out.
        gammas : list of float
            The values to try beside each layer's own.

        Returns
        -------
        DataFrame
            For each ``layer`` and ``gamma``: the number of ``modules``, the ``share`` of the filtered features
            that are in one, and whether this is the gamma that was ``chosen``.
        """
        names, tried = chosen_names("layer", list(dict.fromkeys(layers)), list(self.layers)), set(gammas)
        tasks = [
            (layer, gamma)
            for layer in names
            if layer in self.searched
            for gamma in sorted(tried | {self.layers[layer].gamma})
        ]
        rows = parallel_map(self._count_at, tasks)
        return pd.DataFrame(rows, columns=["layer", "gamma", "modules", "share", "chosen"])

    def _count_at(self, task: tuple[str, float]) -> tuple[str, float, int, float, bool]:
        layer, gamma = task
        found = self.layers[layer]
        if not (chosen := gamma == found.gamma):
            unfitted = replace(found, gamma=gamma, components=0)
            found, _ = _fit_on_everybody(unfitted, self.cohort, layer, self.device)
        members = set().union(*found.modules_.values())
        return layer, gamma, len(found.modules_), len(members) / max(len(found.columns), 1), chosen

    def stability(
        self, cv: int = defaults.FOLDS, repeats: int = 1, seed: int = 0, split: str = "stratified"
    ) -> pd.DataFrame:
        """Match each module with the nearest one that each training fold finds.

        Parameters
        ----------
        cv, repeats, seed, split
            The folds, as for `cross_validate`.

        Returns
        -------
        DataFrame
            A row for each ``layer``, ``module`` and fold. The ``overlap`` is the number of genes in both
            modules over the number in either: 1 for the same module, 0 for unrelated ones.
        """
        rows, trains = [], [train for train, _ in patient_splits(self.cohort, cv, repeats, seed, split)]
        for layer in self.searched:
            for fold, _ in fit_layer(self.layers[layer], self.cohort, layer, trains, self.device):
                theirs = [set(genes) for genes in fold.genes().values()]
                for module, genes in self.genes(layer).items():
                    overlaps = [len(other.intersection(genes)) / len(other.union(genes)) for other in theirs]
                    rows.append((layer, module, max(overlaps, default=0)))
        return pd.DataFrame(rows, columns=["layer", "module", "overlap"])

    def summary(self) -> pd.DataFrame:
        """Give each layer's settings, and count what they found.

        Returns
        -------
        DataFrame
            For each ``layer``: lmQCM's ``gamma``, ``beta`` and ``min_size``, the ``features`` that passed the
            filters, the ``modules``, and the features that are ``in a module``.
        """
        rows = []
        for layer, found in self.layers.items():
            settings = (found.gamma, found.beta, found.min_size) if layer in self.searched else ("", "", "")
            members = set().union(*found.modules_.values())
            rows.append((layer, *settings, len(found.columns), len(found.modules_), len(members)))
        columns = ["layer", "gamma", "beta", "min_size", "features", "modules", "in a module"]
        return pd.DataFrame(rows, columns=columns)

    def __repr__(self) -> str:
        counts = ", ".join(f"{layer} ({len(features.modules_)})" for layer, features in self.layers.items())
        return f"<Modules of {len(self.cohort):,} patients: {counts or 'no layers'}>"

    def _repr_html_(self) -> str:
        return self.summary().to_html(index=False, border=0)


def find_modules(cohort: Cohort, like: Any = None, **settings: Any) -> Modules:
    """Filter every layer and find its modules, on all of a cohort's patients.

    These modules are for describing and naming. A model finds its own, inside each training fold.

    Parameters
    ----------
    cohort : Cohort
        The patients. Their outcomes are not used.
    like : model, optional
        A model whose layers, filters and lmQCM settings to take. What it lacks keeps its default.
    **settings
        Any of `OmicsModel`'s ``layers``, ``gamma``, ``beta``, ``min_size``, ``correlation``, ``components``,
        ``max_missing``, ``mean_filter``, ``variance_filter``, ``clip`` and ``device``. They come before those
        of ``like``.

    Returns
    -------
    Modules
        With a ``table`` of the modules, their ``eigengenes``, ``loadings`` and ``labels``.

    Examples
    --------
    >>> modules = sl.find_modules(cohort, layers=["mirna"], gamma=0.5)
    >>> len(modules.eigengenes)
    767
    """
    check_cohort(cohort)
    for name in settings:
        if name not in SETTINGS:
            raise InputError(f"Modules have no setting {name!r}. {suggest(name, SETTINGS)}")
    taken = {name: getattr(like, name) for name in SETTINGS if hasattr(like, name)}
    recipe = OmicsModel(**taken | settings).recipe(cohort)
    present, layers, columns = cohort.coverage(), {}, {}
    for layer, unfitted in recipe.layers.items():
        layers[layer] = _fit_on_everybody(unfitted, cohort, layer, recipe.device)[0]
        for module, genes in layers[layer].genes().items():
            eigengene = _eigengene(cohort.layers[layer][genes], unfitted.kind)
            columns[layer, module] = np.where(present[layer], eigengene, np.nan)
    names = pd.MultiIndex.from_tuples(list(columns), names=["layer", "module"])
    values = np.reshape(list(columns.values()), (-1, len(cohort))).T
    return Modules(cohort, layers, pd.DataFrame(values, cohort.patients, names), recipe.device)


def _eigengene(genes: pd.DataFrame, kind: str) -> np.ndarray:
    """Return a module's eigengene as lmQCM defines it, from values that are not clipped as a model's are."""
    if kind == "eigengenes":
        return genes.fillna(genes.mean()).to_numpy(float)[:, 0]
    z = _standardised(genes)
    return z @ eigengene_loadings(z)


def _standardised(genes: pd.DataFrame) -> np.ndarray:
    genes = genes.astype(float)
    return ((genes - genes.mean()) / genes.std()).fillna(0).to_numpy()


def _fit_on_everybody(
    features: LayerFeatures, cohort: Cohort, layer: str, device: str
) -> tuple[LayerFeatures, np.ndarray]:
    return fit_layer(features, cohort, layer, [np.arange(len(cohort))], device)[0]


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["layer"]).reset_index("layer").reset_index(drop=True)

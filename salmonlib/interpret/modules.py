"""The whole cohort's modules: their genes, eigengenes and names. They describe, and no score rests on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.cache import recalled
from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.genes.gene_sets import BUNDLED
from salmonlib.features.design import fit_layer
from salmonlib.features.layer import LayerFeatures
from salmonlib.interpret.enrichment import Libraries, enrich
from salmonlib.interpret.labels import label_modules, module_name
from salmonlib.models.base import OmicsModel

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
    "device",
)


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

    Examples
    --------
    >>> modules = sl.find_modules(cohort, layers=["mirna"])
    >>> modules.table.columns.tolist()
    ['layer', 'module', 'size', 'hub', 'explained', 'genes']
    """

    cohort: Cohort
    layers: dict[str, LayerFeatures]
    eigengenes: pd.DataFrame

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
        if self.layers[layer].kind != "eigengenes":
            return genes
        known = self.cohort.origin.members.get(layer, {})
        return {module: list(known.get(module, [])) for module in genes}

    def background(self, layer: str) -> list[str]:
        """List the genes that could have entered a layer's modules: the background for `enrich`.

        Parameters
        ----------
        layer : str
            The layer's name.

        Returns
        -------
        list of str
            The genes that passed the filters. For a layer that came as eigengenes, those of all its modules.
        """
        modules = self.genes(layer)
        if self.layers[layer].kind == "eigengenes":
            return list(dict.fromkeys(gene for genes in modules.values() for gene in genes))
        return self.layers[layer].columns.tolist()

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each module: ``layer``, ``module``, ``size``, ``hub``, ``explained`` and ``genes``.

        The hub is the gene that correlates most with the eigengene, and ``explained`` is the share of the
        standardised genes' variance that the eigengene keeps. Both are missing for a layer of eigengenes.
        """
        rows = []
        for layer, features in self.layers.items():
            for module, genes in self.genes(layer).items():
                hub, explained = None, np.nan
                if features.kind != "eigengenes":
                    r = self.cohort.layers[layer][genes].corrwith(self.eigengenes[layer, module])
                    hub, explained = r.abs().idxmax(), (r**2).mean()
                rows.append((layer, module, len(genes), hub, explained, genes))
        return pd.DataFrame(rows, columns=["layer", "module", "size", "hub", "explained", "genes"])

    def enrich(self, gene_sets: Libraries, min_size: int = 5, max_size: int = 500) -> pd.DataFrame:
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
        """
        tables = {
            layer: enrich(self.genes(layer), self.background(layer), gene_sets, min_size, max_size)
            for layer in self.layers
        }
        table = pd.concat(tables or {"": enrich({}, [], {})}, names=["layer"]).reset_index("layer")
        table = table.rename(columns={"group": "module"})
        return table.sort_values(["p", "fold_enrichment"], ascending=[True, False], ignore_index=True)

    @cached_property
    def labels(self) -> dict[tuple[str, str], str]:
        """By layer and module, ``top term (hub gene)``, or the hub alone where no term fits.

        The terms come from the bundled libraries. A module with neither a term nor a hub keeps its own name.
        """
        settings = {layer: repr(features) for layer, features in self.layers.items()}
        return recalled("labels", [self.cohort, settings, self.table["genes"].tolist()], self._label)

    def _label(self) -> dict[tuple[str, str], str]:
        labels = {}
        for layer, modules in self.table.groupby("layer", sort=False):
            libraries = [] if self.cohort.kinds[layer] == "mirna" else BUNDLED
            tables = enrich(self.genes(layer), self.background(layer), libraries)
            hubs = dict(zip(modules["module"], modules["hub"], strict=True))
            for module, label in label_modules(hubs, tables).items():
                labels[layer, module] = label or module
        return labels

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
            elif label == name:
                written.append(module_name(source, name))
            else:
                written.append(f"{module_name(source, name)}: {label}")
        return written

    def summary(self) -> pd.DataFrame:
        """Count each layer's features and modules.

        Returns
        -------
        DataFrame
            For each ``layer``: its ``features``, those ``kept`` by the filters, its ``modules``, and how many
            different genes are ``in modules``.
        """
        rows = []
        for layer, features in self.layers.items():
            modules = self.genes(layer)
            members = len(set().union(*modules.values()))
            rows.append(
                (layer, self.cohort.layers[layer].shape[1], len(features.columns), len(modules), members)
            )
        return pd.DataFrame(rows, columns=["layer", "features", "kept", "modules", "in modules"])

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
        ``max_missing``, ``mean_filter``, ``variance_filter`` and ``device``. They come before those of ``like``.

    Returns
    -------
    Modules
        With a ``table`` of the modules, their ``eigengenes`` and their ``labels``.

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
    everybody, present = np.arange(len(cohort)), cohort.coverage()
    layers, columns = {}, {}
    for layer, unfitted in recipe.layers.items():
        ((layers[layer], outputs),) = fit_layer(unfitted, cohort, layer, [everybody], recipe.device)
        for k, module in enumerate(layers[layer].modules_):
            columns[layer, module] = np.where(present[layer], outputs[:, k], np.nan)
    names = pd.MultiIndex.from_tuples(list(columns), names=["layer", "module"])
    values = np.reshape(list(columns.values()), (-1, len(cohort))).T
    return Modules(cohort, layers, pd.DataFrame(values, cohort.patients, names))

"""The whole cohort's modules tested against one gene-set library: shared by labels and the chapter."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.run import Run, stage
from salmonlib.core.cache import digest
from salmonlib.data.genes.gene_sets import LIBRARIES, load_gene_sets
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.interpret.enrichment import coverage, enrich


class LayerGenes(NamedTuple):
    """One layer's modules and the background that they were drawn from, as current symbols."""

    modules: dict[str, list[str]]
    background: list[str]


class Tested(NamedTuple):
    """The tables of ``enrich`` and ``coverage``, each with the ``layer``; ``group`` is named ``module``."""

    terms: pd.DataFrame
    coverage: pd.DataFrame


@stage(*stages.FEATURES)
def layer_genes(run: Run) -> dict[str, LayerGenes]:
    """Return each layer's genes. The background is what entered lmQCM.

    A layer that came as eigengenes has only its modules' members, where they are known.
    """
    layers = {}
    for name, features in stages.cohort_features(run).items():
        modules, names = features.genes(), list(features.columns)
        if features.kind == "eigengenes":
            known = run.cohort.origin.members.get(name, {})
            modules = {module: list(known.get(module, [])) for module in modules}
            names = list(dict.fromkeys(gene for genes in modules.values() for gene in genes))
        symbol = dict(zip(names, to_symbols(names), strict=True))
        renamed = {module: [symbol[gene] for gene in genes] for module, genes in modules.items()}
        layers[name] = LayerGenes(renamed, list(dict.fromkeys(symbol.values())))
    return layers


def against(run: Run, library: str, min_size: int = 5, max_size: int = 500) -> Tested:
    """Test every module against a library, given by name or as the path of a GMT file."""
    own_file = library not in LIBRARIES and Path(library).is_file()
    return _against(run, library, min_size, max_size, digest([Path(library)]) if own_file else "")


@stage(*stages.FEATURES)
def _against(run: Run, library: str, min_size: int, max_size: int, contents: str) -> Tested:
    """``contents`` is a file's hash, so that an edited file is read again."""
    sets = {Path(library).name: load_gene_sets(library)}  # A page shows no path.
    layers = layer_genes(run) or {"": LayerGenes({}, [])}  # A study without layers still gets the columns.
    terms = {name: enrich(*genes, sets, min_size, max_size) for name, genes in layers.items()}
    covered = {
        name: coverage(genes.background, sets, min_size, max_size).assign(background=len(genes.background))
        for name, genes in layers.items()
    }
    return Tested(_stacked(terms).rename(columns={"group": "module"}), _stacked(covered))


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["layer"]).reset_index("layer").reset_index(drop=True)

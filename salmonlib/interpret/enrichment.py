"""Which gene sets a group of genes shares more members with than chance would give."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from salmonlib.core.cache import recalled
from salmonlib.core.errors import InputError
from salmonlib.data.genes.gene_sets import LIBRARIES, load_gene_sets
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.study import defaults

GeneSets = Mapping[str, Iterable[str]]
Library = str | Path | GeneSets
Libraries = Library | Sequence[Library] | Mapping[str, GeneSets]

_COLUMNS = {
    "group": object,
    "library": object,
    "term": object,
    "overlap": int,
    "group_size": int,
    "set_size": int,
    "fold_enrichment": float,
    "p": float,
    "q": float,
    "genes": object,
}


def enrich(
    genes: Iterable[str] | Mapping[Any, Iterable[str]],
    background: Iterable[str],
    gene_sets: Libraries,
    min_size: int = defaults.MIN_SET_SIZE,
    max_size: int = defaults.MAX_SET_SIZE,
) -> pd.DataFrame:
    """Test lists of genes against gene sets, by gseapy's hypergeometric test, offline.

    Parameters
    ----------
    genes : list of str, or dict of lists
        The genes to test, or several groups of them by name, spelt as in ``background``.
    background : list of str
        The genes that could have entered a group. Groups and sets are cut to these first.
    gene_sets : str, Path, dict or a list of those
        A built-in library (hallmark, reactome, go-bp, cytoband, kegg, gene-atlas or archs4), a GMT file, or a
        dict of each term's genes. A dict of such dicts names each library. A built-in library or a file is
        matched by current human symbol, so aliases and Entrez or Ensembl ids work. A dict is matched as spelt.
    min_size, max_size : int
        A set is tested when it has this many genes in the background, limits included.

    Returns
    -------
    DataFrame
        One row per group and tested set that share a gene, with the smallest ``p`` of each group first:
        ``group``, ``library``, ``term``, ``overlap``, ``group_size``, ``set_size``, ``fold_enrichment``
        (the overlap over its expectation), ``p`` (one-sided), ``q`` and the shared ``genes``, joined by
        ``;``. ``q`` is Benjamini and Hochberg's adjustment over all the sets of that library that were
        tested for that group, those with no shared gene included.

    Examples
    --------
    >>> genes = ["CDK1", "CCNB2", "PLK1", "AURKA", "BUB1", "CENPF", "TOP2A"]
    >>> sl.enrich(genes, cohort.layers["mrna"].columns, "hallmark")["term"][:2].tolist()
    ['Mitotic spindle', 'G2M checkpoint']
    """
    given = genes if isinstance(genes, Mapping) else {"genes": genes}
    if isinstance(background, str) or any(isinstance(members, str) for members in given.values()):
        raise InputError("`genes` and `background` take lists of names, such as ['TP53'], and not one text.")
    groups, universe = [list(members) for members in given.values()], list(background)
    rows = [
        (position, name, *row)
        for name, library in name_libraries(gene_sets).items()
        for position, *row in _recall(groups, universe, library, min_size, max_size)
    ]
    table = pd.DataFrame(rows, columns=list(_COLUMNS))
    order = {"group": True, "p": True, "fold_enrichment": False, "library": True, "term": True}
    table = table.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    names = list(given)
    return table.assign(group=[names[position] for position in table["group"]]).astype(_COLUMNS)


def coverage(
    background: Iterable[str],
    gene_sets: Libraries,
    min_size: int = defaults.MIN_SET_SIZE,
    max_size: int = defaults.MAX_SET_SIZE,
) -> pd.DataFrame:
    """Count, by ``library``, its ``sets``, those ``tested``, the ``background`` genes and those ``matched`` in any set.

    This tells a group with no enriched term from names that no library knows.
    """
    rows, background = [], list(background)
    for name, library in name_libraries(gene_sets).items():
        sets, spelling = _load(library, background)
        universe = frozenset(spelling.values())
        matched = universe.intersection(gene for genes in sets.values() for gene in genes)
        tested = _tested(sets, universe, min_size, max_size)
        rows.append((name, len(sets), len(tested), len(universe), len(matched)))
    return pd.DataFrame(rows, columns=["library", "sets", "tested", "background", "matched"])


def enriched(table: pd.DataFrame, fdr: float = defaults.FDR) -> pd.DataFrame:
    """Keep the rows with ``q`` below ``fdr``. One shared gene is no pattern, so it takes two."""
    return table[(table["q"] < fdr) & (table["overlap"] > 1)]


def name_libraries(gene_sets: Any) -> dict[str, Library]:
    """Name each library. A file goes by its own name, because a page shows no path."""
    if isinstance(gene_sets, Mapping) and all(isinstance(sets, Mapping) for sets in gene_sets.values()):
        return dict(gene_sets)
    if isinstance(gene_sets, str | Path | Mapping):
        gene_sets = [gene_sets]
    if not gene_sets:
        raise InputError("gene_sets is empty: name at least one library or GMT file.")
    named: dict[str, Library] = {}
    for number, library in enumerate(gene_sets, 1):
        name = f"library {number}" if isinstance(library, Mapping) else Path(library).name
        if named.setdefault(name, library) != library:  # Two files of one name.
            named[f"{name} ({number})"] = library
    return named


def _load(library: Library, background: list[str]) -> tuple[GeneSets, dict[str, str]]:
    """Return a library's sets, and how it spells each name of the background."""
    if isinstance(library, Mapping):
        return library, {gene: gene for gene in background}
    return load_gene_sets(library), dict(zip(background, to_symbols(background), strict=True))


def _recall(groups: list[list[str]], background: list[str], library: Library, *sizes: int) -> list[tuple]:
    """Test one library. Only a built-in one is cached, since a file can change under its name."""
    test = partial(_test, groups, background, library, *sizes)
    if isinstance(library, str) and library in LIBRARIES:
        return recalled("enrich", repr(test.args), test)
    return test()


def _test(groups: list[list[str]], background: list[str], library: Library, *sizes: int) -> list[tuple]:
    """Return the rows of `enrich` for one library, without its name and with each group's position."""
    sets, spelling = _load(library, background)
    universe = frozenset(spelling.values())
    tested = _tested(sets, universe, *sizes)
    terms_of, rows = _inverted(tested), []
    for position, members in enumerate(groups):
        genes = sorted(universe.intersection(spelling.get(gene, gene) for gene in members))
        shared = _inverted({gene: terms_of.get(gene, []) for gene in genes})
        if not shared:
            continue
        # Sets of one overlap and size have the same p-value, so one of them is tested.
        shapes = [(len(hits), len(tested[term])) for term, hits in shared.items()]
        distinct, which = np.unique(shapes, axis=0, return_inverse=True)
        p = scipy.stats.hypergeom.sf(distinct[:, 0] - 1, len(universe), distinct[:, 1], len(genes))[which]
        q = scipy.stats.false_discovery_control(np.r_[p, np.ones(len(tested) - len(p))])
        for k, (term, hits) in enumerate(shared.items()):
            size = len(tested[term])
            fold = len(hits) * len(universe) / (len(genes) * size)
            rows.append((position, term, len(hits), len(genes), size, fold, p[k], q[k], ";".join(hits)))
    return rows


def _tested(sets: GeneSets, universe: frozenset[str], least: int, most: int) -> dict[str, frozenset[str]]:
    cut = ((term, universe.intersection(genes)) for term, genes in sets.items())
    return {term: genes for term, genes in cut if least <= len(genes) <= most}


def _inverted(members: GeneSets) -> dict[str, list[str]]:
    """Turn each term's genes into each gene's terms, or the reverse."""
    holders = defaultdict(list)
    for holder, names in members.items():
        for name in names:
            holders[name].append(holder)
    return holders

"""Which gene sets a group of genes shares more members with than chance would give."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

GeneSets = Mapping[str, Iterable[str]]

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
    groups: Mapping[Any, Iterable[str]],
    background: Iterable[str],
    libraries: Mapping[str, GeneSets],
    min_size: int = 5,
    max_size: int = 500,
) -> pd.DataFrame:
    """Test each group of genes against each gene set, by gseapy's hypergeometric test, offline.

    Parameters
    ----------
    groups : dict
        By name, the genes to test. Names must be spelt as in the libraries: see ``to_symbols``.
    background : iterable of str
        The genes that could have entered a group. Groups and sets are cut to these first.
    libraries : dict of dict
        By library and then by term, the term's genes.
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
    """
    universe = frozenset(background)
    tested = {name: _tested(sets, universe, min_size, max_size) for name, sets in libraries.items()}
    terms_of = {name: _inverted(sets) for name, sets in tested.items()}
    rows = []
    for group, members in groups.items():
        genes = sorted(universe.intersection(members))
        shared = {name: _inverted({gene: terms_of[name].get(gene, []) for gene in genes}) for name in tested}
        shapes = {
            (len(hits), len(tested[name][term])): tested[name][term]
            for name in tested
            for term, hits in shared[name].items()
        }
        p_of = _p_values(genes, shapes, len(universe))
        found: list[tuple[Any, ...]] = []
        for name, sets in tested.items():
            p = [p_of[len(hits), len(sets[term])] for term, hits in shared[name].items()]
            q = false_discovery_control(np.r_[p, np.ones(len(sets) - len(p))]) if p else []
            for (term, hits), *tests in zip(shared[name].items(), p, q, strict=False):
                sizes = len(hits), len(genes), len(sets[term])
                ratio = sizes[0] * len(universe) / (sizes[1] * sizes[2])
                found.append((group, name, term, *sizes, ratio, *tests, ";".join(hits)))
        rows += sorted(found, key=lambda row: (row[7], -row[6], row[1], row[2]))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def coverage(
    background: Iterable[str], libraries: Mapping[str, GeneSets], min_size: int = 5, max_size: int = 500
) -> pd.DataFrame:
    """Count, by ``library``, its ``sets``, those ``tested`` and the background genes ``matched`` in any.

    This tells a group with no enriched term from names that no library knows.
    """
    universe = frozenset(background)
    rows = [
        (
            name,
            len(sets),
            len(_tested(sets, universe, min_size, max_size)),
            len(universe.intersection(gene for genes in sets.values() for gene in genes)),
        )
        for name, sets in libraries.items()
    ]
    return pd.DataFrame(rows, columns=["library", "sets", "tested", "matched"])


def enriched(table: pd.DataFrame, fdr: float = 0.05) -> pd.DataFrame:
    """Keep the rows with ``q`` below ``fdr``. One shared gene is no pattern, so it takes two."""
    return table[(table["q"] < fdr) & (table["overlap"] > 1)]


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


def _p_values(
    genes: list[str], shapes: Mapping[Any, Collection[str]], background_size: int
) -> dict[Hashable, float]:
    """Test one set of each overlap and size: the others of that shape have the same p-value.

    This is the routine behind ``gseapy.enrich``, without its guesses at the case and kind of gene names.
    """
    from gseapy.stats import calc_pvalues

    columns = list(calc_pvalues(genes, shapes, background_size))
    return dict(zip(columns[0], columns[1], strict=True)) if columns else {}

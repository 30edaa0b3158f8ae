"""Ranked gene-set enrichment (Subramanian et al. 2005), which needs no cut between chosen and other genes."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from salmonlib.core.cache import recalled
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.study import defaults
from salmonlib.interpret.enrichment import Libraries, name_libraries

_COLUMNS = {"library": object, "term": object, "set_size": int, "score": float, "nes": float}
_COLUMNS |= {"p": float, "q": float, "genes": object, "members": object}


def ranked_enrichment(
    ranking: Iterable[str],
    gene_sets: Libraries,
    min_size: int = defaults.MIN_SET_SIZE,
    max_size: int = defaults.MAX_SET_SIZE,
    permutations: int = defaults.GSEA_PERMUTATIONS,
    seed: int = 0,
) -> pd.DataFrame:
    """Test whether each set's genes gather at one end of a ranking, by ``gseapy.prerank``, offline.

    Only the order counts (gseapy's ``weight=0``). Most of NCA's weights are zero, and a walk weighted by
    them would rest on one or two genes of a set.

    Parameters
    ----------
    ranking : list of str
        Every gene that was a candidate, best first. A repeated gene keeps its first place.
    gene_sets : str, Path, dict or a list of those
        As for `enrich`.
    min_size, max_size : int
        A set is tested when it has this many genes in the ranking, and not all of them.
    permutations, seed : int
        The number of shuffles behind ``nes``, ``p`` and ``q``, and their seed.

    Returns
    -------
    DataFrame
        One row per tested set, highest ``nes`` first: ``library``, ``term``, ``set_size``, ``score`` (the
        walk's furthest point; positive at the top of the ranking), ``nes`` (that over its mean among
        shuffles), ``p``, GSEA's false discovery rate ``q`` within the library, and the leading ``genes`` and
        all the ``members``, each joined by ``;``.

    Examples
    --------
    >>> ranking = [f"gene{number}" for number in range(100)]
    >>> sets = {"top": ranking[:10], "spread": ranking[5::10]}
    >>> sl.ranked_enrichment(ranking, sets, permutations=100)["term"][0]
    'top'
    """
    genes, rows = list(dict.fromkeys(ranking)), []
    for name, library in name_libraries(gene_sets).items():
        if isinstance(library, Mapping):
            sets, spelling = library, genes
        else:
            sets, spelling = load_gene_sets(library), to_symbols(genes)
        place = {gene: number for number, gene in reversed(list(enumerate(spelling)))}
        places = {term: sorted({place[g] for g in members if g in place}) for term, members in sets.items()}
        tested = {t: p for t, p in places.items() if min_size <= len(p) <= min(max_size, len(genes) - 1)}
        if not tested:
            continue
        arguments = len(genes), tested, permutations, seed
        for term, each in recalled("gsea", repr(arguments), partial(_prerank, *arguments)).items():
            leading = ";".join(genes[int(code[1:])] for code in each["lead_genes"].split(";") if code)
            members = ";".join(genes[number] for number in tested[term])
            p = max(each["pval"], 1 / permutations)
            rows.append(
                (name, term, len(tested[term]), each["es"], each["nes"], p, each["fdr"], leading, members)
            )
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return table.sort_values(["nes", "library", "term"], ascending=[False, True, True], ignore_index=True)


def _prerank(genes: int, sets: dict[str, list[int]], permutations: int, seed: int) -> dict[str, dict]:
    """Run gseapy. It guesses at the case of names, so it is shown places in the ranking and not the genes."""
    import gseapy

    scores = pd.Series(np.linspace(2, 1, genes), [f"G{place}" for place in range(genes)])
    coded = {term: sorted(f"G{place}" for place in places) for term, places in sets.items()}
    options = {"min_size": 1, "max_size": genes, "permutation_num": permutations, "weight": 0}
    found = gseapy.prerank(scores, coded, outdir=None, threads=1, seed=seed, **options).results
    kept = "es", "nes", "pval", "fdr", "lead_genes"
    return {term: {key: each[key] for key in kept} for term, each in found.items()}

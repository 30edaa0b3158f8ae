"""Ranked gene-set enrichment (Subramanian et al. 2005), which needs no cut between chosen and other genes."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from salmonlib.interpret.enrichment import GeneSets

_COLUMNS = {"library": object, "term": object, "set_size": int, "score": float, "nes": float}
_COLUMNS |= {"p": float, "q": float, "genes": object}


def ranked_enrichment(
    ranking: Iterable[str],
    libraries: Mapping[str, GeneSets],
    min_size: int = 5,
    max_size: int = 500,
    permutations: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Test whether each set's genes gather at one end of a ranking, by ``gseapy.prerank``, offline.

    Only the order counts (gseapy's ``weight=0``). Most of NCA's weights are zero, and a walk weighted by
    them would rest on one or two genes of a set.

    Parameters
    ----------
    ranking : iterable of str
        Every gene that was a candidate, best first. A repeated gene keeps its first place.
    min_size, max_size : int
        A set is tested when it has this many genes in the ranking, and not all of them.

    Returns
    -------
    DataFrame
        One row per tested set, highest ``nes`` first: ``library``, ``term``, ``set_size``, ``score`` (the
        walk's furthest point; positive at the top of the ranking), ``nes`` (that over its mean among
        shuffles), ``p``, GSEA's false discovery rate ``q`` within the library, and the leading ``genes``.
    """
    import gseapy

    genes = list(dict.fromkeys(ranking))
    # gseapy guesses at the case of names, so it is shown places in the ranking and not the genes.
    code = {gene: f"G{place}" for place, gene in enumerate(genes)}
    scores = pd.Series(np.linspace(2, 1, len(genes)), list(code.values()))
    rows = []
    for library, sets in libraries.items():
        coded = {term: sorted({code[g] for g in members if g in code}) for term, members in sets.items()}
        tested = {t: c for t, c in coded.items() if min_size <= len(c) <= min(max_size, len(genes) - 1)}
        if not tested:
            continue
        options = {"min_size": 1, "max_size": len(genes), "permutation_num": permutations, "weight": 0}
        found = gseapy.prerank(scores, tested, outdir=None, threads=1, seed=seed, **options).results
        for term, each in found.items():
            leading = ";".join(genes[int(name[1:])] for name in each["lead_genes"].split(";") if name)
            p = max(each["pval"], 1 / permutations)
            rows.append((library, term, len(tested[term]), each["es"], each["nes"], p, each["fdr"], leading))
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return table.sort_values(["nes", "library", "term"], ascending=[False, True, True], ignore_index=True)


def running_sum(ranking: Iterable[str], members: Iterable[str]) -> pd.DataFrame:
    """Return the walk down the ranking: each ``rank`` from 1, whether it is a ``member``, and the ``sum``."""
    member = pd.Index(ranking).unique().isin(list(members))
    walk = np.cumsum(np.where(member, 1 / member.sum(), -1 / (~member).sum()))
    return pd.DataFrame({"rank": np.arange(len(member)) + 1, "member": member, "sum": walk})

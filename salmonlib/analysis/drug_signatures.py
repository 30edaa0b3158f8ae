"""The genes that NCA picks for drug response and for survival: their pathways, and their overlap."""

from pathlib import Path

import pandas as pd
from scipy.stats import poisson

from salmonlib.analysis import class_stages
from salmonlib.analysis import drug_stages as stages
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.interpret.enrichment import GeneSets, coverage, enrich, enriched
from salmonlib.interpret.ranked import ranked_enrichment, running_sum

DRUG, OUTCOME = "drug", "survival"


def signatures(run: Run) -> pd.DataFrame:
    """Return NCA's candidates, as `LateIntegration.weights` does, with their ``signature`` and ``gene``.

    ``selected`` marks the picks, which have a positive weight: the others on NCA's list only fill it. Both
    signatures are fitted on everything, since nothing is scored with them.
    """
    parts = {DRUG: stages.fitted_network(run).selection_.weights(), OUTCOME: _outcome_weights(run)}
    table = pd.concat([part.assign(signature=name) for name, part in parts.items() if part is not None])
    table["selected"] &= table["weight"] > 0
    # GDSC's islands are named after a gene and a position.
    names = table["feature"].str.split(" chr").str[0]
    table["gene"] = names.groupby([table["signature"], table["layer"]]).transform(to_symbols)
    return table.reset_index(drop=True)[
        ["signature", "layer", "feature", "gene", "weight", "rank", "selected"]
    ]


def _outcome_weights(run: Run) -> pd.DataFrame | None:
    layers = [name for name, kind in run.cohort.kinds.items() if kind != "eigengenes"]
    if not layers:
        return None
    weights = class_stages.whole_training(run).design.selection.weights()
    return weights[weights["layer"].isin(layers)]


def read_signatures(table: pd.DataFrame) -> Prose:
    """Say how large each signature is."""
    return sentences(
        *(
            f"The {name} signature has {count(int(own['selected'].sum()), 'feature')} out of {len(own):,} candidates."
            for name, own in table.groupby("signature")
        ),
        "" if OUTCOME in set(table["signature"]) else "This cohort gives no survival signature.",
    )


def leaders(table: pd.DataFrame, most: int = 6) -> pd.DataFrame:
    """Return the first few ``genes`` of each ``signature`` and ``layer``."""
    top = table[table["selected"] & (table["rank"] <= most)].groupby(["signature", "layer"], sort=False)
    return top["gene"].agg(", ".join).rename("genes").reset_index()


def libraries(run: Run) -> dict[str, GeneSets]:
    """Return the run's pathway libraries by name."""
    return {Path(name).stem: load_gene_sets(name) for name in run.parameters.pathway_sets}


def pathways(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """Test each layer's selected genes against that layer's candidates. Smallest ``p`` first."""
    p, sets = run.parameters, libraries(run)
    found = [
        enrich(
            {f"{name} {layer}": own["gene"][own["selected"]]},
            own["gene"],
            sets,
            p.min_set_size,
            p.max_set_size,
        )
        for (name, layer), own in table.groupby(["signature", "layer"], sort=False)
    ]
    return pd.concat(found).sort_values("p", kind="stable", ignore_index=True)


def read_pathways(run: Run, table: pd.DataFrame, found: pd.DataFrame) -> Prose:
    """Name the enriched terms, or say whether the names or the evidence were lacking."""
    if not coverage(table["gene"], libraries(run))["matched"].any():
        return Prose("No feature's name is in the libraries, so no pathway can be tested.")
    hits = enriched(found, run.parameters.fdr)
    if hits.empty:
        return Prose(
            f"No pathway is enriched in any layer's picks at a false discovery rate of {run.parameters.fdr}."
        )
    first = hits.iloc[0]
    terms = [set(hits.loc[hits["group"].str.startswith(name), "term"]) for name in (DRUG, OUTCOME)]
    return Prose(
        f"At a false discovery rate of {run.parameters.fdr}, the drug signature has "
        f"{count(len(terms[0]), 'enriched pathway')} and the survival signature {len(terms[1])}, with "
        f"{len(terms[0] & terms[1])} in common. The strongest is {escape(first['term'])}, in the picks for "
        f"{escape(first['group'])}, which rests on {listing(first['genes'].split(';'))}."
    )


def rankings(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each signature's rows, best first, in its layer ``mrna`` or else its first layer."""
    ranked = {}
    for name, own in table.groupby("signature"):
        layer = "mrna" if "mrna" in set(own["layer"]) else own["layer"].iloc[0]
        ranked[name] = own[own["layer"] == layer]
    return ranked


@stage("min_set_size", "max_set_size", "gsea_permutations", "seed", cohort=False)
def _gsea(run: Run, ranking: str, sets: dict[str, dict[str, str]]) -> pd.DataFrame:
    p = run.parameters
    split = {name: {term: genes.split("\t") for term, genes in each.items()} for name, each in sets.items()}
    return ranked_enrichment(
        ranking.split("\t"), split, p.min_set_size, p.max_set_size, p.gsea_permutations, p.seed
    )


def gsea(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """Return the sets that lean towards the top of a ``signature``'s ranking, strongest first.

    ``weighted`` counts a set's leading genes that have a positive weight. A set with none is left out.
    """
    # Joined into strings, the genes make a cache key that is quick to hash.
    sets = {name: {t: "\t".join(genes) for t, genes in each.items()} for name, each in libraries(run).items()}
    parts = []
    for name, own in rankings(table).items():
        found, weighted = _gsea(run, "\t".join(own["gene"]), sets), set(own["gene"][own["weight"] > 0])
        counts = [len(weighted.intersection(genes.split(";"))) for genes in found["genes"]]
        parts.append(found.assign(weighted=pd.Series(counts, found.index, int), signature=name))
    found = pd.concat(parts)[["signature", *parts[0].columns[:-1]]]
    return found.query("nes > 0 and weighted > 0").sort_values(
        "nes", ascending=False, kind="stable", ignore_index=True
    )


def walk(run: Run, table: pd.DataFrame, row: pd.Series) -> pd.DataFrame:
    """Return the running sum behind one row of `gsea`."""
    return running_sum(rankings(table)[row["signature"]]["gene"], libraries(run)[row["library"]][row["term"]])


def read_gsea(run: Run, found: pd.DataFrame) -> Prose:
    """Read the ranked enrichment."""
    if found.empty:
        return Prose(
            "No pathway has enough genes among the candidates, one with a weight, and a lean towards the top."
        )
    first, hits = found.iloc[0], found[found["q"] < run.parameters.fdr]
    terms = [set(hits.loc[hits["signature"] == name, "term"]) for name in (DRUG, OUTCOME)]
    return Prose(
        f"The strongest lean is that of {escape(first['term'])}, in the {first['signature']} ranking "
        f"(q = {first['q']:.2f}), and NCA gives a weight to {first['weighted']} of its "
        f"{count(len(first['genes'].split(';')), 'leading gene')}. "
        f"At a false discovery rate of {run.parameters.fdr}, the drug ranking has "
        f"{count(len(terms[0]), 'pathway')} and the survival ranking {len(terms[1])}, with "
        f"{len(terms[0] & terms[1])} in common."
    )


def overlap(table: pd.DataFrame) -> pd.DataFrame:
    """Return each ``gene`` that was a candidate for both signatures, by the worse of its two best ranks.

    ``shared`` says whether both selected it, and ``chance`` is how often random picks would.
    """
    missed = 1 - table.groupby(["signature", "layer"])["selected"].transform("mean")
    ordered = table.assign(missed=missed).sort_values("rank", kind="stable")
    rules = {"layer": "first", "rank": "first", "weight": "first", "selected": "any", "missed": "prod"}
    drug, outcome = (
        ordered[ordered["signature"] == name].groupby("gene").agg(rules) for name in (DRUG, OUTCOME)
    )
    drug, outcome = drug.align(outcome, join="inner", axis=0)
    both = (
        drug[["layer", "rank", "weight"]]
        .add_prefix(f"{DRUG}_")
        .join(outcome[["layer", "rank", "weight"]].add_prefix(f"{OUTCOME}_"))
    )
    both = both.assign(
        shared=drug["selected"] & outcome["selected"], chance=(1 - drug["missed"]) * (1 - outcome["missed"])
    )
    return both.iloc[both.filter(like="_rank").max(axis=1).argsort(kind="stable")].reset_index()


def read_overlap(both: pd.DataFrame) -> Prose:
    """Set the number of shared genes beside the number that chance would give."""
    if both.empty:
        return Prose("No gene was a candidate for both signatures, so they cannot share one.")
    shared, expected = both.loc[both["shared"], "gene"], both["chance"].sum()
    found = f"{count(len(shared), 'gene')} ({listing(shared)})" if len(shared) else "no gene"
    p = poisson.sf(len(shared) - 1, expected)
    return sentences(
        f"The signatures share {found}, of {len(both):,} that they could have shared.",
        f"Random picks would share {expected:.2g} on average.",
        f"They would share as many or more with a probability of about {p:.2g}." if len(shared) else "",
    )

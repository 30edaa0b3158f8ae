"""The findings of `drug-transfer`: a model of cell lines in patients, and what two signatures share."""

import pandas as pd
from scipy.stats import poisson

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.verdicts import verdict
from salmonlib.analysis.wording import estimate
from salmonlib.evaluation.drug_patients import DrugValidation
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.interpret.enrichment import Libraries, coverage, enriched
from salmonlib.stats.difference import Difference, holm_verdicts

IMPOSSIBLE = Prose(
    "There is nothing to show here, because the model cannot be carried over to these patients."
)


def impossible_answer(tumours: pd.DataFrame, lines: pd.DataFrame) -> tuple[str, str]:
    """Give the headline and its detail where the cohort and the screen have too little in common."""
    if tumours.shape[1]:
        genes = count(tumours.shape[1], "gene")
        reason = f"Only {count(len(tumours), 'patient')} and {count(len(lines), 'line')} share {genes}."
    else:
        reason = "That takes mRNA in both the cohort and the screen, with genes in common by name."
    return "The drug model cannot be carried over to these patients.", reason


def answer(validation: DrugValidation, matched: pd.DataFrame) -> tuple[str, str]:
    """Give the headline and its detail."""
    table = validation.treatments
    scored = f"The model scores {len(matched):,} patients from {matched.shape[1]:,} genes."
    if not validation.gains:
        amount = "no responses" if table.empty else "too few responses"
        return f"The drug model cannot be checked in these patients, for whom {amount} are on record.", scored
    auc, failed = validation.gains["auc"], table.loc[~table["responded"], "patient"]
    headline = (
        f"In telling which patients responded to a drug, a model of cell lines has an AUC of {_auc(auc)}, so "
        f"{verdict(auc, 'it', 'chance')}."
    )
    return headline, sentences(
        "The interval only just excludes 0.5." if auc.verdict != "inconclusive" and auc.p > 0.01 else "",
        f"It rests on {len(table):,} recorded treatments; the {len(failed)} that failed were given to "
        f"{count(failed.nunique(), 'patient')}.",
        scored,
    )


def _auc(excess: Difference) -> str:
    return estimate(excess.mean + 0.5, excess.low + 0.5, excess.high + 0.5, digits=3)


def matching_finding(tumours: pd.DataFrame, lines: pd.DataFrame, tissue: str, held_out: DrugResult) -> Prose:
    """Say what is shared, how far apart the sources were, and how well the shared genes predict."""
    both = pd.concat([tumours, lines], keys=["patients", "lines"]).astype(float)
    centred = (both - both.mean()).fillna(0)
    between = (centred.groupby(level=0).transform("mean") ** 2).mean(axis=None) / (centred**2).mean(axis=None)
    kind = "line" if tissue.casefold() == "all" else f"{escape(tissue)} line"
    r = f"{held_out.summary()['median_r']:.2f}".replace("-", "−")
    return Prose(
        f"The {count(len(tumours), 'patient')} with expression share {count(tumours.shape[1], 'gene')} with the "
        f"screen, and are matched to {count(len(lines), kind)}; the parameter `tissue` chooses those. Before "
        f"matching, {between:.0%} of the variance lay between the two sources. With these genes alone, the median "
        f"r of {escape(held_out.name)} within a drug is {r} in held-out lines."
    )


def first_drugs(shifts: pd.DataFrame, most: int = 10) -> pd.DataFrame:
    """Return each ``patient``'s most favourable drugs: ``drug``, ``shift`` and ``rank``."""
    long = shifts.rename_axis("patient").melt(value_name="shift", ignore_index=False).reset_index()
    ordered = long.sort_values(["patient", "shift"], ignore_index=True)
    return ordered.assign(rank=ordered.groupby("patient").cumcount() + 1).query(f"rank <= {most}")


def ranking_finding(
    ranked: pd.Series, marker: str, least_r: float, shifts: pd.DataFrame, predicted: pd.DataFrame
) -> Prose:
    """Word the constructed profile's ranking, and say what a ranking by raw IC50 would do."""
    if ranked.empty:
        return Prose(f"No drug reaches an r of {least_r} in held-out lines, so none is ranked.")
    potent = predicted.idxmin(axis=1).value_counts(normalize=True)
    return Prose(
        f"The profile is the mean of the patients highest in {escape(marker)}. Of the "
        f"{count(len(ranked), 'drug')} with an r of {least_r} or more in held-out lines, its ranking begins with "
        f"{listing(ranked.index[:3])}. Over the cohort, first place goes to "
        f"{count(shifts.idxmin(axis=1).nunique(), 'different drug')}. By raw IC50, {escape(potent.index[0])} would "
        f"come first for {potent.iloc[0]:.0%} of the patients."
    )


def response_finding(validation: DrugValidation) -> Prose:
    """Give the counts, and the model's accuracy and AUC beside the baselines."""
    table, gains = validation.treatments, validation.gains
    if table.empty:
        return Prose("No response to any of the screen's drugs is on record for this cohort's patients.")
    responded = table["responded"]
    model, mean = ((table[name] == responded).mean() for name in ("called", "mean_called"))
    counts = (
        f"The record holds {count(len(table), 'treatment')} of {count(table['patient'].nunique(), 'patient')}"
        f": {responded.sum()} ended in a response and {(~responded).sum()} did not. The model's calls are "
        f"right in {model:.0%}, those of the drug's mean in {mean:.0%}, and the constant answer in "
        f"{responded.mean():.0%}."
    )
    if not gains:
        return sentences(counts, "Too few patients had one of the two outcomes for a test.")
    baselines = {"the mean": gains["drug_mean"], "the constant answer": gains["always"]}
    words = holm_verdicts(baselines.values())["verdict"]
    return sentences(
        counts,
        *(
            f"Its accuracy differs from that of {name} by {interval(*gain[:3], digits=2)}: "
            f"{verdict(gain, 'the model', name, word)}."
            for (name, gain), word in zip(baselines.items(), words, strict=True)
        ),
        f"Within drugs its AUC is {_auc(gains['auc'])}: {verdict(gains['auc'], 'the model', 'chance')}.",
    )


def signature_finding(signatures: pd.DataFrame) -> Prose:
    """Say how large each signature is."""
    return sentences(
        *(
            f"The {name} signature has {count(own['selected'].sum(), 'feature')} out of {len(own):,} candidates."
            for name, own in signatures.groupby("signature")
        ),
        "" if "survival" in set(signatures["signature"]) else "This cohort gives no survival signature.",
    )


def _shared_terms(terms: pd.Series, signature: pd.Series, what: str, kind: str, fdr: float) -> str:
    drug, survival = (set(terms[signature.str.startswith(name)]) for name in ("drug", "survival"))
    return (
        f"At a false discovery rate of {fdr}, the drug {what} has {count(len(drug), kind)} and the survival "
        f"{what} {len(survival)}, with {len(drug & survival)} in common."
    )


def pathway_finding(pathways: pd.DataFrame, genes: pd.Series, gene_sets: Libraries, fdr: float) -> Prose:
    """Name the enriched terms, or say whether the names or the evidence were lacking."""
    if pathways.empty and not coverage(genes, gene_sets)["matched"].any():
        return Prose("No feature's name is in the libraries, so no pathway can be tested.")
    hits = enriched(pathways, fdr)
    if hits.empty:
        return Prose(f"No pathway is enriched in any layer's picks at a false discovery rate of {fdr}.")
    first = hits.iloc[0]
    return sentences(
        _shared_terms(hits["term"], hits["group"], "signature", "enriched pathway", fdr),
        f"The strongest is {escape(first['term'])}, in the picks for {escape(first['group'])}, which rests on "
        f"{listing(first['genes'].split(';'))}.",
    )


def gsea_finding(leaning: pd.DataFrame, fdr: float) -> Prose:
    """Name the pathway that leans most towards the top of a ranking, and count those that pass."""
    if leaning.empty:
        return Prose(
            "No pathway has enough genes among the candidates, one with a weight, and a lean towards the top."
        )
    first, hits = leaning.iloc[0], leaning[leaning["q"] < fdr]
    return sentences(
        f"The strongest lean is that of {escape(first['term'])}, in the {first['signature']} ranking "
        f"(q = {first['q']:.2f}), and NCA gives a weight to {first['weighted']} of its "
        f"{count(len(first['genes'].split(';')), 'leading gene')}.",
        _shared_terms(hits["term"], hits["signature"], "ranking", "pathway", fdr),
    )


def overlap_finding(both: pd.DataFrame, expected: float) -> Prose:
    """Set the number of shared genes beside the number that chance would give."""
    if both.empty:
        return Prose("No gene was a candidate for both signatures, so they cannot share one.")
    shared = both.index[both["shared"]]
    found = f"{count(len(shared), 'gene')} ({listing(shared)})" if len(shared) else "no gene"
    p = poisson.sf(len(shared) - 1, expected)
    return sentences(
        f"The signatures share {found}, of {len(both):,} that they could have shared.",
        f"Random picks would share {expected:.2g} on average.",
        f"They would share as many or more with a probability of about {p:.2g}." if len(shared) else "",
    )

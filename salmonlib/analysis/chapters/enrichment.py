"""The findings of `enrichment`: the biology in the whole cohort's modules."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.parameters import Parameters
from salmonlib.interpret.enrichment import name_libraries
from salmonlib.interpret.labels import module_name
from salmonlib.interpret.modules import Modules

#: A layer's names are taken for genes of a library when it knows this share of them, or tests a set on them.
_KNOWN = 0.05
_CITED = {
    "hallmark": " ([Liberzon et al., 2015](cite:liberzon2015))",
    "reactome": " ([Gillespie et al., 2022](cite:gillespie2022))",
    "go-bp": " ([Ashburner et al., 2000](cite:ashburner2000))",
}
NO_EXPERIMENT = Prose("No layer has enough named human genes for this experiment.")


def check(cohort: Cohort, parameters: Parameters) -> None:
    """Refuse parameters that would make the chapter fail."""
    name_libraries(parameters.gene_sets)


def _states(libraries: pd.DataFrame) -> pd.Series:
    """Class each layer as ``tested``, ``no members``, ``unmatched`` or ``no sets``."""
    most = libraries.groupby("layer", sort=False)[["background", "matched", "tested"]].max()
    background, matched, tested = most.to_numpy().T
    states = [tested > 0, background == 0, matched < _KNOWN * background]
    return pd.Series(np.select(states, ["tested", "no members", "unmatched"], "no sets"), most.index)


def library_finding(modules: Modules, libraries: pd.DataFrame, min_size: int, max_size: int) -> Prose:
    """Say which layers could be tested, and why any other could not."""
    states = _states(libraries)
    readings = {
        "tested": "Gene sets could be tested on {}.",
        "unmatched": "The names in {} match no library, so nothing could be tested there. The bundled libraries "
        "know human genes; for miRNAs, probe ids or another species, give a GMT file that uses the same names.",
        "no sets": f"The genes of {{}} are known, but no set has {min_size} to {max_size} of them.",
        "no members": "No gene names are available for {}.",
    }
    layers = {state: states.index[states == state] for state in readings}
    parts = [text.format(listing(layers[state])) for state, text in readings.items() if len(layers[state])]
    if given := [layer for layer in layers["tested"] if layer not in modules.searched]:
        parts.append(
            f"The genes that entered module finding are not known for {listing(given)}, so there the background "
            "is the genes of all its modules."
        )
    return sentences(*parts)


def none_finding(modules: Modules, libraries: pd.DataFrame, fdr: float) -> Prose:
    """Say why no term is enriched: no module, names that match nothing, or tests that found nothing."""
    states = modules.table["layer"].map(_states(libraries)).tolist()
    if not states:
        return Prose("No module was found, so there is nothing to test for enrichment.")
    if tested := states.count("tested"):
        return Prose(
            f"The libraries know these genes, but no term is enriched in the {count(tested, 'module')} tested, "
            f"at a false discovery rate of {fdr:g}."
        )
    if "no sets" in states:
        cause = "no gene set of a usable size is among their layers' genes"
    elif "unmatched" in states:
        cause = "their members' names match no gene-set library"
    else:
        cause = "their members are not known"
    return Prose(f"The modules could not be tested for enrichment, because {cause}.")


def answer(
    summary: pd.DataFrame, best: pd.DataFrame, ranking: pd.DataFrame, modules: Modules
) -> tuple[str, str]:
    """Say how many modules have a known function, and what the leading one is."""
    top = best.iloc[0]
    if ranking["clear"][(ranking["source"] == top["layer"]) & (ranking["name"] == top["module"])].any():
        leader, ending = "of these, the most important to the prediction", "."
    else:
        leader = "none of these is shown to matter most to the prediction, but the first in rank"
        ending = "; this one's importance is not clearly above zero."
    return (
        f"Known gene sets are enriched in {(summary['terms'] > 0).sum()} of the {count(len(summary), 'module')} "
        f"tested; {leader} is {escape(modules.input_names([top['layer']], [top['module']])[0])}."
    ), (
        f"Its strongest set is “{escape(top['term'])}”, with {top['overlap']} of its {top['group_size']} genes. "
        f"Enrichment describes a module, and is no evidence that it predicts the outcome{ending}"
    )


def _name(row: pd.Series) -> str:
    return escape(module_name(row["layer"], row["module"]))


def strongest_finding(top: pd.Series) -> Prose:
    """Work through the strongest test."""
    digit, exponent = f"{top['q']:.0e}".split("e")
    q = "q < 10^{-300}" if top["q"] < 1e-300 else rf"q = {digit} \times 10^{{{int(exponent)}}}"
    return Prose(
        f"The strongest result is for {_name(top)} and “{escape(top['term'])}”. There $N$ = {top['background']:,}, "
        f"$K$ = {top['set_size']} and $n$ = {top['group_size']}, so chance would give an overlap of "
        f"{top['overlap'] / top['fold_enrichment']:.2g}. The real one is $k$ = {top['overlap']}, which is "
        f"{top['fold_enrichment']:.1f} times as large (${q}$)."
    )


def module_finding(summary: pd.DataFrame, best: pd.DataFrame) -> Prose:
    """Count the modules with a term, and those that sit in one chromosome band."""
    if best.empty:
        return Prose("With no enriched term, there is no figure to draw.")
    bands, bare = (best["library"] == "cytoband").sum(), len(summary) - len(best)
    return sentences(
        f"Terms were found for {count(len(best), 'module')}" + (f", and none for {bare}." if bare else "."),
        f"For {bands} of those with terms, the strongest is a chromosome band and not a function."
        if bands
        else "",
    )


def detail_finding(detail: pd.DataFrame) -> Prose:
    """Show how much the leading module's terms repeat one another."""
    if detail.empty:
        return Prose("No module has a term to show.")
    top = detail.iloc[0]
    genes = detail["genes"].str.split(";").explode().value_counts()
    if len(detail) == 1:
        return Prose(f"This is {_name(top)}. Its one term rests on genes such as {listing(genes.index[:5])}.")
    return Prose(
        f"This is {_name(top)}. These {len(detail)} terms have {genes.sum()} hits between them, from "
        f"{len(genes)} different genes of the module's {top['group_size']}. Among the most frequent are "
        f"{listing(genes.index[:5])}."
    )


def background_finding(invented: pd.DataFrame, layer: str, size: int, genome: int) -> Prose:
    """Measure what the wrong background invents. ``invented`` counts terms: the right background's first."""
    right, wrong = invented.sum()
    return sentences(
        f"Each list is {size:,} random genes of {escape(layer)}, tested on the Gene Ontology. "
        f"They give {count(right, 'enriched term')} against the right background, and {wrong:,} against all "
        f"{genome:,} genes that are in the layer or the library.",
        "Those terms are chance, or facts about which genes were measured."
        if wrong > right
        else "Here the wrong background does no visible harm, which cannot be counted on.",
    )


def methods(libraries: pd.DataFrame, min_size: int, max_size: int, fdr: float) -> dict[str, str]:
    """Describe the test of enrichment."""
    names = "; ".join(escape(name) + _CITED.get(name, "") for name in libraries["library"].unique())
    return {
        "Enrichment": "Each module was tested for gene sets with the one-sided hypergeometric test, against the genes "
        f"that could have entered its layer's modules. The libraries were: {names}. Sets with {min_size} to "
        f"{max_size} such genes were tested, and one was called enriched if it shared two or more genes at a false "
        f"discovery rate of {fdr:g} ([Benjamini and Hochberg, 1995](cite:benjamini1995))."
    }

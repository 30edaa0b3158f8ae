"""The `enrichment` chapter: the biology in the whole cohort's modules."""

import numpy as np
import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.chapters import importance
from salmonlib.analysis.labels import module_name
from salmonlib.analysis.module_terms import Tested, against, layer_genes
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.core.errors import InputError
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.interpret.enrichment import enrich, enriched

#: A layer's names are taken for genes of a library when it knows this share of them, or tests a set on them.
_KNOWN = 0.05
_SHOWN = 12
_RANDOM_LISTS, _RANDOM_LIBRARY = 3, "go-bp"
#: A random list is a fifth of its background, within these limits: the size of a typical list of changed genes.
_SHORTEST, _LONGEST = 50, 1000


def library_names(run: Run) -> list[str]:
    """Return the libraries to test, each once, or refuse a run that names none."""
    if not run.parameters.gene_sets:
        raise InputError("Parameter gene_sets is empty: name at least one library or GMT file.")
    return list(dict.fromkeys(run.parameters.gene_sets))


def _tested(run: Run) -> list[Tested]:
    p = run.parameters
    return [against(run, library, p.min_set_size, p.max_set_size) for library in library_names(run)]


def table(run: Run) -> pd.DataFrame:
    """Return every module's overlap with every tested set that it touches, the strongest first."""
    terms = pd.concat([each.terms for each in _tested(run)])
    terms = terms.sort_values(["p", "fold_enrichment"], ascending=[True, False], ignore_index=True)
    return terms.assign(enriched=terms.index.isin(enriched(terms, run.parameters.fdr).index))


def libraries(run: Run) -> pd.DataFrame:
    """Count, for each layer and library, the background, the genes that the library knows and the sets tested."""
    counts = pd.concat([each.coverage for each in _tested(run)])
    ordered = pd.DataFrame({"layer": list(run.cohort.layers)}, dtype=object).merge(counts)
    names = {"background": "background genes", "matched": "known to the library", "tested": "sets tested"}
    return ordered[["layer", "library", *names]].rename(columns=names)


def _layers(run: Run) -> pd.Series:
    """Class each layer as ``tested``, ``no members``, ``unmatched`` or ``no sets``."""
    most = libraries(run).groupby("layer", sort=False).max(numeric_only=True)
    background, matched, tested = most.to_numpy().T
    states = [tested > 0, background == 0, matched < _KNOWN * background]
    return pd.Series(np.select(states, ["tested", "no members", "unmatched"], "no sets"), most.index)


def read_libraries(run: Run) -> Prose:
    """Say which layers could be tested, and why any other could not."""
    state, p, kinds = _layers(run), run.parameters, run.cohort.kinds
    readings = {
        "tested": "Gene sets could be tested on {}.",
        "unmatched": "The names in {} match no library, so nothing could be tested there. The bundled libraries "
        "know human genes; for miRNAs, probe ids or another species, give a GMT file that uses the same names.",
        "no sets": f"The genes of {{}} are known, but no set has {p.min_set_size} to {p.max_set_size} of them.",
        "no members": "No gene names are available for {}.",
    }
    given = [layer for layer in state.index[state == "tested"] if kinds[layer] == "eigengenes"]
    return sentences(
        *(
            text.format(listing(state.index[state == key]))
            for key, text in readings.items()
            if (state == key).any()
        ),
        f"The genes that entered module finding are not known for {listing(given)}, so there the background is the "
        "genes of all its modules."
        if given
        else "",
    )


def _modules(run: Run) -> pd.DataFrame:
    """Return the modules of the layers that were tested, the most important first."""
    modules, lost = stages.cohort_modules(run), importance.table(run)
    lost = lost.set_index(["source", "name"])["mean"].to_dict()
    modules = modules[modules["layer"].map(_layers(run)) == "tested"]
    modules = modules.assign(importance=[lost.get(key, np.nan) for key in _keys(modules)])
    return modules.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def _keys(rows: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(rows["layer"], rows["module"], strict=True))


def _found(run: Run) -> pd.DataFrame:
    """Return the enriched terms, by the importance of their module and then by strength."""
    terms = table(run).query("enriched")
    rank = {key: k for k, key in enumerate(_keys(_modules(run)))}
    names = [module_name(*key) for key in _keys(terms)]
    return terms.assign(group=names).iloc[np.argsort([rank[key] for key in _keys(terms)], kind="stable")]


def by_module(run: Run) -> pd.DataFrame:
    """Return each tested module's size, hub, importance, number of enriched ``terms`` and top term."""
    modules, found = _modules(run), _found(run).groupby(["layer", "module"])
    number, top = found.size().to_dict(), found["term"].first().to_dict()
    keys = _keys(modules)
    return modules[["layer", "module", "size", "hub", "importance"]].assign(
        hub=modules["hub"].fillna(""),
        terms=np.array([number.get(key, 0) for key in keys], int),
        top_term=[top.get(key, "") for key in keys],
    )


def best_terms(run: Run) -> pd.DataFrame:
    """Return the strongest term of the most important modules that have one."""
    return _found(run).drop_duplicates(["layer", "module"]).head(_SHOWN)


def in_detail(run: Run) -> pd.DataFrame:
    """Return the strongest terms of the most important module that has five or more, or else the most."""
    found = _found(run)
    plenty = found.groupby("group")["term"].transform("size").clip(upper=5)
    return found[found["group"].isin(found["group"][plenty == plenty.max()].head(1))].head(_SHOWN)


def _why_none(run: Run) -> str:
    """Tell apart no module, names that match nothing, and tests that found nothing."""
    if stages.cohort_modules(run).empty:
        return "No module was found, so there is nothing to test for enrichment."
    if len(modules := _modules(run)):
        return (
            f"The libraries know these genes, but no term is enriched in the {count(len(modules), 'module')} tested, "
            f"at a false discovery rate of {run.parameters.fdr:g}."
        )
    states = set(_layers(run)[stages.cohort_modules(run)["layer"].unique()])
    cause = (
        "no gene set of a usable size is among their layers' genes"
        if "no sets" in states
        else "their members' names match no gene-set library"
        if "unmatched" in states
        else "their members are not known"
    )
    return f"The modules could not be tested for enrichment, because {cause}."


def answer(run: Run) -> tuple[str, str]:
    """Say how many modules have a known function, and what the leading one is."""
    modules, best = by_module(run), best_terms(run)
    if best.empty:
        return _why_none(run), ""
    top = best.iloc[0]
    clear = (
        importance.table(run).set_index(["source", "name"])["clear"].to_dict()[top["layer"], top["module"]]
    )
    leader = (
        "of these, the most important to the prediction"
        if clear
        else "none of these is shown to matter most to the prediction, but the first in rank"
    )
    return (
        f"Known gene sets are enriched in {(modules['terms'] > 0).sum()} of the {count(len(modules), 'module')} "
        f"tested; {leader} is marked by “{escape(top['term'])}”."
    ), (
        f"That is {_name(top)}, with {top['overlap']} of its {top['group_size']} genes in that set. Enrichment "
        "describes a module, and is no evidence that it predicts the outcome"
        + ("." if clear else "; this one's importance is not clearly above zero.")
    )


def _name(row: pd.Series) -> str:
    return escape(f"{row['layer']} module {row['module'].removeprefix('module_')}")


def read_strongest(run: Run) -> Prose:
    """Work through the strongest test."""
    found = table(run).query("enriched")
    if found.empty:
        return Prose(_why_none(run))
    top = found.iloc[0]
    background = len(layer_genes(run)[top["layer"]].background)
    q = f"{top['q']:.0e}".split("e")
    return Prose(
        f"The strongest result is for {_name(top)} and “{escape(top['term'])}”. There $N$ = {background:,}, "
        f"$K$ = {top['set_size']} and $n$ = {top['group_size']}, so chance would give an overlap of "
        f"{top['overlap'] / top['fold_enrichment']:.2g}. The real one is $k$ = {top['overlap']}, which is "
        f"{top['fold_enrichment']:.1f} times as large (${'q < 10^{-300}' if top['q'] < 1e-300 else _sci(q)}$). "
        "A build saves every overlap in `results/enrichment.csv`."
    )


def _sci(parts: list[str]) -> str:
    return rf"q = {parts[0]} \times 10^{{{int(parts[1])}}}"


def read_modules(run: Run) -> Prose:
    """Count the modules with a term, and those that sit in one chromosome band."""
    modules = by_module(run)
    best = _found(run).drop_duplicates(["layer", "module"])
    if best.empty:
        return Prose("With no enriched term, there is no figure to draw.")
    bands, bare = int((best["library"] == "cytoband").sum()), int((modules["terms"] == 0).sum())
    return sentences(
        f"Terms were found for {count(len(best), 'module')}" + (f", and none for {bare}." if bare else "."),
        f"For {bands} of those with terms, the strongest is a chromosome band and not a function."
        if bands
        else "",
    )


def read_detail(run: Run) -> Prose:
    """Show how much the leading module's terms repeat one another."""
    detail = in_detail(run)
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


def _list_size(run: Run, layer: str) -> int:
    return min(_LONGEST, len(layer_genes(run)[layer].background) // 5)


@stage(*stages.FEATURES, "seed")
def _random_q(run: Run) -> tuple[str, int, dict[str, pd.DataFrame]]:
    """Test random lists from the layer that the library knows best, under the right background and the genome."""
    known = against(run, _RANDOM_LIBRARY).coverage.query(f"tested > 0 and background >= {5 * _SHORTEST}")
    if known.empty:
        return "", 0, {}
    layer = known.loc[known["matched"].idxmax(), "layer"]
    background, sets = layer_genes(run)[layer].background, load_gene_sets(_RANDOM_LIBRARY)
    rng = np.random.default_rng(run.parameters.seed)
    lists = {
        k + 1: rng.choice(background, _list_size(run, layer), replace=False).tolist()
        for k in range(_RANDOM_LISTS)
    }
    genome = {gene for genes in sets.values() for gene in genes}.union(background)
    results = {
        name: enrich(lists, genes, {_RANDOM_LIBRARY: sets})[["group", "overlap", "q"]]
        for name, genes in (("right background", background), ("whole genome", genome))
    }
    return layer, len(genome), results


def random_lists(run: Run) -> pd.DataFrame:
    """Count the terms that come out enriched in random lists of genes, under each background."""
    results = _random_q(run)[2]
    lists = pd.RangeIndex(1, _RANDOM_LISTS * bool(results) + 1, name="random list")
    return pd.DataFrame(
        {
            f"terms against the {name}": enriched(terms, run.parameters.fdr)["group"]
            .value_counts()
            .reindex(lists, fill_value=0)
            for name, terms in results.items()
        },
        lists,
    ).reset_index()


def read_random_lists(run: Run) -> Prose:
    """Measure what the wrong background invents."""
    layer, genome, results = _random_q(run)
    if not results:
        return Prose("No layer has enough named human genes for this experiment.")
    right, wrong = random_lists(run).iloc[:, 1:].sum()
    return sentences(
        f"Each list is {_list_size(run, layer):,} random genes of {escape(layer)}, tested on the Gene Ontology. "
        f"They give {count(right, 'enriched term')} against the right background, and {wrong:,} against all "
        f"{genome:,} genes that are in the layer or the library.",
        "Those terms are chance, or facts about which genes were measured."
        if wrong > right
        else "Here the wrong background does no visible harm, which cannot be counted on.",
    )

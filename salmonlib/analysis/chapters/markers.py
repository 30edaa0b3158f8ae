"""The findings of `markers`: genes and modules that go with the outcome, and the published signatures."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.analysis.display import png
from salmonlib.analysis.page import Page
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.verdicts import baseline_name, batch_warning, detectable_range
from salmonlib.analysis.wording import direction, estimate
from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.data.genes.signatures import BUILT_IN, load_signatures
from salmonlib.data.study.parameters import Parameters
from salmonlib.evaluation.result import CrossValidation
from salmonlib.interpret.labels import module_name, module_slug
from salmonlib.interpret.marker_values import marker_names, marker_values
from salmonlib.interpret.modules import Modules
from salmonlib.plots.markers import marker_curves_in_turn
from salmonlib.stats.difference import holm

_CITED = {
    "GGI": "[Sotiriou et al., 2006](cite:sotiriou2006)",
    "70-gene": "[van 't Veer et al., 2002](cite:vantveer2002)",
    "Oncotype DX": "[Paik et al., 2004](cite:paik2004)",
    "EndoPredict": "[Filipits et al., 2011](cite:filipits2011)",
}


def check(cohort: Cohort, parameters: Parameters) -> None:
    """Refuse a marker that the cohort lacks, and a signature that cannot be read."""
    try:
        marker_values(cohort, parameters.markers)
    except InputError as error:
        raise InputError(f"markers: {error}") from None
    sources = parameters.signatures
    # The chapter goes on without a download, and another check names a file that is not there.
    if isinstance(sources, dict):
        own: Any = {
            name: each for name, each in sources.items() if not isinstance(each, str) or _is_file(each)
        }
    else:
        own = [each for each in sources if _is_file(each)]
    load_signatures(own)


def _is_file(source: str) -> bool:
    return source not in BUILT_IN and Path(source).is_file()


def write_curves(page: Page, modules: Modules) -> None:
    """Keep each module's survival curves, for its card."""
    if not (page.results and modules.eigengenes.shape[1]):
        return
    drawn = marker_curves_in_turn(modules.cohort, modules.eigengenes)
    for (layer, module), axes in zip(modules.eigengenes, drawn, strict=True):
        name = f"module-curves/{module_slug(module_name(layer, module))}.png"
        page.write(name, partial(Path.write_bytes, data=png(axes)))


def answer(
    modules: pd.DataFrame,
    genes: pd.DataFrame,
    against: pd.DataFrame,
    added: pd.DataFrame,
    result: CrossValidation,
    fdr: float,
) -> tuple[str, str]:
    """Count the markers that tell more than the covariates, and say how the model fares against the signatures."""
    found = []
    for what, table in {"module": modules, "single feature": genes}.items():
        if len(table):
            clear = (table["adjusted_q"] < fdr).sum()
            found.append(f"{clear:,} of {count(len(table), what)}")
    beyond = " beyond the covariates" if result.cohort.clinical.shape[1] else ""
    headline = (
        f"At a false discovery rate of {fdr:g}, {' and '.join(found)} go with "
        f"{escape(result.cohort.endpoint.name)}{beyond}."
    )
    if len(against):
        name, names = escape(result.name), against.groupby("verdict")["signature"].agg(listing)
        clear = [f"{word} than {names[word]}" for word in ("better", "worse") if word in names]
        ranks = f"{name} ranks patients {' and '.join(clear)}."
        if not clear:
            ranks = f"{name} is not shown to rank patients better or worse than any signature."
        adds = "It is not shown to add information to any."
        if len(to := _added_to(added)):
            adds = f"It clearly adds information to {listing(to)}."
        headline = sentences(headline, ranks, adds)
    return headline, _strongest(modules, "module", result.cohort)


def ratio_finding(table: pd.DataFrame, what: str, cohort: Cohort, fdr: float) -> Prose:
    """Count the markers that pass the false discovery rate, and describe the first."""
    if table.empty:
        return Prose(f"There is no {what} to test.")
    alone, adjusted = ((table[column] < fdr).sum() for column in ("q", "adjusted_q"))
    blank = table["adjusted_ratio"].isna().sum()
    return sentences(
        f"Of {count(len(table), what)}, a false discovery rate of {fdr:g} is reached by {alone:,} alone and by "
        f"{adjusted:,} when adjusted for {listing(cohort.clinical)}."
        if cohort.clinical.shape[1]
        else f"Of {count(len(table), what)}, a false discovery rate of {fdr:g} is reached by {alone:,}. The study "
        "has no covariates, so adjusting changes nothing.",
        _strongest(table, what, cohort),
        f"For {blank:,} there is no adjusted ratio: too few patients or events differ in them."
        if blank
        else "",
    )


def _strongest(table: pd.DataFrame, what: str, cohort: Cohort) -> str:
    known = table.dropna(subset="adjusted_ratio").nsmallest(1, "adjusted_p")
    if known.empty:
        return ""
    return f"The {what} with the smallest adjusted p-value is {_described(known, cohort)[0]}."


def _described(table: pd.DataFrame, cohort: Cohort) -> list[str]:
    return [
        f"{escape(name)}: {'more of it' if row.unit == 'per SD' else 'the mutation'} goes with "
        f"{direction(row.adjusted_ratio, cohort.endpoint)}, at an adjusted hazard ratio of "
        f"{estimate(row.adjusted_ratio, row.adjusted_low, row.adjusted_high)} and q = {row.adjusted_q:.2g}"
        for name, row in zip(marker_names(table), table.itertuples(), strict=True)
    ]


def named_finding(named: pd.DataFrame, were_named: bool, cohort: Cohort, fdr: float) -> Prose:
    """Say which of the named markers are clear, and which way they point."""
    if not were_named:
        return Prose(
            "This study names no markers, so these are the features with the smallest adjusted p-values."
        )
    clear = named["adjusted_q"] < fdr
    unclear, blank = named[~clear & named["adjusted_q"].notna()], named[named["adjusted_q"].isna()]
    return sentences(
        *(f"{each}." for each in _described(named[clear], cohort)),
        f"No direction is clear for {listing(marker_names(unclear))}." if len(unclear) else "",
        f"No adjusted ratio can be estimated for {listing(marker_names(blank))}." if len(blank) else "",
        f"Here q is among the {count(len(named), 'named marker')}; in the table of every feature it is among all "
        "of those, and so differs.",
    )


def size_finding(sizes: pd.DataFrame, sources: Any) -> Prose:
    """Say how much of each signature was measured, and what the built-in ones are."""
    if sizes.empty:
        none = "No signature could be loaded." if sources else "This study lists none under `signatures`."
        return Prose(f"{none} So there is no signature to set beside the model.")
    each = listing(f"{row.measured} of {row.genes} for {name}" for name, row in sizes.iterrows())
    absent = sizes.index[sizes["measured"] == 0]
    thin = sizes.index[sizes["measured"].between(1, (sizes["genes"] - 1) / 2)]
    listed = sources.values() if isinstance(sources, Mapping) else sources
    return sentences(
        f"The genes that this cohort measures are {each}.",
        f"With none, {listing(absent)} cannot be scored." if len(absent) else "",
        f"With under half of the genes, the results say little of {listing(thin)} as published."
        if len(thin)
        else "",
        "The built-in signatures are linear approximations for research, made from the genes that have an id in the "
        "tables of genefu ([Gendoo et al., 2016](cite:gendoo2016)). They are not the commercial tests, most of which "
        "were made for distant relapse in early, hormone-sensitive breast cancer."
        if any(isinstance(source, str) and source.casefold() in BUILT_IN for source in listed)
        else "",
    )


def comparison_finding(
    against: pd.DataFrame,
    result: CrossValidation,
    baseline: CrossValidation,
    others: Mapping[str, CrossValidation],
) -> Prose:
    """Give the mean concordances, and the model's verdict against each signature."""
    if against.empty:
        return Prose("")
    ours, clinical = (each.scores["concordance"].mean() for each in (result, baseline))
    theirs = listing(f"{each.scores['concordance'].mean():.3f} for {name}" for name, each in others.items())
    name, names = escape(result.name), against.groupby("verdict")["signature"].agg(listing)
    words = {
        "better": f"{name} is better than {{}}.",
        "worse": f"{name} is worse than {{}}.",
        "inconclusive": "The comparison is inconclusive for {}.",
    }
    return sentences(
        f"The mean concordance is {ours:.3f} for {name} and {clinical:.3f} for {baseline_name(baseline)}, against "
        f"{theirs}.",
        *(text.replace("{}", names[verdict]) for verdict, text in words.items() if verdict in names),
        detectable_range(against["detectable"]),
    )


def _added_to(added: pd.DataFrame) -> pd.Index:
    known = added.dropna()
    return known.index[(known["adjusted_ratio"] > 1) & (holm(known["adjusted_p"]) < 0.05)]


def added_finding(added: pd.DataFrame, result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Name the signatures to which the molecular score clearly adds."""
    if added.empty:
        return Prose("")
    clear = _added_to(added)
    others = added.index.drop(clear)
    return sentences(
        f"After Holm's adjustment, {escape(result.name)} clearly adds to {listing(clear)}."
        if len(clear)
        else "",
        f"{escape(result.name)} is not shown to add to {listing(others)}." if len(others) else "",
        batch_warning(result, baseline) if len(clear) else "",
    )


def random_table(own: pd.DataFrame, drawn: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Give each signature's ratio alone, and the shares of its random rivals that are clear, and as strong."""
    table = own.set_index("marker").loc[list(drawn), ["ratio", "low", "high"]].rename_axis("signature")
    table["random_clear"] = [(each["p"] < 0.05).mean() for each in drawn.values()]
    strength = np.log(table["ratio"]).abs()
    shares = [(np.log(each["ratio"]).abs() >= strength[name]).mean() for name, each in drawn.items()]
    return table.assign(random_as_strong=pd.Series(shares, table.index).where(strength.notna()))


def random_finding(ranks: pd.DataFrame) -> Prose:
    """Say how often random signatures go with the outcome, and which real ones stand out from them."""
    least, most = (f"{share:.0%}" for share in ranks["random_clear"].agg(["min", "max"]))
    return sentences(
        f"In this cohort {least if least == most else f'{least} to {most}'} of the random signatures reach "
        "p < 0.05, where chance would give 5%.",
        f"Stronger than 95% of their random rivals: {listing(ranks.index[ranks['random_as_strong'] < 0.05])}.",
        f"The ratio is clearly below 1 for {listing(backwards)}, so a higher score goes with a later event here."
        if len(backwards := ranks.index[ranks["high"] < 1])
        else "",
    )


def methods(markers: Sequence[str], sizes: pd.DataFrame, draws: int, fdr: float) -> dict[str, str]:
    """Describe the tests of markers, and of any signatures."""
    named = f" The markers named for this study were {listing(markers)}." if markers else ""
    sections = {
        "Markers": "Each module's eigengene and each single feature was tested in a Cox model of the patients who "
        "had it, alone and with the covariates, whose gaps were filled as in the clinical model. Ratios are per "
        "standard deviation, or for mutated against not, with Wald intervals. The false discovery rate "
        f"([Benjamini and Hochberg, 1995](cite:benjamini1995)) was held to {fdr:g} within each table. Survival "
        f"curves divide the patients at the median; no other cut was tried.{named}"
    }
    if len(sizes):
        each = "; ".join(
            f"{escape(name)}, with {row.measured} of {row.genes} genes measured"
            + (f" ({_CITED[str(name)]})" if name in _CITED else "")
            for name, row in sizes.iterrows()
        )
        built_in = "The built-in weights came from genefu ([Gendoo et al., 2016](cite:gendoo2016)), and only "
        built_in += "approximate the commercial tests."
        sections["Signatures"] = sentences(
            f"The signatures were: {each}.",
            built_in if sizes.index.isin(_CITED).any() else "",
            "A signature's score was the weighted sum of its clipped and standardised genes. With the covariates it "
            "was cross-validated on the main model's folds, and the two were compared by the corrected t-test with "
            "Holm's adjustment. Added value was the hazard ratio of the out-of-fold molecular score, adjusted for the "
            f"covariates and the signature. Each signature was set among {draws:,} random ones of its measured size, "
            "scored by their first principal component ([Venet et al., 2011](cite:venet2011)).",
        )
    return sections

"""Our results beside the paper's, as tables and sentences."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from salmonlib.analysis.chapters.salmon_2019 import paper
from salmonlib.analysis.prose import Prose, escape, interval, listing, p_value, sentences
from salmonlib.analysis.rivals import left_out
from salmonlib.analysis.verdicts import verdict
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation

Results = Mapping[str, CrossValidation]


def headline(ways: Sequence[CrossValidation]) -> str:
    """Give the reproduced median, and what it becomes without the test fold's help."""
    leaky, honest, clinical = (result.scores["concordance"].median() for result in ways[:3])
    return (
        f"The authors' protocol gives us a median concordance of {leaky:.4f}, against the published "
        f"{paper.MEDIANS['all']}; with the learning rate chosen without the test fold it is {honest:.3f}, and "
        f"age, ER and PR alone give {clinical:.3f}."
    )


def to_four_decimals(table: pd.DataFrame) -> pd.DataFrame:
    """Write a table's numbers as precisely as the paper does."""
    shown = table.copy()
    for name in table.select_dtypes(float):
        shown[name] = table[name].map(_number, na_action="ignore")
    return shown


def _number(value: float) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 0.0002 else f"{value:z.4f}"


def table_1(cohort: Cohort) -> pd.DataFrame:
    """Describe the patients, as the paper's Table 1 does."""
    time, age = cohort.time, cohort.clinical["age"]
    ours = [str(len(cohort)), *(str(layer.shape[1]) for layer in cohort.layers.values())]
    ours += [f"{time.median():.2f}", f"{time.min():.2f}–{time.max():.2f}"]
    ours += [f"{age.median():g}", f"{age.min():g}–{age.max():g}"]
    ours += [f"{(cohort.clinical[name] == 'positive').mean():.2%}" for name in ("er", "pr")]
    return pd.DataFrame({"quantity": list(paper.TABLE_1), "published": paper.TABLE_1.values(), "ours": ours})


def fold_table(result: CrossValidation) -> pd.DataFrame:
    """Set each fold's score beside the paper's, with the learning rate that won."""
    table = pd.DataFrame({"fold": range(1, 6), "published": paper.FOLDS})
    table[["ours", "deaths"]] = result.scores[["concordance", "events"]]
    table["learning rate"] = [model.learning_rate for model in result.models]
    return to_four_decimals(table)


def fold_finding(result: CrossValidation) -> Prose:
    """Say how close the folds come."""
    gap = (result.scores["concordance"] - paper.FOLDS).abs()
    return Prose(
        f"The scores agree to four decimals in {(gap < 1e-4).sum()} of the five folds, "
        f"and the largest gap is {gap.max():.4f}."
    )


def input_table(by_inputs: Results, log_rank: Mapping[str, float]) -> pd.DataFrame:
    """Set each input set's median concordance and log-rank p-value beside the published ones."""
    rows = []
    for label, result in by_inputs.items():
        name, median = _without_numeral(label), result.scores["concordance"].median()
        rows.append((name, paper.MEDIANS.get(name), median, paper.LOG_RANK.get(name), log_rank[label]))
    return pd.DataFrame(rows, columns=["inputs", "published median", "our median", "published p", "our p"])


def _without_numeral(label: str) -> str:
    return label.rpartition(") ")[2]


def input_finding(table: pd.DataFrame) -> Prose:
    """Compare the full set with the one that has no expression data."""
    median, p = (table.set_index("inputs")[name] for name in ("our median", "our p"))
    return Prose(
        f"The highest median is that of “{median.idxmax()}”, and the smallest log-rank p-value that of "
        f"“{p.idxmin()}”. Without any expression data the median is {median['burdens + clinical']:.4f}, against "
        f"{median['all']:.4f} with everything."
    )


def table_2(tests: pd.DataFrame) -> pd.DataFrame:
    """Set the paired tests beside the paper's, under its numerals."""
    first, second = (tests[side].str.extract(r"\((\w+)\)")[0] for side in ("first", "second"))
    table = tests.assign(sets=first + " − " + second).rename(columns={"t": "our t", "p": "our p"})
    table = table.join(pd.DataFrame(paper.TABLE_2, ["published t", "published p"]).T, on="sets")
    return table[["sets", "published t", "our t", "published p", "our p", "corrected p"]]


def significance_finding(table: pd.DataFrame) -> Prose:
    """Count the significant pairs by each test."""
    published, ours, corrected = (table[["published p", "our p", "corrected p"]] < 0.05).sum()
    return Prose(
        f"Of the {len(table)} pairs, {published} have p < 0.05 in the paper and {ours} in our rerun. With the "
        f"correction for shared training patients the count is {corrected}, before any adjustment for the "
        "number of tests."
    )


def rival_finding(scores: pd.DataFrame, rivals: Collection[str]) -> Prose:
    """List our medians beside the published ones, and name the rivals that could not run."""
    medians = scores.groupby("model", sort=False)[["concordance", "published median"]].median()
    each = (f"{escape(name)} {ours:.4f} ({theirs:.4f})" for name, (ours, theirs) in medians.iterrows())
    finding = f"Our medians, with the published ones in brackets, are: {'; '.join(each)}."
    return sentences(finding, left_out(rivals))


def rankings(changes_by_age: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Set the paper's leading inputs beside ours, rank by rank, with our value for theirs."""
    rows = []
    for ages, changes in changes_by_age.items():
        ours = changes.groupby("input", sort=False)["median"].first()
        for rank, (name, change) in enumerate(paper.ZEROING.get(ages, {}).items()):
            rows.append((ages, rank + 1, name, change, ours.get(name), ours.index[rank], ours.iloc[rank]))
    theirs = ["published input", "published change", "our change"]
    return pd.DataFrame(rows, columns=["ages", "rank", *theirs, "our input at this rank", "its change"])


def ranking_finding(table: pd.DataFrame) -> Prose:
    """Count the published leaders that lead in our rerun too."""
    groups = table.groupby("ages")
    shared = sum(part["published input"].isin(part["our input at this rank"]).sum() for _, part in groups)
    close = ((table["our change"] - table["published change"]).abs() < 0.002).sum()
    return Prose(
        f"Of the paper's {len(table)} entries, {shared} are among our leaders too, and "
        f"{close} have a change within 0.002 of ours."
    )


def selection_table(inputs: int, result: CrossValidation, test: Any) -> pd.DataFrame:
    """Set the retraining on selected inputs, and its t-test against all inputs, beside the paper's."""
    scores = result.scores["concordance"]
    table = pd.Series(paper.SELECTED).rename_axis("quantity").to_frame("published")
    table["ours"] = [inputs, scores.mean(), scores.median(), test.statistic, test.pvalue]
    return table.map("{:.4g}".format)


def age_finding(by_age: Results, tries: int) -> Prose:
    """Give each group's size, beside the paper's, and its deaths per test fold."""
    each = (
        f"{len(result.cohort)} patients aged {ages} (the paper has {paper.AGE_PATIENTS.get(ages, 'no such group')}), "
        f"with {result.cohort.event.sum()} deaths"
        for ages, result in by_age.items()
    )
    deaths = pd.concat(result.scores["events"] for result in by_age.values())
    return Prose(
        f"There are {'; '.join(each)}. A test fold holds between {deaths.min()} and {deaths.max()} deaths, "
        f"and each score is the best of {tries} tries on those."
    )


def claims(terms: pd.DataFrame) -> pd.DataFrame:
    """Look up each enrichment that the paper names among our terms."""
    names, rows = terms["term"].str.replace(r" \(GO:\d+\)", "", regex=True), []
    for module, library, words, pattern, published in paper.CLAIMS:
        own = (terms["group"] == module) & (terms["library"] == library)
        found = terms.loc[own & names.str.contains(pattern, case=False), ["term", "p", "q", "rank"]]
        best = found.iloc[0] if len(found) else ["no shared gene", 1.0, 1.0, None]
        rows.append((module, words, published, *best))
    columns = ["module", "the paper's term", "published p", "our term", "our p", "our q", "rank"]
    return pd.DataFrame(rows, columns=columns).astype({"rank": "Int64"})


def claim_finding(table: pd.DataFrame) -> Prose:
    """Count the claims that hold after adjustment, and name the others."""
    weak = table[table["our q"] >= 0.05]
    names = (f"{words} in module {module}" for module, words in weak.iloc[:, :2].to_numpy())
    return sentences(
        f"{len(table) - len(weak)} of the {len(table)} enrichments hold at a false discovery rate of 5%.",
        f"We cannot confirm {listing(names)}." if len(weak) else "",
    )


def correlation_finding(table: pd.DataFrame) -> Prose:
    """Quote the paper's shares of correlated pairs beside ours."""
    ours = table.set_index("layer")["% with |r| > 0.8"]
    return Prose(
        f"The paper gives {paper.CORRELATED['mrna']}% for mRNA and {paper.CORRELATED['mirna']}% for miRNA. "
        f"Counting strong negative correlations too, we get {ours['mrna']:.2f}% and {ours['mirna']:.2f}%."
    )


def rate_finding(by_rate: pd.DataFrame) -> Prose:
    """Say how much the choice per fold gains over any one rate."""
    means = by_rate.mean(axis=1)
    return Prose(
        f"Taking each fold's peak gives a mean of {by_rate.max().mean():.3f}. One rate for all five folds gives "
        f"between {means.min():.3f} and {means.max():.3f}, the latter at a rate of {means.idxmax():.2g}."
    )


def fresh_finding(
    leaky: CrossValidation, honest: CrossValidation, clinical: CrossValidation, default: CrossValidation
) -> Prose:
    """Measure the leak, and compare the honest ways with the clinical model."""
    leak, network, ours = compare(leaky, honest), compare(honest, clinical), compare(default, clinical)
    return Prose(
        f"Over {len(honest.splits)} new folds, choosing on the test fold adds {interval(*leak[:3])}, "
        f"{p_value(leak.p)}. Tuned without it, the paper's network differs from the clinical model by "
        f"{interval(*network[:3])}: {verdict(network, 'it', 'the clinical model')}. For this book's "
        f"{escape(default.name)} the difference is {interval(*ours[:3])}: "
        f"{verdict(ours, 'it', 'the clinical model')}."
    )


def results(
    ways: Sequence[CrossValidation],
    by_inputs: Results,
    by_age: Results,
    rivals: Results,
    selected: CrossValidation,
) -> pd.DataFrame:
    """Return every score on the paper's folds, which are numbered from 1 as in the paper."""
    leaky, honest, clinical, default = ways
    found = {
        ("salmon", "published", "all", "all"): leaky,
        ("salmon", "nested", "all", "all"): honest,
        ("clinical", "nested", "clinical", "all"): clinical,
        ("salmon-default", "nested", "all", "all"): default,
    }
    found |= {("salmon", "published", _without_numeral(name), "all"): r for name, r in by_inputs.items()}
    found |= {("salmon", "published", "all", ages): result for ages, result in by_age.items()}
    found |= {(name, "nested", "all", "all"): result for name, result in rivals.items()}
    found["salmon", "published", "selected", "all"] = selected
    rows = []
    for key, result in found.items():
        rows += [(*key, fold, score) for fold, score in enumerate(result.scores["concordance"], 1)]
    return pd.DataFrame(rows, columns=["model", "protocol", "inputs", "group", "fold", "concordance"])

"""The SALMON paper's tables and figures beside ours."""

import numpy as np
import pandas as pd
from scipy import stats

from salmonlib.analysis import old_training as training
from salmonlib.analysis import salmon_paper as paper
from salmonlib.analysis import salmon_protocol as protocol
from salmonlib.analysis.chapters import comparisons
from salmonlib.analysis.prose import Prose, interval, listing, p_value, sentences
from salmonlib.analysis.run import Run
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.stats.curves import kaplan_meier, logrank_test

WAYS = {
    protocol.PEEKING: "Paper's network, rate chosen on the test fold",
    protocol.NESTED: "Paper's network, rate chosen inside training",
    protocol.CLINICAL: "Cox on age, ER and PR",
    protocol.DEFAULT: "This book's default SALMON",
}


def _scores(result: CrossValidation) -> pd.Series:
    return result.scores["concordance"]


def answer(run: Run) -> tuple[str, str]:
    """Give the reproduced headline, and what it becomes without the test fold's help."""
    ways = {key: _scores(result) for key, result in protocol.headline(run).items()}
    headline = (
        f"The authors' protocol gives us a median concordance of {ways[protocol.PEEKING].median():.4f}, against "
        f"the published {paper.MEDIANS['all']}; with the learning rate chosen without the test fold it is "
        f"{ways[protocol.NESTED].median():.3f}, and age, ER and PR alone give {ways[protocol.CLINICAL].median():.3f}."
    )
    return headline, fresh_finding(run)


def table_1() -> pd.DataFrame:
    """Describe the patients, as the paper's Table 1 does."""
    cohort = protocol.cohort()
    time, age = cohort.time, cohort.clinical["age"]
    ours = [str(len(cohort)), *(str(layer.shape[1]) for layer in cohort.layers.values())]
    ours += [
        f"{time.median():.2f}",
        f"{time.min():.2f}–{time.max():.2f}",
        f"{age.median():g}",
        f"{age.min():g}–{age.max():g}",
    ]
    ours += [f"{(cohort.clinical[name] == 'positive').mean():.2%}" for name in ("er", "pr")]
    return pd.DataFrame({"quantity": list(paper.TABLE_1), "published": paper.TABLE_1.values(), "ours": ours})


def folds(run: Run) -> pd.DataFrame:
    """Return the headline fold by fold, with the learning rate that won."""
    best, by_rate = protocol.published(run)
    table = pd.DataFrame({"fold": range(1, 6), "published": paper.FOLDS, "ours": _scores(best)})
    return table.assign(deaths=best.scores["events"], **{"learning rate": by_rate.idxmax()})


def fold_finding(table: pd.DataFrame) -> Prose:
    """Say how close the folds come."""
    gap = (table["ours"] - table["published"]).abs()
    return Prose(
        f"The scores agree to four decimals in {(gap < 1e-4).sum()} of the five folds, "
        f"and the largest gap is {gap.max():.4f}."
    )


def input_sets(run: Run) -> pd.DataFrame:
    """Return each fold's concordance for the seven sets of inputs."""
    parts = [
        protocol.published(run, name).best.scores.assign(inputs=f"({numeral}) {name}" if numeral else name)
        for name, (numeral, *_) in paper.INPUT_SETS.items()
    ]
    return pd.concat(parts, ignore_index=True)


def _halves(run: Run, inputs: str) -> tuple[pd.Series, pd.Series, pd.Categorical]:
    """Pool the five test folds' risks and cut them at their median, as the paper does."""
    cohort = protocol.cohort()
    risk = protocol.published(run, inputs).best.predictions.set_index("patient")["risk"][cohort.patients]
    return (
        cohort.time,
        cohort.event,
        pd.Categorical.from_codes((risk > risk.median()).astype(int), [training.LOW, training.HIGH]),
    )


def curves(run: Run, inputs: str) -> pd.DataFrame:
    """Return the Kaplan-Meier curves of the two halves."""
    return kaplan_meier(*_halves(run, inputs))


def set_summary(run: Run) -> pd.DataFrame:
    """Return each set's median concordance and log-rank p-value, beside the published ones."""
    rows = [
        (
            name,
            paper.MEDIANS.get(name),
            _scores(protocol.published(run, name).best).median(),
            paper.LOG_RANK.get(name),
            logrank_test(*_halves(run, name))[1],
        )
        for name in paper.INPUT_SETS
    ]
    return pd.DataFrame(rows, columns=["inputs", "published median", "our median", "published p", "our p"])


def set_finding(table: pd.DataFrame) -> Prose:
    """Compare the full set with the one that has no expression data."""
    by_name = table.set_index("inputs")
    return Prose(
        f"The highest median is that of “{by_name['our median'].idxmax()}”, and the smallest log-rank p-value that of "
        f"“{by_name['our p'].idxmin()}”. Without any expression data the median is "
        f"{by_name.loc['burdens + clinical', 'our median']:.4f}, against "
        f"{by_name.loc['all', 'our median']:.4f} with everything."
    )


def table_2(run: Run) -> pd.DataFrame:
    """Redo the paired t-tests between the sets, and add the corrected test."""
    results = {
        numeral: protocol.published(run, name).best for name, (numeral, *_) in paper.INPUT_SETS.items()
    }
    rows = []
    for (first, second), (t, p) in paper.TABLE_2.items():
        ours = stats.ttest_rel(_scores(results[first]), _scores(results[second]))
        rows.append(
            (
                f"{first} − {second}",
                t,
                ours.statistic,
                p,
                ours.pvalue,
                compare(results[first], results[second]).p,
            )
        )
    return pd.DataFrame(rows, columns=["sets", "published t", "our t", "published p", "our p", "corrected p"])


def paired_finding(table: pd.DataFrame) -> Prose:
    """Count the significant pairs by each test."""
    published, ours, corrected = (table[["published p", "our p", "corrected p"]] < 0.05).sum()
    return Prose(
        f"Of the {len(table)} pairs, {published} have p < 0.05 in the paper and "
        f"{ours} in our rerun. With the correction "
        f"for shared training patients the count is {corrected}, before any adjustment for the number of tests."
    )


def rivals(run: Run) -> pd.DataFrame:
    """Return the rivals' and SALMON's folds, each with its ``published median``."""
    results = {"salmon": protocol.published(run).best} | protocol.rivals(run)
    names = {"salmon": "SALMON, as published"} | {key: name for key, (name, _) in comparisons.RIVALS.items()}
    parts = [
        r.scores.assign(model=names[key], **{"published median": paper.RIVAL_MEDIANS[key]})
        for key, r in results.items()
    ]
    return pd.concat(parts, ignore_index=True)


def rival_finding(table: pd.DataFrame) -> Prose:
    """List our medians beside the published ones."""
    medians = table.groupby("model", sort=False)[["concordance", "published median"]].median()
    each = (f"{name} {ours:.4f} ({theirs:.4f})" for name, (ours, theirs) in medians.iterrows())
    return sentences(
        f"Our medians, with the published ones in brackets, are: {'; '.join(each)}.",
        comparisons.left_out(paper.RIVAL_MEDIANS),
    )


def ranking(run: Run, group: str = "all") -> pd.DataFrame:
    """Set the paper's leading inputs beside ours, rank by rank, with our value for theirs."""
    ours, theirs = (
        protocol.zeroing(run, group).groupby("input", sort=False)["median"].first(),
        paper.ZEROING[group],
    )
    top = ours[: len(theirs)]
    columns = {
        "published input": list(theirs),
        "published change": list(theirs.values()),
        "our change": ours[list(theirs)].to_numpy(),
    }
    return pd.DataFrame(
        {"rank": range(1, len(theirs) + 1)}
        | columns
        | {"our input at this rank": top.index, "its change": top.to_numpy()}
    )


def age_rankings(run: Run) -> pd.DataFrame:
    """Return the rankings of the three age groups."""
    return pd.concat({group: ranking(run, group) for group in paper.AGES}, names=["ages", None]).reset_index(
        0
    )


def ranking_finding(table: pd.DataFrame) -> Prose:
    """Count the published leaders that lead in our rerun too."""
    groups = [part for _, part in table.groupby("ages")] if "ages" in table else [table]
    shared = sum(part["published input"].isin(part["our input at this rank"]).sum() for part in groups)
    close = ((table["our change"] - table["published change"]).abs() < 0.002).sum()
    return Prose(
        f"Of the paper's {len(table)} entries, {shared} are among our leaders too, and "
        f"{close} have a change within 0.002 of ours."
    )


def selection(run: Run) -> pd.DataFrame:
    """Compare retraining on the selected inputs with the paper's figures."""
    number, result = protocol.selected(run)
    test = stats.ttest_rel(_scores(protocol.published(run).best), _scores(result))
    ours = [number, _scores(result).mean(), _scores(result).median(), test.statistic, test.pvalue]
    return pd.DataFrame(
        {"published": paper.SELECTED.values(), "ours": ours}, pd.Index(list(paper.SELECTED), name="quantity")
    ).map("{:.4g}".format)


def ages(run: Run) -> pd.DataFrame:
    """Return each age group's folds."""
    return pd.concat(
        [protocol.published(run, group=group).best.scores.assign(ages=group) for group in paper.AGES]
    )


def age_finding(table: pd.DataFrame) -> Prose:
    """Give each group's size, beside the paper's, and its deaths per test fold."""
    groups = table.groupby("ages")[["patients", "events"]].sum()
    each = (
        f"{n} patients aged {name} (the paper has {paper.AGE_PATIENTS[str(name)]}), with {deaths} deaths"
        for name, (n, deaths) in groups.iterrows()
    )
    return Prose(
        f"There are {'; '.join(each)}. A test fold holds between "
        f"{table['events'].min()} and {table['events'].max()} deaths, "
        f"and each score is the best of {len(protocol.PUBLISHED_RATES)} tries on those."
    )


def claims(run: Run) -> pd.DataFrame:
    """Look up each enrichment that the paper names, with its rank among all the module's terms."""
    rows = []
    for module, library, words, pattern, published in paper.CLAIMS:
        terms = protocol.module_terms(run, library).query("group == @module").sort_values("p", kind="stable")
        terms = terms.assign(rank=range(1, len(terms) + 1))
        named = terms["term"].str.replace(r" \(GO:\d+\)", "", regex=True).str.contains(pattern, case=False)
        found = terms.loc[named, ["term", "p", "q", "rank"]].to_numpy().tolist() or [
            ["no shared gene", 1.0, 1.0, None]
        ]
        rows.append((module, words, published, *found[0]))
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


def correlated() -> pd.DataFrame:
    """Return the share of pairs of eigengenes that correlate above 0.8, and that do so in either direction."""
    rows = []
    for name, layer in protocol.cohort().layers.items():
        r = layer.corr().to_numpy()[np.triu_indices(layer.shape[1], 1)]
        rows.append(
            (
                name,
                len(r),
                *(
                    f"{share:.2%}"
                    for share in (paper.CORRELATED[name], (r > 0.8).mean(), (abs(r) > 0.8).mean())
                ),
            )
        )
    return pd.DataFrame(rows, columns=["layer", "pairs", "published", "ours, r > 0.8", "ours, |r| > 0.8"])


def rate_finding(by_rate: pd.DataFrame) -> Prose:
    """Say how much the choice per fold gains over any one rate."""
    means = by_rate.mean(axis=1)
    return Prose(
        f"Taking each fold's peak gives a mean of {by_rate.max().mean():.3f}. One "
        "rate for all five folds gives between "
        f"{means.min():.3f} and {means.max():.3f}, the latter at a rate of {means.idxmax():.2g}."
    )


def ways(run: Run, fresh: bool = False) -> pd.DataFrame:
    """Return every fold's concordance under the four ways of obtaining the headline."""
    return training.labelled(
        {(WAYS[key], ""): result for key, result in protocol.headline(run, fresh).items()}
    )


def fresh_finding(run: Run) -> Prose:
    """Compare the honest ways with the clinical model, on new folds."""
    results = protocol.headline(run, fresh=True)
    nested, default = (
        compare(results[key], results[protocol.CLINICAL]) for key in (protocol.NESTED, protocol.DEFAULT)
    )
    leak = compare(results[protocol.PEEKING], results[protocol.NESTED])
    return Prose(
        f"Over {len(results[protocol.NESTED].splits)} new folds, choosing on the test fold "
        f"adds {interval(*leak[:3])}, {p_value(leak.p)}. "
        f"Tuned without it, the paper's network differs from the clinical model by {interval(*nested[:3])}: "
        f"{training.verdict(nested, 'it', 'the clinical model')}. For this book's default the difference is "
        f"{interval(*default[:3])}: {training.verdict(default, 'it', 'the clinical model')}."
    )


def results(run: Run) -> pd.DataFrame:
    """Return every score on the paper's folds, which are numbered from 1 as in the paper."""
    found = {
        (*key, "clinical" if key == protocol.CLINICAL else "all", "all"): r
        for key, r in protocol.headline(run).items()
    }
    found |= {
        (*protocol.PEEKING, name, "all"): protocol.published(run, name).best for name in paper.INPUT_SETS
    }
    found |= {
        (*protocol.PEEKING, "all", group): protocol.published(run, group=group).best for group in paper.AGES
    }
    found |= {(name, "nested", "all", "all"): result for name, result in protocol.rivals(run).items()}
    found[*protocol.PEEKING, "selected", "all"] = protocol.selected(run)[1]
    rows = [
        (*key, fold, score) for key, result in found.items() for fold, score in enumerate(_scores(result), 1)
    ]
    return pd.DataFrame(rows, columns=["model", "protocol", "inputs", "group", "fold", "concordance"])

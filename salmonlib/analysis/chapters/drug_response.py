"""The findings of `drug-response`: how models of a screen do on lines that they have not seen."""

from collections.abc import Callable, Sequence

import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences, signed
from salmonlib.analysis.verdicts import detectable_range, verdict
from salmonlib.data.screen import DrugScreen
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.evaluation.drug_scores import CLASS_MEASURES, overall
from salmonlib.models.drug_base import DrugModel
from salmonlib.models.drug_network import DrugNetwork
from salmonlib.stats.difference import Difference, holm_verdicts

#: A biomarker is named only from this posterior probability.
CONFIDENT = 0.95


def _r(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def _the(result: DrugResult) -> str:
    return f"the {escape(result.name)}"


def _lines(tissue: str) -> str:
    return "lines" if tissue.casefold() == "all" else f"{escape(tissue)} lines"


def answer(result: DrugResult, baseline: DrugResult, gain: Difference, tissue: str) -> tuple[str, str]:
    """Give the headline and its detail, from a model's ``gain`` in error over its baseline."""
    scores, model = result.summary(), f"{_the(result)} model"
    headline = (
        f"In {len(result.observed):,} held-out {_lines(tissue)} of {escape(result.screen.origin.name)}, "
        f"predicted and measured responses have a median correlation of {_r(scores['median_r'])} over "
        f"{count(result.scores['r'].count(), 'drug')}, and in error {verdict(gain, model, _the(baseline))}."
    )
    detail = (
        f"The mean squared error in ln IC50 is {scores['mse']:.2f} for {model} and "
        f"{baseline.summary()['mse']:.2f} for {_the(baseline)}, a gain of {interval(*gain[:3], digits=2)}."
    )
    return headline, detail


def stacked(results: Sequence[DrugResult], table: Callable[[DrugResult], pd.DataFrame]) -> pd.DataFrame:
    """Put a table of each result under the others, with its name as the first column, ``model``."""
    names = [result.name for result in results]
    return pd.concat(map(table, results), keys=names, names=["model"]).reset_index("model")


def screen_finding(screen: DrugScreen) -> Prose:
    """Say what the screen holds, what was left out, and on which terms it may be used."""
    origin = screen.origin
    reasons = origin.dropped.query("what == 'line'")["reason"].value_counts()
    left_out = "; ".join(f"{count(number, 'line')} ({escape(reason)})" for reason, number in reasons.items())
    return sentences(
        f"The data are from {escape(origin.name)}: {count(len(screen), 'line')} and "
        f"{count(len(screen.drugs), 'drug')}, with {screen.response.notna().mean(axis=None):.0%} of the "
        "pairs measured.",
        f"Left out: {left_out}." if left_out else "",
        *(f"Layer {escape(name)}: {scale[0].lower()}{scale[1:]}" for name, scale in origin.scales.items()),
        f"\n\n*{escape(origin.description)}*" if origin.description else "",
    )


def panel_finding(panel: DrugScreen, tissue: str) -> Prose:
    """Say which lines and drugs are in focus."""
    return Prose(
        f"The chapter scores {len(panel):,} {_lines(tissue)}, and its panel is the "
        f"{count(len(panel.drugs), 'drug')} measured in most of them."
    )


def pooled_finding(baseline: DrugResult) -> Prose:
    """Set the baseline's pooled correlation beside its correlation within drugs."""
    scores = baseline.summary()
    return Prose(
        f"Pooled over the drugs, {_the(baseline)} reaches an r of {_r(scores['pooled_r'])}, with a mean squared "
        f"error of {scores['mse']:.2f}. Its median r within a drug is {_r(scores['median_r'])}."
    )


def threshold_finding(table: pd.DataFrame) -> Prose:
    """Say how well the two kinds of threshold agree."""
    bent = (table["shape"] != "linear").sum()
    pooled = ""
    if (table[["kmeans", "waterfall"]].nunique() > 2).all():
        r = _r(table["kmeans"].corr(table["waterfall"]))
        pooled = f"Across drugs the thresholds correlate at {r}, though that is a pooled correlation again."
    return sentences(
        f"The waterfall is not linear for {bent} of {count(len(table), 'drug')}.",
        pooled,
        f"The two put a line in the same class in {table['agree'].mean():.0%} of cases on average, and in "
        f"{table['agree'].min():.0%} for {escape(table.loc[table['agree'].idxmin(), 'drug'])}, where they "
        "differ most.",
    )


def search_finding(model: DrugModel) -> Prose:
    """Give the penalty that a network's search chose, if it made one."""
    if not isinstance(model, DrugNetwork) or model.trials_ is None:
        return Prose(f"The model of this run, {escape(model.name)}, searches for no penalty.")
    fit = model.regressor_
    return Prose(
        f"The search chose a penalty of {fit.penalty_:.2f}, for a network with {fit.network_.n_weights:,} weights."
    )


def training_finding(model: DrugModel, held_out: DrugResult) -> Prose:
    """Set a fitted model's error on its training lines beside its error on held-out ones."""
    screen = held_out.screen
    screen = screen.subset(screen.lines[model.can_predict(screen)])
    trained = overall(screen.response, model.predict(screen))["mse"]
    flat = trained > 0.99 * ((screen.response - screen.response.mean()) ** 2).mean(axis=None)
    return sentences(
        f"The mean squared error of {_the(held_out)} is {trained:.2f} on the {count(len(screen), 'line')} that it "
        f"was trained on, and {held_out.summary()['mse']:.2f} on lines held out from the whole procedure.",
        "It predicts little more than each drug's mean." if flat else "",
    )


def calls_finding(calls: pd.DataFrame) -> Prose:
    """Give each model's accuracy, sensitivity and specificity, from their `stacked` calls per drug."""
    means = calls.groupby("model", sort=False)[CLASS_MEASURES].mean()
    each = [", ".join([escape(name), *map("{:.2f}".format, row)]) for name, row in means.iterrows()]
    return Prose(f"Averaged over drugs, accuracy, sensitivity and specificity are: {'; '.join(each)}.")


def counts_finding(result: DrugResult, threshold: str) -> Prose:
    """Say how many lines a drug works on, and how many drugs work on a line."""
    drugs, lines = result.calls("drug", threshold), result.calls("line", threshold)
    return Prose(
        f"The median drug has {drugs['sensitive'].median():g} sensitive lines, and {_the(result)} calls "
        f"{drugs['called'].median():g}. A line is sensitive to between {lines['sensitive'].min()} and "
        f"{lines['sensitive'].max()} of the panel's drugs, and {_the(result)} calls between "
        f"{lines['called'].min()} and {lines['called'].max()}."
    )


def error_finding(result: DrugResult, baseline: DrugResult) -> str:
    """Say for how many drugs a model's error is below the baseline's."""
    ours, theirs = result.scores, baseline.scores
    return (
        f"For {_the(result)}, the error is below that of {_the(baseline)} in {(ours['mse'] < theirs['mse']).sum()} "
        f"of {count(ours['mse'].count(), 'drug')}, and the median r is {_r(ours['r'].median())}."
    )


def extremes_finding(result: DrugResult) -> Prose:
    """Name the drugs with the highest and the lowest correlation."""
    r = result.scores.set_index("drug")["r"]
    return Prose(
        f"On the panel, the r of {_the(result)} runs from {_r(r.max())} for {escape(r.idxmax())} to {_r(r.min())} for "
        f"{escape(r.idxmin())}. Both were picked after scoring, so both are likely to be less extreme in new lines."
    )


def rivals_finding(table: pd.DataFrame, baseline: DrugResult) -> Prose:
    """Sort the models, which index the table, by their ``verdict`` against the baseline."""
    words = {"better": "Better than", "worse": "Worse than", "inconclusive": "Inconclusive against"}
    names = table.groupby("verdict").groups
    return sentences(
        f"The lowest error, {table['mse'].min():.2f}, is that of the {escape(table['mse'].idxmin())}.",
        *(
            f"{start} {_the(baseline)}: {'; '.join(map(escape, names[word]))}."
            for word, start in words.items()
            if word in names
        ),
        f"These verdicts follow Holm's adjustment for {count(table['verdict'].count(), 'comparison')}; the "
        "intervals do not.",
        detectable_range(table["detectable"]),
    )


def two_measures_finding(result: DrugResult, other: DrugResult, gains: dict[str, Difference]) -> Prose:
    """Word a model's gains over another by each measure, with Holm's adjustment for taking several."""
    words, names = holm_verdicts(gains.values())["verdict"], {"mse": "error", "median_r": "median r"}
    return sentences(
        *(
            f"In {names[measure]}, {_the(result)} model gains {interval(*gain[:3])} over "
            f"{escape(other.name)}: {verdict(gain, 'it', escape(other.name), word)}."
            for (measure, gain), word in zip(gains.items(), words, strict=True)
        )
    )


def best_drug(ranked: pd.DataFrame) -> Prose:
    """Name the best-predicted drug, with its biomarker. It is the first row, if any drug has an r."""
    if ranked["r"].isna().all():
        return Prose("")
    top = ranked.iloc[0]
    finding = f"The best-predicted drug is {escape(top['drug'])}, with a held-out r of {_r(top['r'])}."
    if pd.isna(top.get("biomarker")):
        return Prose(finding)
    doubt = "" if top["probability"] >= CONFIDENT else ", though that is uncertain"
    return Prose(
        f"{finding} Its biomarker is {escape(top['biomarker'])} ({escape(top['layer'])}), more of which goes with "
        f"{'resistance' if top['effect'] > 0 else 'sensitivity'}{doubt}."
    )


def biomarker_finding(model: DrugModel) -> Prose:
    """Say which layers the kernel rests on, and which feature is the most frequent biomarker."""
    if not (hasattr(model, "biomarkers_") and hasattr(model, "layer_weights_")):
        return Prose(f"The model of this run, {escape(model.name)}, looks for no biomarkers.")
    shares = ", ".join(f"{escape(name)} {weight:.0%}" for name, weight in model.layer_weights_.items())
    sure = model.biomarkers_[model.biomarkers_["probability"] >= CONFIDENT]
    if sure.empty:
        return Prose(f"The kernel's shares are {shares}. No biomarker reaches a probability of {CONFIDENT}.")
    feature = sure["feature"].value_counts().index[0]
    own = sure[sure["feature"] == feature]
    return Prose(
        f"The kernel's shares are {shares}. A biomarker reaches a probability of {CONFIDENT} for "
        f"{count(len(sure), 'drug')}. The most frequent is {escape(feature)}, for {count(len(own), 'drug')}"
        f"{', among them' if len(own) > 3 else ':'} {listing(own['drug'][:3])}; one standard deviation more "
        f"of it goes with a change of {signed(own['effect'].median(), 2)} in ln IC50, at the median."
    )

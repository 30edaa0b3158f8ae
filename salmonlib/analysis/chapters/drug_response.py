"""The tables and findings of the drug-response chapter."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.analysis import drug_stages as stages
from salmonlib.analysis.drug_stages import DEFAULT, MEAN, NETWORK, RIDGE
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences, signed
from salmonlib.analysis.run import Run
from salmonlib.data.screen import DrugScreen
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.evaluation.drug_scores import CLASS_MEASURES, calls, gains, overall
from salmonlib.models.drug_network import DrugNetwork
from salmonlib.stats.difference import Difference, holm_verdicts
from salmonlib.stats.thresholds import LINEAR, linearity, thresholds

Results = Mapping[str, DrugResult]
#: The models that the paper's figures are drawn for.
SHOWN = (MEAN, NETWORK, DEFAULT)
#: A biomarker is named only from this posterior probability.
CONFIDENT = 0.95
_NEGLIGIBLE = 5e-4

AGAINST = {
    "better": "better than",
    "worse": "worse than",
    "inconclusive": "inconclusive against",
}


def lines_phrase(run: Run, qualifier: str = "") -> str:
    """Write ``49 held-out BRCA lines``, or ``900 lines`` where no tissue is singled out."""
    tissue = "" if stages.tissue(run).casefold() == "all" else escape(stages.tissue(run))
    return " ".join(filter(None, [f"{len(stages.focus(run)):,}", qualifier, tissue, "lines"]))


def gain(run: Run, result: DrugResult, baseline: DrugResult) -> dict[str, Difference]:
    """Return the fall in error and the rise in median r from a baseline, with intervals over the lines."""
    p = run.parameters
    found = gains(result.observed, result.predicted, baseline.predicted, p.bootstraps, p.seed)
    # A network that is flattened to the mean differs from it only by where its optimiser stopped.
    return {k: Difference(0, 0, 0, 1) if max(-d.low, d.high) < _NEGLIGIBLE else d for k, d in found.items()}


def answer(run: Run) -> tuple[str, str]:
    """Return the chapter's headline and its detail."""
    results = stages.screen_results(run)
    scores, base = (overall(results[name].observed, results[name].predicted) for name in (DEFAULT, MEAN))
    fall = gain(run, results[DEFAULT], results[MEAN])["mse"]
    drugs = count(int(results[DEFAULT].scores["r"].count()), "drug")
    headline = (
        f"In {lines_phrase(run, 'held-out')} of {escape(stages.screen(run).origin.name)}, predicted and "
        f"measured responses have a median correlation of {correlation(scores['median_r'])} over {drugs}, "
        f"and in error the default model is {AGAINST[fall.verdict]} each drug's mean."
    )
    detail = (
        f"Its mean squared error in ln IC50 is {scores['mse']:.2f} and that of the mean is "
        f"{base['mse']:.2f}, a gain of {interval(*fall[:3], digits=2)}."
    )
    return headline, detail


def correlation(value: float) -> str:
    """Write a correlation."""
    return f"{value:.2f}".replace("-", "−")


def layers_table(screen: DrugScreen) -> pd.DataFrame:
    """Return each layer's number of features, and of lines that have it."""
    rows = [(name, table.shape[1], screen.profiled([name]).sum()) for name, table in screen.layers.items()]
    return pd.DataFrame(rows, columns=["layer", "features", "lines"])


def describe_screen(run: Run) -> Prose:
    """Say what the screen holds, what was left out, what is in focus, and on which terms."""
    screen = stages.screen(run)
    reasons = screen.origin.dropped.query("what == 'line'")["reason"].value_counts()
    left_out = "; ".join(f"{count(number, 'line')} ({escape(reason)})" for reason, number in reasons.items())
    return sentences(
        f"The data are from {escape(screen.origin.name)}: {count(len(screen), 'line')} and "
        f"{count(len(screen.drugs), 'drug')}, with {screen.response.notna().mean(axis=None):.0%} of the "
        "pairs measured.",
        left_out and f"Left out: {left_out}.",
        *(
            f"Layer {escape(name)}: {scale[0].lower()}{scale[1:]}"
            for name, scale in screen.origin.scales.items()
        ),
        f"The chapter scores {lines_phrase(run)}, and its panel is the "
        f"{count(len(stages.focus(run).drugs), 'drug')} measured in most of them.",
        screen.origin.description and f"\n\n*{escape(screen.origin.description)}*",
    )


def pairs(result: DrugResult) -> pd.DataFrame:
    """Return one row per measured line and drug: ``line``, ``drug``, ``observed`` and ``predicted``."""
    tables = {"observed": result.observed, "predicted": result.predicted}
    return (
        pd.DataFrame({k: table.stack(future_stack=True) for k, table in tables.items()})
        .dropna()
        .reset_index()
    )


def read_pooled(mean: DrugResult) -> Prose:
    """Read the figure of the drugs' means."""
    scores = overall(mean.observed, mean.predicted)
    return Prose(
        "With no knowledge of any line, the drugs' means reach a pooled r of "
        f"{correlation(scores['pooled_r'])} and a mean squared error of {scores['mse']:.2f}. Their median r "
        f"within a drug is {correlation(scores['median_r'])}."
    )


def threshold_table(response: pd.DataFrame) -> pd.DataFrame:
    """Return each ``drug``'s thresholds, its ``shape``, and the share of lines on which they ``agree``."""
    kmeans, waterfall = thresholds(response, "kmeans"), thresholds(response, "waterfall")
    same = (response.le(kmeans) == response.le(waterfall)).astype(float).where(response.notna())
    shape = np.where(response.apply(linearity) > LINEAR, "linear", "not linear")
    table = pd.DataFrame({"kmeans": kmeans, "waterfall": waterfall, "shape": shape, "agree": same.mean()})
    return table.dropna().reset_index()


def waterfalls(response: pd.DataFrame) -> pd.DataFrame:
    """Return the sorted responses, and the thresholds, of the straightest and the most bent waterfall."""
    straightness = response.apply(linearity)
    chosen = response[list(dict.fromkeys([straightness.idxmax(), straightness.idxmin()]))]
    values = chosen.melt(value_name="ln_ic50").dropna().sort_values("ln_ic50")
    return threshold_table(chosen).merge(values, on="drug")


def read_thresholds(table: pd.DataFrame) -> Prose:
    """Read the agreement between the two kinds of threshold."""
    bent = (table["shape"] != "linear").sum()
    pooled = ""
    if (table[["kmeans", "waterfall"]].nunique() > 2).all():
        r = correlation(table["kmeans"].corr(table["waterfall"]))
        pooled = f"Across drugs the thresholds correlate at {r}, though that is a pooled correlation again."
    return sentences(
        f"The waterfall is not linear for {bent} of {count(len(table), 'drug')}.",
        pooled,
        f"The two put a line in the same class in {table['agree'].mean():.0%} of cases on average, and in "
        f"{table['agree'].min():.0%} for {escape(table.loc[table['agree'].idxmin(), 'drug'])}, where they "
        "differ most.",
    )


def read_search(model: DrugNetwork, screen: DrugScreen, held_out: DrugResult) -> Prose:
    """Read the search for the penalty, and set the network's training error beside its held-out error."""
    fit = model.regressor_
    trained = overall(screen.response, model.predict(screen))["mse"]
    unseen = overall(held_out.observed, held_out.predicted)["mse"]
    flat = trained > 0.99 * ((screen.response - screen.response.mean()) ** 2).mean(axis=None)
    return sentences(
        f"The search chose a penalty of {fit.penalty_:.2f}, for a network with {fit.network_.n_weights:,} "
        f"weights and {count(len(screen), 'line')} to learn from.",
        "At that penalty it predicts little more than each drug's mean." if flat else "",
        f"Its mean squared error is {trained:.2f} on the lines that it was trained on, and {unseen:.2f} on "
        "lines held out from the whole procedure.",
    )


def call_table(run: Run, results: Results, by: str) -> pd.DataFrame:
    """Judge the `SHOWN` models' calls of "sensitive", for each ``drug`` or each ``line``."""
    cuts = results[MEAN].thresholds(run.parameters.drug_threshold)
    return _stacked(
        {name: calls(results[name].observed, results[name].predicted, cuts, by) for name in SHOWN}
    )


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def read_calls(per_drug: pd.DataFrame) -> Prose:
    """Read the accuracy, sensitivity and specificity per drug."""
    means = per_drug.groupby("model")[CLASS_MEASURES].mean()
    each = "; ".join(f"{name}, " + ", ".join(f"{x:.2f}" for x in means.loc[name]) for name in SHOWN)
    return Prose(f"Averaged over drugs, accuracy, sensitivity and specificity are: {each}.")


def read_counts(per_drug: pd.DataFrame, per_line: pd.DataFrame) -> Prose:
    """Read how many lines a drug works on, and how many drugs work on a line."""
    drugs, lines = (table[table["model"] == DEFAULT] for table in (per_drug, per_line))
    return Prose(
        f"The median drug has {drugs['sensitive'].median():g} sensitive lines, and the default calls "
        f"{drugs['called'].median():g}. A line is sensitive to between {lines['sensitive'].min()} and "
        f"{lines['sensitive'].max()} of the panel's drugs, and the default calls between "
        f"{lines['called'].min()} and {lines['called'].max()}."
    )


def drug_table(results: Results, models: tuple[str, ...] | None = None) -> pd.DataFrame:
    """Return ``model``, ``drug``, ``lines``, ``mse`` and ``r``."""
    return _stacked({name: results[name].scores for name in models or results})


def read_drugs(table: pd.DataFrame) -> Prose:
    """Say for how many drugs each model's error is below that of the mean."""
    errors = table.pivot(index="drug", columns="model", values="mse").dropna()
    medians = table.groupby("model", sort=False)["r"].median().drop(MEAN)
    return sentences(
        *(
            f"For the {name}, the error is below that of the mean in {(errors[name] < errors[MEAN]).sum()} "
            f"of {count(len(errors), 'drug')}, and the median r is {correlation(r)}."
            for name, r in medians.items()
        )
    )


def examples(results: Results) -> pd.DataFrame:
    """Return the network's and the default's `pairs` for the default's best, median and worst drug."""
    ranked = results[DEFAULT].scores.dropna().sort_values("r", ascending=False)["drug"]
    drugs = pd.Index(ranked.iloc[[0, len(ranked) // 2, -1]].unique(), name="drug")
    shown = {name: results[name].of(drugs) for name in (NETWORK, DEFAULT)}
    return _stacked({name: each.scores[["drug", "r"]].merge(pairs(each)) for name, each in shown.items()})


def read_examples(table: pd.DataFrame) -> Prose:
    """Read the best and the worst drug."""
    own = table[table["model"] == DEFAULT]
    best, worst = own.iloc[0], own.iloc[-1]
    return Prose(
        f"The default's r runs from {correlation(best['r'])} for {escape(best['drug'])} to "
        f"{correlation(worst['r'])} for {escape(worst['drug'])}. Both were picked after scoring, so both "
        "are likely to be less extreme in new lines."
    )


def comparison(run: Run, results: Results) -> pd.DataFrame:
    """Return each model's scores, and its gain in error over the mean: ``mean``, ``low``, ``high``.

    ``p_holm`` is adjusted for the number of models, and a ``verdict`` must survive that.
    """
    scores = {name: overall(result.observed, result.predicted) for name, result in results.items()}
    falls = {
        name: gain(run, result, results[MEAN])["mse"] for name, result in results.items() if name != MEAN
    }
    tests = holm_verdicts(falls.values()).set_axis(list(falls))
    return pd.DataFrame(scores).T.join(tests.drop(columns="p")).rename_axis("model").reset_index()


def read_comparison(table: pd.DataFrame) -> Prose:
    """Sort the models by their verdict against the mean."""
    lowest, tested = table.loc[table["mse"].idxmin()], table.dropna(subset="verdict")
    groups = {verdict: tested.loc[tested["verdict"] == verdict, "model"] for verdict in AGAINST}
    return sentences(
        f"The lowest error, {lowest['mse']:.2f}, is that of the {escape(lowest['model'])}.",
        *(
            f"{AGAINST[verdict].capitalize()} the mean: {'; '.join(map(escape, names))}."
            for verdict, names in groups.items()
            if len(names)
        ),
        f"These verdicts follow Holm's adjustment for {count(len(tested), 'comparison')}; the intervals do not.",
    )


def read_against_ridge(run: Run, results: Results) -> Prose:
    """Compare the default with kernel ridge on all drugs, by two measures with Holm's adjustment."""
    change = gain(run, results[DEFAULT], results[RIDGE])
    measures = {"error": change["mse"], "median r": change["median_r"]}
    return sentences(
        *(
            f"In {measure} the default is {AGAINST[verdict]} kernel ridge, with a gain of {interval(*each[:3])}."
            for (measure, each), verdict in zip(
                measures.items(), holm_verdicts(measures.values())["verdict"], strict=True
            )
        )
    )


def read_biomarkers(weights: pd.Series, biomarkers: pd.DataFrame) -> Prose:
    """Say which layers the kernel rests on, and which features are the most frequent biomarkers."""
    shares = ", ".join(f"{escape(name)} {weight:.0%}" for name, weight in weights.items())
    sure = biomarkers[biomarkers["probability"] >= CONFIDENT]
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

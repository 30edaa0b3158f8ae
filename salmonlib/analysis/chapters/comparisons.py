"""The findings of `comparisons`: a model on fewer inputs, and rival models on the same inputs."""

from collections.abc import Mapping

import pandas as pd

from salmonlib.analysis import availability
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.verdicts import baseline_name, batch_warning, checked_verdict, table_finding, verdict
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.inputs import ALL_INPUTS, InputSet
from salmonlib.evaluation.result import CrossValidation
from salmonlib.evaluation.within import having
from salmonlib.models.rivals import RIVALS

MEASURES = {"concordance": "Harrell's C", "uno": "Uno's C", "auc": "AUC", "brier": "Brier score"}
_CITED = {
    "elastic-net": "[Simon et al., 2011](cite:simon2011)",
    "cox-nnet": "[Ching et al., 2018](cite:ching2018)",
    "deepsurv": "[Katzman et al., 2018](cite:katzman2018)",
    "forest": "[Ishwaran et al., 2008](cite:ishwaran2008)",
}
Results = Mapping[str, CrossValidation]


def headline(result: CrossValidation, baseline: CrossValidation) -> str:
    """Give the comparison that was fixed in advance."""
    return (
        f"With all inputs, {escape(result.name)} differs from {baseline_name(baseline)} by "
        f"{interval(*compare(result, baseline)[:3])} in concordance, so {checked_verdict(result, baseline, 'it')}."
    )


def layer_finding(trained: Results) -> Prose:
    """Say which layer ranks best alone, and whether joining the layers gains over it, all on the same patients."""
    full = trained[ALL_INPUTS]
    own = {name: full.cohort.layers[name] for name in full.model.recipe(full.cohort).layers}
    if len(own) < 2:
        number = "one layer" if own else "no layer"
        return Prose(f"{escape(full.name)} takes {number} here, so there are no layers to join.")
    cohort = full.cohort if len(own) == len(full.cohort.layers) else full.cohort.replace(layers=own)
    layers = availability.comparable(cohort)
    if len(layers) < 2:
        return availability.comparable_finding(cohort)
    patients = having(cohort, layers)
    alone = {name: trained[name].among(patients) for name in layers}
    means = {name: result.scores["concordance"].mean() for name, result in alone.items()}
    best = max(means, key=means.__getitem__)
    difference = compare(trained.get("all layers", full).among(patients), alone[best])
    return sentences(
        f"Alone, {escape(best)} has the highest concordance of the layers, {means[best]:.3f}.",
        availability.comparable_finding(cohort),
        f"All layers together differ from it by {interval(*difference[:3])}, so "
        f"{verdict(difference, 'joining them', 'that layer alone')}.",
    )


def patient_finding(sets: Mapping[str, InputSet], result: CrossValidation) -> Prose:
    """Say on whom the sets of inputs are scored, and whether having a layer predicts the outcome."""
    cohort, finding = result.cohort, "Every set of inputs is scored on all the patients."
    if any(len(each.patients) < len(cohort) for each in sets.values()):
        finding = (
            "Some patients lack some inputs, so each set is scored on the patients who have it, beside the clinical "
            "model on those same patients. Only “all inputs” is scored on everybody."
        )
    if unscored := [name for name, each in sets.items() if not each.enough_events]:
        finding += (
            f" There are too few {escape(cohort.endpoint.events)} among them to score {listing(unscored)}."
        )
    assert result.horizon is not None
    return sentences(finding, availability.outcome_finding(cohort, result.horizon))


def rival_finding(head_to_head: pd.DataFrame, result: CrossValidation) -> Prose:
    """Name the strongest rival, and those that clearly differ from the model."""
    name, verdicts = escape(result.name), table_finding(head_to_head, "rival", escape(result.name))
    if head_to_head.empty:
        return verdicts
    best = head_to_head.loc[head_to_head["score"].idxmax()]
    return Prose(
        f"The strongest rival is {escape(best['model'])}, at {best['score']:.3f} against {name}'s "
        f"{result.scores['concordance'].mean():.3f}. {verdicts}"
    )


def measure_finding(means: pd.DataFrame, result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Name the model in front by each measure, and give the model's gain in the Brier score."""
    scored = means[list(MEASURES)].assign(brier=-means["brier"]).dropna(axis=1, how="all")
    leaders = scored.idxmax().rename(MEASURES)
    led = [f"{escape(name)} by {listing(part.index)}" for name, part in leaders.groupby(leaders, sort=False)]
    brier, against = compare(result, baseline, "brier"), baseline_name(baseline)
    return sentences(
        f"The best means, up to {result.horizon:g} months where a horizon applies, are those of {'; '.join(led)}.",
        f"Against {against}, {escape(result.name)}'s gain in the Brier score is "
        f"{interval(brier.mean, brier.low, brier.high, digits=4)}: {verdict(brier, 'it', against)}.",
        batch_warning(result, baseline),
    )


def calibration_finding(results: Results, observed: float, horizon: float) -> Prose:
    """Set each model's mean predicted risk beside the observed one, and count the groups that agree."""
    lines = [f"The observed risk within {horizon:g} months is {observed:.1%}.", ""]
    for name, result in results.items():
        groups = result.calibration()
        inside = groups["predicted"].between(groups["low"], groups["high"]).sum()
        lines.append(
            f"- {escape(name)} predicts a mean risk of {result.held_out['probability'].mean():.1%}, and lies "
            f"inside the observed interval in {inside} of {count(len(groups), 'group')}."
        )
    return Prose("\n".join(lines))


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Name the columns of `compare`'s table for a download."""
    names = {"score": "concordance", "mean": "difference", "p_holm": "adjusted p"}
    return table.drop(columns="p").rename(columns=names)


def input_table(gains: pd.DataFrame, sets: Mapping[str, InputSet]) -> pd.DataFrame:
    """Make the gains of the sets of inputs `readable`, and count their ``patients`` if those differ."""
    table = readable(gains).rename(columns={"model": "inputs"})
    patients = [len(sets[name].patients) for name in table["inputs"]]
    if len(set(patients)) > 1:
        table.insert(1, "patients", patients)
    return table


def by_measure(results: Results, baseline: CrossValidation, primary: str) -> pd.DataFrame:
    """Compare every model with the baseline by every measure. The rivals are adjusted within a measure."""
    tables = {name: compare(results, baseline, key, primary=[primary]) for key, name in MEASURES.items()}
    return pd.concat(tables, names=["measure"]).reset_index("measure")


def further_results(by_inputs: Results, by_rival: Results) -> dict[tuple[str, str], CrossValidation]:
    """Name the results that this chapter adds to ``scores.csv``. A rival of the book goes by its key there."""
    keys = {rival().name: key for key, rival in RIVALS.items()}
    results = {("salmon", name): result for name, result in by_inputs.items() if name != ALL_INPUTS}
    return results | {(keys.get(name, name), "all"): result for name, result in by_rival.items()}


def methods(by_inputs: Results, by_rival: Results) -> dict[str, str]:
    """Describe the secondary comparisons."""
    cited = {RIVALS[key].label: f" ({citation})" for key, citation in _CITED.items()}
    rivals = "; ".join(escape(name) + cited.get(name, "") for name in by_rival)
    return {
        "Other inputs and rivals": sentences(
            f"The model was also cross-validated with {count(len(by_inputs) - 1, 'smaller set')} of inputs, each "
            "scored on the patients who had them.",
            f"The rivals, tuned inside the same training folds, were: {rivals}." if rivals else "",
            "Uno's concordance ([Uno et al., 2011](cite:uno2011)), the time-dependent AUC and the integrated Brier "
            "score ([Graf et al., 1999](cite:graf1999)) were secondary measures. Each family of secondary comparisons "
            "follows Holm's adjustment ([Holm, 1979](cite:holm1979)).",
        )
    }

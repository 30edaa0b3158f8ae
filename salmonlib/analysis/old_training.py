"""How SALMON was trained, and how it does on patients that it has not seen."""

import pandas as pd

from salmonlib.analysis import batches, stages
from salmonlib.analysis.prose import Prose, count, escape, interval, p_value, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import CLINICAL, SALMON, cause_specific_note
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.stats.curves import kaplan_meier, logrank_test, survival_at
from salmonlib.stats.difference import Difference
from salmonlib.stats.measures import calibration

LOW, HIGH = "Low risk", "High risk"


def baseline_name(run: Run) -> str:
    """Name what SALMON is compared with: without covariates, the clinical model is a guess."""
    return "the clinical model" if run.cohort.clinical.shape[1] else "chance"


def verdict(difference: Difference, model: str, baseline: str) -> str:
    """Put a difference's verdict into a clause."""
    if difference.verdict == "inconclusive":
        return "the comparison is inconclusive"
    return f"{model} is {difference.verdict} than {baseline}"


def clinic_verdict(run: Run, result: CrossValidation, model: str) -> str:
    """Put a result's verdict against the clinical model into a clause. A gain is checked within batches."""
    clinical = stages.clinical_folds(run)
    difference = compare(result, clinical)
    return verdict(difference, model, baseline_name(run)) + batches.proviso(
        run, (result, clinical), difference
    )


def answer(run: Run) -> tuple[str, str]:
    """Give the primary comparison: the full model against the clinical one."""
    salmon, clinical = stages.salmon_folds(run), stages.clinical_folds(run)
    difference, baseline = compare(salmon, clinical), baseline_name(run)
    headline = (
        f"On patients that it had not seen, SALMON ranks {escape(run.cohort.endpoint.name)} with a concordance of "
        f"{salmon.scores['concordance'].mean():.3f}, against {clinical.scores['concordance'].mean():.3f} for "
        f"{baseline}; the difference is {interval(*difference[:3])}, so {clinic_verdict(run, salmon, 'SALMON')}."
    )
    return headline, group_finding(run)


def architecture(run: Run) -> pd.DataFrame:
    """Describe each source of the network that is fitted on all patients, for the diagram."""
    model, rows = stages.final_model(run), []
    for name, units in model.units(model.design_).items():
        features = model.design_.layers[name]
        modules, components = len(features.modules_), len(features.spread_)
        text = count(modules, "eigengene") + f"\n{count(components, 'component')}" * bool(components)
        rows += [(name, text, modules + components, units)] * bool(modules + components)
    kinds = model.design_.inputs()["kind"].value_counts()
    for kind, source in (("burden", "burdens"), ("covariate", "clinic")):
        rows += [(source, count(kinds[kind], "input"), kinds[kind], 0)] if kind in kinds else []
    return pd.DataFrame(rows, columns=["source", "text", "inputs", "units"])


def architecture_finding(run: Run) -> Prose:
    """Compare the numbers of features, inputs and events."""
    features = sum(table.shape[1] for table in run.cohort.layers.values())
    inputs, endpoint = len(stages.final_model(run).design_.centre), run.cohort.endpoint
    return Prose(
        f"Here {count(features, 'feature')} and {count(run.cohort.clinical.shape[1], 'covariate')} become "
        f"{count(inputs, 'input')}, whose weights have to be learnt from "
        f"{count(run.cohort.event.sum(), escape(endpoint.event), escape(endpoint.events))}."
    )


def candidate_weights(result: CrossValidation) -> pd.DataFrame:
    """Average the candidates' weights over the folds: the layers used, by how they are read."""
    candidates = pd.concat([model.candidates_ for model in result.models])
    table = candidates.pivot_table("weight", "layers", "view", aggfunc="sum", sort=False) / len(result.models)
    return table.rename_axis(index="Layers added", columns="How the layers are read")


def weight_finding(weights: pd.DataFrame) -> Prose:
    """Say where the inner folds put most of the weight."""
    by_layers = weights.sum(axis=1)
    omics = by_layers.drop("none")
    return sentences(
        f"The candidate without omics gets {by_layers['none']:.0%} of the weight.",
        f"Among the others, those that add {escape(omics.idxmax())} get most: {omics.max():.0%}."
        if len(omics)
        else "",
    )


def scores(run: Run) -> pd.DataFrame:
    """Return every fold's scores of SALMON and of the clinical model."""
    return labelled(
        {("salmon", "all"): stages.salmon_folds(run), ("clinical", "clinical"): stages.clinical_folds(run)}
    )


def labelled(results: dict[tuple[str, str], CrossValidation]) -> pd.DataFrame:
    """Stack the scores of several results under their ``model`` and ``inputs``."""
    stacked = pd.concat({key: result.scores for key, result in results.items()}, names=["model", "inputs"])
    return stacked.reset_index(["model", "inputs"]).reset_index(drop=True)


def named(table: pd.DataFrame) -> pd.DataFrame:
    """Give the two models of `scores` their names in figures."""
    return table.assign(model=table["model"].replace({"salmon": SALMON, "clinical": CLINICAL}))


def score_finding(run: Run) -> Prose:
    """Compare the spread between folds with the difference between the models."""
    salmon, clinical = stages.salmon_folds(run), stages.clinical_folds(run)
    ours, difference = salmon.scores["concordance"].dropna(), compare(salmon, clinical)
    ahead, baseline = (
        (salmon.scores["concordance"] > clinical.scores["concordance"]).sum(),
        baseline_name(run),
    )
    return Prose(
        f"SALMON's concordance runs from {ours.min():.2f} to {ours.max():.2f} between folds, and it is ahead of "
        f"{baseline} in {ahead} of the {len(ours)}. The mean difference is {interval(*difference[:3])}, with "
        f"{p_value(difference.p)}: {clinic_verdict(run, salmon, 'SALMON')}."
    )


def predictions(run: Run) -> pd.DataFrame:
    """Return each patient's out-of-fold risks, with the clinical model's beside them."""
    clinical = stages.clinical_folds(run).predictions
    return stages.salmon_folds(run).predictions.assign(
        clinical_risk=clinical["risk"], clinical_probability=clinical["probability"]
    )


def first_repeat(result: CrossValidation) -> pd.DataFrame:
    """Return one out-of-fold prediction per patient, with their ``time`` and ``event``."""
    return result.predictions.query("repeat == 0").set_index("patient")


def risk_groups(run: Run) -> pd.DataFrame:
    """Return the Kaplan-Meier curves of the patients below and above their training fold's median risk."""
    patients = first_repeat(stages.salmon_folds(run))
    groups = pd.Categorical.from_codes(patients["high_risk"].astype(int), [LOW, HIGH])
    return kaplan_meier(patients["time"], patients["event"], groups)


def group_finding(run: Run) -> Prose:
    """Compare the two risk groups at the horizon, for SALMON and for the clinical model."""

    def split(result: CrossValidation) -> tuple[list[float], float]:
        patients = first_repeat(result)
        risks = [
            1 - float(survival_at(p["time"], p["event"], run.horizon))
            for _, p in patients.groupby("high_risk")
        ]
        return risks, logrank_test(patients["time"], patients["event"], patients["high_risk"])[1]

    (ours, p), (theirs, _) = split(stages.salmon_folds(run)), split(stages.clinical_folds(run))
    if len(ours) < 2:
        return Prose("SALMON puts every patient in one risk group.")
    return sentences(
        f"The risk of {escape(run.cohort.endpoint.event)} within {run.horizon:g} months is {ours[1]:.0%} in "
        f"SALMON's high-risk group and {ours[0]:.0%} in its low-risk group (log-rank {p_value(p)}).",
        f"The clinical model's two groups have {theirs[1]:.0%} and {theirs[0]:.0%}."
        if len(theirs) == 2
        else "",
        cause_specific_note(run.cohort.endpoint),
    )


def calibration_table(run: Run, results: dict[str, CrossValidation] | None = None) -> pd.DataFrame:
    """Set predicted against observed risk at the horizon, by ``model``: by default SALMON and the clinic."""
    results = results or {SALMON: stages.salmon_folds(run), CLINICAL: stages.clinical_folds(run)}
    groups, parts = min(5, max(2, int(run.cohort.event.sum()) // 15)), []
    for name, result in results.items():
        patients = first_repeat(result)
        parts.append(
            calibration(
                patients["time"], patients["event"], patients["probability"], run.horizon, groups
            ).assign(model=name)
        )
    return pd.concat(parts, ignore_index=True)


def calibration_finding(run: Run, table: pd.DataFrame) -> Prose:
    """Compare SALMON's mean predicted risk with the observed one, and count the groups that agree."""
    groups = table[table["model"] == SALMON]
    predicted = first_repeat(stages.salmon_folds(run))["probability"].mean()
    observed = 1 - float(survival_at(*run.cohort.outcome(), run.horizon))
    return Prose(
        f"SALMON predicts a mean risk of {predicted:.1%} within {run.horizon:g} months, and {observed:.1%} is "
        f"observed. Its prediction lies inside the observed interval in "
        f"{groups['predicted'].between(groups['low'], groups['high']).sum()} of {count(len(groups), 'group')}."
    )

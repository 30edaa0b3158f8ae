"""The findings of `training`: how a model does on patients that it has not seen."""

from pathlib import Path

import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, p_value, sentences, signed
from salmonlib.analysis.verdicts import baseline_name, checked_verdict, verdict
from salmonlib.analysis.wording import cause_specific_note, events
from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.added_value import AddedValue
from salmonlib.evaluation.batches import HOLDS, TOO_FEW, within_batches
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.models.base import SurvivalModel
from salmonlib.models.salmon.model import Salmon
from salmonlib.stats.curves import logrank_test, survival_at


def headline(result: CrossValidation, baseline: CrossValidation) -> str:
    """Give the primary comparison: the full model against the clinical one."""
    ours, theirs = result.scores["concordance"].mean(), baseline.scores["concordance"].mean()
    return (
        f"On patients that it had not seen, {escape(result.name)} ranks {escape(result.cohort.endpoint.name)} "
        f"with a concordance of {ours:.3f}, against {theirs:.3f} for {baseline_name(baseline)}; the difference "
        f"is {interval(*compare(result, baseline)[:3])}, so {checked_verdict(result, baseline)}."
    )


def signal_finding(found: AddedValue, cohort: Cohort) -> Prose:
    """Say whether the omics know anything new, and in which layers."""
    beyond = (
        f"that {listing(cohort.clinical)} cannot tell"
        if cohort.clinical.shape[1]
        else "(there are no covariates)"
    )
    outcome, p = escape(cohort.endpoint.name), p_value(found.p)
    finding = f"Yes: the omics know something of {outcome} {beyond} ({p})."
    if found.p >= 0.05:
        finding = f"None is clear: the omics are not shown to know anything of {outcome} {beyond} ({p})."
    tested = found.layers.dropna()
    if len(tested) > 1:
        clear = listing(tested.index[tested["p_holm"] < 0.05])
        finding += (
            f" Taken one by one, and allowing for their number, the layers with a clear signal are: {clear}."
        )
    return Prose(finding)


def prior_finding(result: CrossValidation, alone: CrossValidation | None) -> Prose:
    """Describe the pan-cancer prior, and what it changes."""
    if result.prior is None:
        return Prose(f"The model of this run, {escape(result.name)}, takes no prior.")
    if alone is None:
        return Prose(escape(repr(result.prior)))
    gain, (ours, theirs) = (
        compare(result, alone),
        (each.scores["concordance"].mean() for each in (result, alone)),
    )
    return Prose(
        f"{escape(repr(result.prior))} The concordance is {ours:.3f} with it and {theirs:.3f} without. The difference "
        f"is {interval(*gain[:3])}, so {verdict(gain, 'the model with the prior', 'the one without')}."
    )


def size_finding(model: SurvivalModel, cohort: Cohort) -> Prose:
    """Compare the numbers of features, inputs and events."""
    features = sum(table.shape[1] for table in cohort.layers.values())
    return Prose(
        f"Here {count(features, 'feature')} and {count(cohort.clinical.shape[1], 'covariate')} become "
        f"{count(len(model.design_.inputs()), 'input')}, whose weights have to be learnt from {events(cohort)}."
    )


def torch_finding(gap: float) -> Prose:
    """Say whether the network in plain torch ended where the library's did."""
    if gap < 0.001:
        return Prose(
            "The two agree. What the library adds is speed: it trains many such networks at once, for every "
            "fold and every candidate."
        )
    return Prose("The two do not agree, so the lines above are not the network that the library trained.")


def weight_finding(result: CrossValidation) -> Prose:
    """Say where the evidence puts most of the weight."""
    if getattr(result.model, "published", True):
        return Prose(f"The model of this run, {escape(result.name)}, averages no candidates.")
    candidates = pd.concat([model.candidates_ for model in result.models])
    by_layers = candidates.groupby("layers")["weight"].sum() / len(result.models)
    finding, omics = (
        f"The candidate without omics gets {by_layers['none']:.0%} of the weight.",
        by_layers.drop("none"),
    )
    if len(omics):
        finding += f" Among the others, those that add {escape(omics.idxmax())} get most: {omics.max():.0%}."
    return Prose(finding)


def score_finding(result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Compare the spread between folds with the difference between the models."""
    ours, difference = result.scores["concordance"].dropna(), compare(result, baseline)
    ahead = (result.scores["concordance"] > baseline.scores["concordance"]).sum()
    return Prose(
        f"{escape(result.name)}'s concordance runs from {ours.min():.2f} to {ours.max():.2f} between folds, and it "
        f"is ahead of {baseline_name(baseline)} in {ahead} of the {len(ours)}. The mean difference is "
        f"{interval(*difference[:3])}, with {p_value(difference.p)}: {checked_verdict(result, baseline)}."
    )


def group_finding(result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Compare the two risk groups at the horizon, for the model and for its baseline."""
    ours, theirs, name = _group_risks(result), _group_risks(baseline), escape(result.name)
    if len(ours) < 2:
        return Prose(f"{name} puts every patient in one risk group.")
    patients, endpoint = result.held_out, result.cohort.endpoint
    _, p = logrank_test(patients["time"], patients["event"], patients["high_risk"])
    finding = (
        f"The risk of {escape(endpoint.event)} within {result.horizon:g} months is {ours[1]:.0%} in "
        f"{name}'s high-risk group and {ours[0]:.0%} in its low-risk group (log-rank {p_value(p)})."
    )
    if len(theirs) == 2:
        finding += f" The two groups of {baseline_name(baseline)} have {theirs[1]:.0%} and {theirs[0]:.0%}."
    return sentences(finding, cause_specific_note(endpoint))


def _group_risks(result: CrossValidation) -> list[float]:
    assert result.horizon is not None
    groups = result.held_out.groupby("high_risk")
    return [1 - float(survival_at(group["time"], group["event"], result.horizon)) for _, group in groups]


def calibration_finding(result: CrossValidation) -> Prose:
    """Compare the mean predicted risk with the observed one, and count the groups that agree."""
    groups, patients = result.calibration(), result.held_out
    assert result.horizon is not None
    observed = 1 - float(survival_at(patients["time"], patients["event"], result.horizon))
    inside = groups["predicted"].between(groups["low"], groups["high"]).sum()
    return Prose(
        f"{escape(result.name)} predicts a mean risk of {patients['probability'].mean():.1%} within "
        f"{result.horizon:g} months, and {observed:.1%} is observed. Its prediction lies inside the observed "
        f"interval in {inside} of {count(len(groups), 'group')}."
    )


def batch_record(result: CrossValidation, baseline: CrossValidation) -> pd.DataFrame | None:
    """Return the primary comparison within batches as one row, if the cohort has batches."""
    checked = within_batches(result, baseline)
    return pd.DataFrame([checked.gain]).assign(gain=checked.state) if checked else None


def save_model(model: SurvivalModel, folder: Path) -> None:
    """Save the model, or say why not: a forest, or a class of the user's, must not stop the build."""
    try:
        model.save(folder)
    except InputError as error:
        print(f"This build has no saved model. {error}")


def plain_answer(result: CrossValidation, baseline: CrossValidation, signal: AddedValue) -> str:
    """Give the primary result in words that need no statistics."""
    cohort, gain = result.cohort, compare(result, baseline)
    beyond = f" beyond {listing(cohort.clinical)}" if cohort.clinical.shape[1] else ""
    aim = f"the prediction of {escape(cohort.endpoint.name)}{beyond}"
    checked, doubt = within_batches(result, baseline), ""
    if checked and checked.state not in (HOLDS, TOO_FEW):
        doubt = ", but that is not confirmed among patients of the same batch"
    opening = {
        "better": f"The molecular measurements improve {aim}{doubt}.",
        "worse": f"The molecular measurements do not improve {aim}: the model with them does worse.",
        "inconclusive": f"This study cannot show that the molecular measurements improve {aim}.",
    }[gain.verdict]
    ours, theirs = (100 * each.scores["concordance"].mean() for each in (result, baseline))
    return sentences(
        f"**{opening}**",
        f"Given two patients, the model with them picks the one with the earlier {escape(cohort.endpoint.event)} "
        f"{ours:.1f} times in 100, against {theirs:.1f} for {baseline_name(baseline)}.",
        "The measurements do hold information, but too little to show a gain in a study of this size."
        if signal.p < 0.05 and gain.verdict == "inconclusive"
        else "",
    )


def models_note(result: CrossValidation, baseline: CrossValidation) -> str:
    """Say what each of the two models is given."""
    cohort = result.cohort
    ours, theirs = (each.model.recipe(cohort) for each in (result, baseline))
    inputs = [*ours.clinical, *ours.burdens]
    inputs += [f"{name} ({count(cohort.layers[name].shape[1], 'feature')})" for name in ours.layers]
    kind = ", a neural network for survival," if isinstance(result.model, Salmon) else ""
    return sentences(
        f"{escape(result.name)}{kind} is given {listing(inputs)}.",
        "It also starts from what other cancers have shown of each gene." if result.prior else "",
        f"The *clinical model* is given only {listing([*theirs.clinical, *theirs.layers])}."
        if theirs.clinical
        else "The study has no clinical covariates, so it is compared with chance.",
        "Each is judged on patients that it has not seen.",
    )


def caveats(result: CrossValidation, baseline: CrossValidation) -> list[str]:
    """Say what limits the primary result."""
    cohort, gain = result.cohort, compare(result, baseline)
    found = [
        f"The study has {events(cohort)}, so the true gain could be anywhere from {signed(100 * gain.low, 1)} to "
        f"{signed(100 * gain.high, 1)} in 100."
    ]
    if not cohort.clinical.shape[1]:
        found.append("Without covariates, it cannot tell whether the omics add to what a clinician knows.")
    checked = within_batches(result, baseline)
    if checked and gain.mean > 0 and checked.state not in (HOLDS, TOO_FEW):
        found.append(
            f"Among patients of the same batch, such as one hospital, the gain is {signed(100 * checked.gain.mean, 1)} "
            "in 100 and is not confirmed. The model may partly be recognising where a sample came from."
        )
    return [*found, cause_specific_note(cohort.endpoint)]


def signal_methods(signal: AddedValue) -> dict[str, str]:
    """Describe the test for a signal."""
    return {
        "Test for a signal": "Whether the omics held information beyond the covariates was tested with a global score "
        "test ([Goeman et al., 2005](cite:goeman2005)) on the clinical model's martingale residuals, with the features "
        "cleared of the covariates, against random flips of the residuals' signs. It is one-sided."
        + (
            " Single layers follow Holm's adjustment ([Holm, 1979](cite:holm1979))."
            if len(signal.layers) > 1
            else ""
        )
    }

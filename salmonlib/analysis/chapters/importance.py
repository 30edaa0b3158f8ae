"""The findings of `importance`: which modules, covariates and layers the prediction rests on."""

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.verdicts import baseline_name, checked_verdict, detectable_aside, verdict
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.stats.difference import detectable


def headline(sources: pd.DataFrame, cohort: Cohort) -> str:
    """Name the layer or covariate that matters most, and say whether its loss is clear."""
    if not (sources["mean"] > 0).any():
        return "In these folds, no concordance is lost without any one layer or covariate."
    top = sources.iloc[0]
    loss = interval(*top[["mean", "low", "high"]])
    name = f"the {escape(top['source'])} layer" if top["kind"] == "layer" else escape(top["source"])
    if top["patients"] < len(cohort):
        name += f", among the {top['patients']:,} patients who have it"
    if top["clear"]:
        return f"The prediction rests most on {name}: the loss of concordance without it is {loss}."
    reason = " once the number of inputs is allowed for" if top["low"] > 0 else ""
    reach = detectable_aside(detectable(top["low"], top["high"]), "loss")
    return f"Most concordance is lost without {name}: {loss}, but that is inconclusive{reason or reach}."


def source_finding(sources: pd.DataFrame, cohort: Cohort) -> Prose:
    """List the layers and covariates whose loss is clearly above zero, and those that some patients lack."""
    clear = sources["source"][sources["clear"]]
    parts = ["After Holm's adjustment, no layer or covariate has a loss that is clearly above zero."]
    if len(clear):
        parts = [f"After Holm's adjustment, the loss is clearly above zero for {listing(clear)}."]
        if others := len(sources) - len(clear):
            parts.append(f"For {count(others, 'other input')}, these folds cannot show a loss.")
    scored = sources[sources["kind"] == "layer"].set_index("source")["patients"]
    if len(apart := scored.index[scored < len(cohort)]):
        parts.append(
            f"Some patients lack {listing(apart)}, so a layer and its modules are measured on those who have it."
        )
    if len(diluted := scored.index[scored > cohort.coverage().sum()[scored.index]]):
        parts.append(
            f"Too few patients have {listing(diluted)} to be scored apart, so the loss shown is diluted by the others."
        )
    return sentences(*parts)


def module_finding(ranking: pd.DataFrame) -> Prose:
    """Name the leading module, and count those whose loss is clearly above zero."""
    modules = ranking[ranking["kind"] == "module"]
    if modules.empty:
        return Prose("There are no modules to rank.")
    clear, top, leader = modules["clear"].sum(), modules.iloc[0], ""
    if top["mean"] > 0:
        loss = interval(top["mean"], top["low"], top["high"], digits=4)
        leader = f"The leading module is {escape(top['label'])}, with a loss of {loss}."
    return sentences(
        leader,
        f"Of {count(len(modules), 'module')}, {clear or 'none'} {'have' if clear > 1 else 'has'} a loss that is "
        "clearly above zero after Holm's adjustment.",
    )


def method_finding(both: pd.DataFrame) -> Prose:
    """Say whether the two methods agree on the first input, and which gives the larger losses."""
    if both.dropna().empty:
        return Prose("There are no inputs to take away.")
    first = both["zeroing"].idxmax()
    agreement = "Both methods put" if first == both.index[0] else "Unlike permutation, zeroing puts"
    return Prose(
        f"{agreement} {escape(first)} first among these. Their losses add up to {both['permutation'].sum():.3f} by "
        f"permutation and {both['zeroing'].sum():.3f} by zeroing."
    )


def retrained_finding(
    selected: CrossValidation | None, full: CrossValidation, baseline: CrossValidation
) -> Prose:
    """Say how many inputs were kept, and compare the retrained model with the full and the clinical one."""
    if selected is None:
        return Prose(f"{escape(full.name)} cannot select its own inputs, so nothing was retrained.")
    kept, inputs = np.mean([(model.kept_.sum(), len(model.kept_)) for model in selected.models], axis=0)
    change, gain = compare(selected, full), compare(selected, baseline)
    return Prose(
        f"On average a fold keeps {kept:.0f} of its {inputs:.0f} inputs. Retraining changes the concordance by "
        f"{interval(*change[:3])}: {verdict(change, 'the selection', 'the full model')}. Against "
        f"{baseline_name(baseline)} the difference is {interval(*gain[:3])}: "
        f"{checked_verdict(selected, baseline, 'the selection')}."
    )


def caveat(ranking: pd.DataFrame) -> str:
    """Warn the front page's reader if no module is shown to matter."""
    modules = ranking[ranking["kind"] == "module"]
    if modules.empty or modules["clear"].any():
        return ""
    return f"None of the {count(len(modules), 'module')} of genes is shown to matter to the prediction by itself."


def methods(method: str, permutations: int) -> dict[str, str]:
    """Describe how importance was measured."""
    how = "set to their training means"
    if method == "permutation":
        how = f"shuffled among the test patients, {count(permutations, 'time')}"
    return {
        "Importance": "The importance of a layer, covariate or module was the held-out concordance that was lost when "
        f"its measurements were {how}, averaged over the folds. Intervals are those of the corrected t-test, and "
        "verdicts follow Holm's adjustment. For this, and for description, modules were found once on all the "
        "patients, without their outcomes."
    }

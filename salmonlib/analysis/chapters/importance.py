"""Which modules, covariates and layers the prediction rests on."""

from collections.abc import Sequence

import pandas as pd

from salmonlib.analysis import batches, stages
from salmonlib.analysis import old_training as training
from salmonlib.analysis.labels import input_names
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import CLINICAL
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.design import Group
from salmonlib.features.groups import input_groups
from salmonlib.interpret.importance import rank_inputs


def losses(run: Run, groups: Sequence[Group], method: str, patients: pd.Index) -> pd.DataFrame:
    """Summarise each group's loss among some patients, with their number. The largest comes first.

    A layer's groups are measured on those who have the layer, if they are enough. A loss is ``clear`` if it
    survives Holm's adjustment among the whole layers and covariates, or among the parts of layers.
    """
    p, result = run.parameters, stages.salmon_folds(run)
    return rank_inputs(
        result, groups, method=method, permutations=p.permutations, seed=p.seed, within=patients
    )


@stage(*stages.SALMON, "permutations")
def _summary(run: Run, method: str) -> pd.DataFrame:
    groups = input_groups(stages.cohort_features(run), [*run.cohort.burdens, *run.cohort.clinical])
    return losses(run, groups, method, run.cohort.patients)


def table(run: Run, method: str | None = None) -> pd.DataFrame:
    """Return each group's mean loss of concordance with its interval and a ``label``, largest first."""
    summary = _summary(run, method or run.parameters.importance_method)
    return summary.assign(label=input_names(run, summary["source"], summary["name"]))


def sources(summary: pd.DataFrame) -> pd.DataFrame:
    """Keep the whole layers and the covariates."""
    return summary[summary["kind"].isin(["layer", "covariate"])]


def parts(summary: pd.DataFrame, most: int | None = 15) -> pd.DataFrame:
    """Keep the leading modules, and the groups of features that are in none."""
    return summary[summary["kind"].isin(["module", "other genes"])][:most]


def _loss(row: pd.Series) -> str:
    return interval(row["mean"], row["low"], row["high"])


def answer(run: Run) -> tuple[str, str]:
    """Name the input and the module that matter most, and say whether their losses are clear."""
    summary = table(run)
    top = sources(summary).iloc[0]
    name = f"the {escape(top['source'])} layer" if top["kind"] == "layer" else escape(top["source"])
    if top["patients"] < len(run.cohort):
        name += f", among the {top['patients']:,} patients who have it"
    if not top["mean"] > 0:
        headline = "In these folds, no concordance is lost without any one layer or covariate."
    elif top["clear"]:
        headline = f"The prediction rests most on {name}: the loss of concordance without it is {_loss(top)}."
    else:
        headline = (
            f"Most concordance is lost without {name}: {_loss(top)}, but that is inconclusive"
            f"{' once the number of inputs is allowed for' if top['low'] > 0 else ''}."
        )
    return headline, sentences(part_finding(summary), batches.warning(run))


def source_finding(run: Run, summary: pd.DataFrame) -> Prose:
    """List the layers and covariates whose loss is clearly above zero, and those that some patients lack."""
    inputs = sources(summary)
    clear, rest = inputs[inputs["clear"]], (~inputs["clear"]).sum()
    layers = inputs[inputs["kind"] == "layer"].set_index("source")["patients"]
    present = run.cohort.coverage().sum()[layers.index]
    apart, diluted = layers.index[layers < len(run.cohort)], layers.index[layers > present]
    return sentences(
        f"After Holm's adjustment, the loss is clearly above zero for {listing(clear['source'])}."
        if len(clear)
        else "After Holm's adjustment, no layer or covariate has a loss that is clearly above zero.",
        f"For {count(rest, 'other input')}, these folds cannot show a loss." if rest and len(clear) else "",
        f"Some patients lack {listing(apart)}, so a layer and its modules are measured on those who have it."
        if len(apart)
        else "",
        f"Too few patients have {listing(diluted)} to be scored apart, so the loss shown is diluted by the others."
        if len(diluted)
        else "",
    )


def part_finding(summary: pd.DataFrame) -> Prose:
    """Name the leading module, and count those whose loss is clearly above zero."""
    modules = summary[summary["kind"] == "module"]
    if modules.empty:
        return Prose("There are no modules to rank.")
    clear, top = modules["clear"].sum(), modules.iloc[0]
    return sentences(
        f"The leading module is {escape(top['label'])}, with a loss of "
        f"{interval(top['mean'], top['low'], top['high'], 4)}."
        if top["mean"] > 0
        else "",
        f"Of {count(len(modules), 'module')}, {clear or 'none'} {'have' if clear > 1 else 'has'} a loss that is "
        "clearly above zero after Holm's adjustment.",
    )


def both_methods(run: Run, most: int = 10) -> pd.DataFrame:
    """Return the leading covariates and modules by permutation, each beside its loss by zeroing."""
    keys = ["source", "name"]
    both = table(run, "permutation").merge(
        table(run, "zeroing")[[*keys, "mean"]], on=keys, suffixes=("", "_zeroing")
    )
    both = both.rename(columns={"label": "input", "mean": "permutation", "mean_zeroing": "zeroing"})
    return both.loc[both["kind"] != "layer", ["input", "permutation", "zeroing"]][:most]


def method_finding(both: pd.DataFrame) -> Prose:
    """Say whether the two methods agree on the first input, and which gives the larger losses."""
    first, totals = both["input"][both["zeroing"].idxmax()], both[["permutation", "zeroing"]].sum()
    agreement = "Both methods put" if first == both["input"].iloc[0] else "Unlike permutation, zeroing puts"
    return Prose(
        f"{agreement} {escape(first)} first among these. Their losses add up to {totals['permutation']:.3f} by "
        f"permutation and {totals['zeroing']:.3f} by zeroing."
    )


def retrained(run: Run) -> CrossValidation:
    """Cross-validate SALMON retrained on the inputs that each fold's inner folds select."""
    return stages.validated(run, stages.salmon(run, select=True), keep_models=True)


def retrained_scores(run: Run) -> pd.DataFrame:
    """Return every fold's scores with the clinical inputs, with all inputs and with the selected ones."""
    results = {
        CLINICAL: stages.clinical_folds(run),
        "All inputs": stages.salmon_folds(run),
        "Selected inputs": retrained(run),
    }
    return training.labelled({(name, ""): result for name, result in results.items()})


def retrained_finding(run: Run) -> Prose:
    """Say how many inputs were kept, and compare the retrained model with the full and the clinical one."""
    result, baseline = retrained(run), training.baseline_name(run)
    kept = pd.DataFrame([(model.kept_.sum(), len(model.kept_)) for model in result.models]).mean()
    full, clinical = compare(result, stages.salmon_folds(run)), compare(result, stages.clinical_folds(run))
    return Prose(
        f"On average a fold keeps {kept[0]:.0f} of its {kept[1]:.0f} inputs. Retraining changes the concordance by "
        f"{interval(*full[:3])}: {training.verdict(full, 'the selection', 'the full model')}. Against {baseline} the "
        f"difference is {interval(*clinical[:3])}: {training.clinic_verdict(run, result, 'the selection')}."
    )

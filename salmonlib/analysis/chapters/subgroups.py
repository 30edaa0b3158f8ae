"""The `subgroups` chapter: the cohort-wide model, scored and explained within groups of patients."""

import re

import numpy as np
import pandas as pd

from salmonlib.analysis import batches, stages
from salmonlib.analysis.chapters.importance import losses
from salmonlib.analysis.labels import input_names
from salmonlib.analysis.prose import Prose, count, escape, interval, listing, p_value, sentences
from salmonlib.analysis.run import Run, stage
from salmonlib.analysis.wording import CLINICAL, SALMON, cause_specific_note, events
from salmonlib.evaluation.within import FEWEST_EVENTS
from salmonlib.features.groups import input_groups
from salmonlib.interpret import subgroups as measure
from salmonlib.models.case_mix import is_continuous
from salmonlib.stats.curves import kaplan_meier, logrank_test

EVERYBODY = "Whole cohort"
_GROUPS = ("subgroup_by", "subgroup_cuts")
_AGE = re.compile(r"(^|[^a-z])age($|[^a-z])")
_LEADING = 10


def _is_age(column: pd.Series) -> bool:
    return bool(_AGE.search(str(column.name).casefold())) and is_continuous(column) and column.max() < 125


def _grouping(run: Run) -> pd.Series | None:
    """Return the column that was asked for; else age, or failing that the first covariate that varies."""
    cohort = run.cohort
    if run.parameters.subgroup_by is not None:
        return measure.column_of(cohort, run.parameters.subgroup_by, "subgroup_by")
    covariates = [column for _, column in cohort.clinical.items() if column.nunique() > 1]
    ages = filter(_is_age, [*covariates, *(column for _, column in cohort.annotations.items())])
    return next(iter([*ages, *covariates]), None)


def applies(run: Run) -> bool:
    """Say whether the study has a column that divides its patients. A mistyped one is refused."""
    return groups(run).notna().any()


def groups(run: Run) -> pd.Series:
    """Return each patient's group, under the name of the column that defines it."""
    column, cuts = _grouping(run), run.parameters.subgroup_cuts
    if column is None:
        return pd.Series(np.nan, run.cohort.patients, dtype="category")
    if (
        not cuts
        and _is_age(column)
        and (at_ages := measure.make_groups(column, measure.AGE_CUTS)).nunique() > 1
    ):
        return at_ages
    return measure.make_groups(column, cuts)


def _predictions(run: Run) -> dict[str, pd.DataFrame]:
    return {SALMON: stages.salmon_folds(run).predictions, CLINICAL: stages.clinical_folds(run).predictions}


@stage(*stages.SALMON, *_GROUPS)
def _tables(run: Run) -> dict[str, pd.DataFrame]:
    cohort, members, predictions = run.cohort, groups(run), _predictions(run)
    everybody = pd.Series(EVERYBODY, cohort.patients)
    found = [measure.subgroup_scores(cohort, predictions, each) for each in (members, everybody)]
    return {
        "scores": pd.DataFrame(
            [row for table in found for row in table.to_numpy()], columns=found[0].columns
        ),
        "gains": measure.subgroup_gains(cohort, predictions[SALMON], predictions[CLINICAL], members),
        "contrasts": measure.subgroup_contrasts(cohort, predictions[SALMON], predictions[CLINICAL], members),
        "predictions": predictions[SALMON],
    }


def scores(run: Run) -> pd.DataFrame:
    """Return both models' concordance in each group that can be scored, and in the whole cohort."""
    return _tables(run)["scores"]


def gains(run: Run) -> pd.DataFrame:
    """Return SALMON's gain over the clinical model in each group that can be scored."""
    return _tables(run)["gains"]


def contrasts(run: Run) -> pd.DataFrame:
    """Return the differences between the groups' gains."""
    return _tables(run)["contrasts"]


def headed(table: pd.DataFrame) -> pd.DataFrame:
    """Name the estimate of `gains` or `contrasts` for a reader."""
    return table.rename(columns={"mean": "difference"})


def at_random(run: Run, seed: int) -> list[float]:
    """Return SALMON's concordance in random groups of the real groups' sizes."""
    members = groups(run)
    dealt = members.set_axis(np.random.default_rng(seed).permutation(members.index)).reindex(members.index)
    found = measure.subgroup_scores(run.cohort, {SALMON: _tables(run)["predictions"]}, dealt)
    return [round(float(value), 3) for value in found["mean"]]


def answer(run: Run) -> tuple[str, str]:
    """Say whether the gain over the clinic differs between the groups."""
    name, scored = escape(groups(run).name), len(gains(run))
    if not applies(run):
        return "This study has no column that divides its patients into groups.", ""
    if scored < 2:
        enough = "Only one group" if scored else "No group"
        headline = f"{enough} by {name} has enough {escape(run.cohort.endpoint.events)} to be scored"
        return f"{headline}, so the groups cannot be compared.", ""
    clear = (contrasts(run)["verdict"] != "inconclusive").any()
    verdict = "differs between them" if clear else "does not clearly differ between them"
    own = _within(run, SALMON)
    return (
        f"In {scored} groups by {name}, SALMON's concordance runs from {own.min():.2f} to {own.max():.2f}, and its "
        f"gain over the clinical-only model {verdict}."
    ), read_gains(run)


def _within(run: Run, model: str) -> pd.Series:
    table = scores(run)
    return table[(table["model"] == model) & (table["group"] != EVERYBODY)].set_index("group")["mean"]


def sizes(run: Run) -> pd.DataFrame:
    """Count each group's patients and events."""
    table = measure.group_sizes(run.cohort, groups(run))
    return table.assign(scored=np.where(table["group"].isin(gains(run)["group"]), "yes", "too small"))


def read_sizes(run: Run) -> Prose:
    """Say what defines the groups, and who cannot be scored."""
    if not applies(run):
        return Prose("There is no covariate to divide the patients by. Name a column with `subgroup_by`.")
    members, table = groups(run), sizes(run)
    small, missing = table["group"][table["scored"] != "yes"], int(members.isna().sum())
    return sentences(
        f"The patients are divided by {escape(members.name)} into {count(len(table), 'group')}.",
        f"It is missing for {count(missing, 'patient')}, and so no group holds them." if missing else "",
        f"Too small to score: {listing(small)}. A group needs {events(run.cohort, FEWEST_EVENTS)}, and patients "
        "to compare them with."
        if len(small)
        else f"Each has at least {events(run.cohort, table['events'].min())}, and can be scored.",
    )


def curves(run: Run) -> pd.DataFrame:
    """Return each group's Kaplan-Meier curve, or the whole cohort's if there are no groups."""
    return kaplan_meier(*run.cohort.outcome(), groups(run) if applies(run) else None)


def read_curves(run: Run) -> Prose:
    """Say whether the groups' outcomes differ."""
    if groups(run).nunique() < 2:
        return Prose("There is only one curve, and so nothing to compare.")
    p = logrank_test(*run.cohort.outcome(), groups(run))[1]
    differ = "differ" if p < 0.05 else "do not clearly differ"
    return sentences(
        f"The groups {differ} in {escape(run.cohort.endpoint.name)} (log-rank {p_value(p)}).",
        cause_specific_note(run.cohort.endpoint),
    )


def read_scores(run: Run) -> Prose:
    """Read both models' concordance in the best and worst group."""
    own, base = _within(run, SALMON), _within(run, CLINICAL)
    if own.empty:
        return Prose("No group is large enough to score by itself.")
    table = scores(run)
    guessing = table["group"][(table["model"] == SALMON) & (table["low"] <= 0.5) & (table["high"] >= 0.5)]
    extremes = [
        f"{own[group]:.3f} in the group {escape(group)} (clinical only: {base[group]:.3f})"
        for group in dict.fromkeys([own.idxmin(), own.idxmax()])
    ]
    return sentences(
        f"SALMON's concordance {'runs from' if len(extremes) > 1 else 'is'} {' to '.join(extremes)}.",
        f"Its interval includes a guess for {listing(guessing)}." if len(guessing) else "",
    )


def read_gains(run: Run) -> Prose:
    """Give the verdict in each group."""
    table = gains(run)
    if table.empty:
        return Prose("With no group to score, there is no gain to report.")
    if (table["verdict"] == "inconclusive").all():
        return Prose(
            "In every group that was scored, the comparison with the clinical-only model is inconclusive."
        )
    parts = [
        f"{'inconclusive' if verdict == 'inconclusive' else f'in favour of {model}'} for {listing(named)}"
        for verdict, model in (("better", SALMON), ("worse", "the clinical-only model"), ("inconclusive", ""))
        if len(named := table["group"][table["verdict"] == verdict])
    ]
    return sentences(
        f"After adjusting for the number of groups, the comparison is {'; '.join(parts)}.",
        batches.warning(run),
    )


def read_contrasts(run: Run) -> Prose:
    """Read the clearest difference between two groups' gains."""
    table = contrasts(run)
    if table.empty:
        return Prose("Fewer than two groups can be scored, so there is no such test here.")
    top = table.loc[table["p"].idxmin()]
    return sentences(
        f"The clearest difference in gain, {escape(top['group'])}, is {interval(*top[['mean', 'low', 'high']])}.",
        f"After Holm's adjustment, {p_value(top['p_holm'])}:",
        "the data cannot tell whether the groups differ."
        if top["verdict"] == "inconclusive"
        else "what the omics add does differ between these groups.",
    )


@stage(*stages.SALMON, *_GROUPS, "importance_method", "permutations")
def importance(run: Run) -> pd.DataFrame:
    """Return, for each ``group`` that can be scored, the concordance lost without each ``input``."""
    members = groups(run)
    inputs = input_groups(stages.cohort_features(run), [*run.cohort.burdens, *run.cohort.clinical])
    inputs = [each for each in inputs if each.members is not None or not each.is_layer]
    parts = [
        losses(run, inputs, run.parameters.importance_method, members.index[members == name]).assign(
            group=name
        )
        for name in gains(run)["group"]
    ]
    columns = ["group", "input", "source", "name", "mean", "low", "high", "clear"]
    if not parts:
        return pd.DataFrame(columns=columns)
    table = pd.concat(parts, ignore_index=True)
    table[["low", "high"]] = table[["low", "high"]].clip(-1, 1)
    return table.assign(input=input_names(run, table["source"], table["name"]))[columns].dropna(subset="mean")


def leading(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the inputs that lose most in any group, the largest first."""
    names = table.groupby("input")["mean"].max().nlargest(_LEADING).index
    return pd.concat([table[table["input"] == name] for name in names])


def read_importance(run: Run) -> Prose:
    """Name each group's leading input, if it is clearly above zero."""
    table = importance(run)
    if table.empty:
        return Prose("No group is large enough to show what its predictions rest on.")
    lines = []
    for group, part in table.groupby("group", sort=False):
        top = part.loc[part["mean"].idxmax()]
        doubt = "" if top["clear"] else ", which could be chance"
        finding = (
            f"most is lost without {escape(top['input'])}, {interval(*top[['mean', 'low', 'high']])}{doubt}"
        )
        lines.append(f"- **{escape(group)}**: {finding if top['mean'] > 0 else 'no input helps'}.")
    return Prose("\n".join(lines))

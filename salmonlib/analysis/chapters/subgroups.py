"""The findings of `subgroups`: the cohort-wide model, scored and explained within groups of patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, interval, listing, p_value, sentences
from salmonlib.analysis.verdicts import baseline_name, batch_warning, detectable_aside, detectable_range
from salmonlib.analysis.wording import cause_specific_note, events
from salmonlib.data.cohort import Cohort
from salmonlib.data.study.parameters import Parameters
from salmonlib.evaluation.result import CrossValidation
from salmonlib.evaluation.within import FEWEST_EVENTS
from salmonlib.interpret.interaction import Interaction
from salmonlib.interpret.subgroups import SubgroupScores, make_subgroups
from salmonlib.stats.curves import logrank_test


def check(cohort: Cohort, parameters: Parameters) -> None:
    """Raise `InputError` for a column that the cohort lacks, or that cannot be cut."""
    make_subgroups(cohort, parameters.subgroup_by, parameters.subgroup_cuts)


def left_out(cohort: Cohort, parameters: Parameters) -> str:
    """Say why the chapter does not apply, or nothing if it does. It refuses what `check` refuses."""
    members = make_subgroups(cohort, parameters.subgroup_by, parameters.subgroup_cuts)
    return "" if members.notna().any() else "no column defines groups"


def headline(
    within: SubgroupScores, members: pd.Series, result: CrossValidation, baseline: CrossValidation
) -> str:
    """Say whether the gain over the baseline differs between the groups."""
    if members.isna().all():
        return "This study has no column that divides its patients into groups."
    name, own = escape(members.name), _concordances(within)[0]
    if len(own) < 2:
        return (
            f"{'Only one group' if len(own) else 'No group'} by {name} has enough "
            f"{escape(result.cohort.endpoint.events)} to be scored, so the groups cannot be compared."
        )
    differs = (
        "does not clearly differ" if (within.contrasts["verdict"] == "inconclusive").all() else "differs"
    )
    return (
        f"In {len(own)} groups by {name}, {escape(result.name)}'s concordance runs from {own.min():.2f} to "
        f"{own.max():.2f}, and its gain over {baseline_name(baseline)} {differs} between them."
    )


def _concordances(within: SubgroupScores) -> tuple[pd.Series, pd.Series]:
    """Return the model's and the baseline's concordance in each group that is scored."""
    own, base = (
        part.drop_duplicates("group").set_index("group")["mean"][within.gains["group"]]
        for _, part in within.scores.groupby("model", sort=False)
    )
    return own, base


def size_finding(within: SubgroupScores, members: pd.Series, cohort: Cohort) -> Prose:
    """Say what defines the groups, and who cannot be scored."""
    if members.isna().all():
        return Prose("There is no covariate to divide the patients by. Name a column with `subgroup_by`.")
    sizes = within.sizes
    parts = [f"The patients are divided by {escape(members.name)} into {count(len(sizes), 'group')}."]
    if missing := len(cohort) - sizes["patients"].sum():
        parts.append(f"It is missing for {count(missing, 'patient')}, and so no group holds them.")
    if sizes["scored"].all():
        parts.append(f"Each has at least {events(cohort, sizes['events'].min())}, and can be scored.")
    else:
        parts.append(
            f"Too small to score: {listing(sizes['group'][~sizes['scored']])}. A group needs "
            f"{events(cohort, FEWEST_EVENTS)}, and patients to compare them with."
        )
    return sentences(*parts)


def curve_finding(members: pd.Series, cohort: Cohort) -> Prose:
    """Say whether the groups' outcomes differ."""
    if members.nunique() < 2:
        return Prose("There is only one curve, and so nothing to compare.")
    _, p = logrank_test(cohort.time, cohort.event, members)
    differ = "differ" if p < 0.05 else "do not clearly differ"
    return sentences(
        f"The groups {differ} in {escape(cohort.endpoint.name)} (log-rank {p_value(p)}).",
        cause_specific_note(cohort.endpoint),
    )


def score_finding(within: SubgroupScores, result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Give both models' concordance in the worst and the best group."""
    own, base = _concordances(within)
    if own.empty:
        return Prose("No group is large enough to score by itself.")
    extremes = [
        f"{own[group]:.3f} in the group {escape(group)} ({baseline_name(baseline)}: {base[group]:.3f})"
        for group in dict.fromkeys([own.idxmin(), own.idxmax()])
    ]
    verb = "runs from" if len(extremes) > 1 else "is"
    scores = within.scores[within.scores["model"] == result.name]
    guessing = scores["group"][(scores["low"] <= 0.5) & (scores["high"] >= 0.5)]
    return sentences(
        f"{escape(result.name)}'s concordance {verb} {' to '.join(extremes)}.",
        f"Its interval includes a guess for {listing(guessing)}." if len(guessing) else "",
    )


def gain_finding(within: SubgroupScores, result: CrossValidation, baseline: CrossValidation) -> Prose:
    """Give the verdict in each group."""
    gains, against = within.gains, baseline_name(baseline)
    if gains.empty:
        return Prose("With no group to score, there is no gain to report.")
    reach = detectable_range(gains["detectable"])
    if (gains["verdict"] == "inconclusive").all():
        return sentences(
            f"In every group that was scored, the comparison with {against} is inconclusive.", reach
        )
    words = {
        "better": f"in favour of {escape(result.name)}",
        "worse": f"in favour of {against}",
        "inconclusive": "inconclusive",
    }
    names = gains.groupby("verdict")["group"].agg(listing)
    parts = [f"{text} for {names[verdict]}" for verdict, text in words.items() if verdict in names]
    return sentences(
        f"After adjusting for the number of groups, the comparison is {'; '.join(parts)}.",
        reach,
        batch_warning(result, baseline),
    )


def contrast_finding(contrasts: pd.DataFrame) -> Prose:
    """Give the clearest difference between two groups' gains."""
    if contrasts.empty:
        return Prose("Fewer than two groups can be scored, so there is no such test here.")
    top = contrasts.loc[contrasts["p"].idxmin()]
    conclusion = "what the omics add does differ between these groups"
    if top["verdict"] == "inconclusive":
        conclusion = "the data cannot tell whether the groups differ"
        conclusion += detectable_aside(top["detectable"], "difference")
    return Prose(
        f"The clearest difference in gain, {escape(top['group'])}, is {interval(*top[['mean', 'low', 'high']])}. "
        f"After Holm's adjustment, {p_value(top['p_holm'])}: {conclusion}."
    )


def importance_table(rankings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Stack the groups' rankings. No loss of concordance can lie beyond 1, so neither does an interval."""
    columns = ["group", "input", "source", "name", "mean", "low", "high", "clear"]
    if not rankings:
        return pd.DataFrame(columns=columns)
    table = pd.concat(rankings, names=["group"]).reset_index().rename(columns={"label": "input"})
    table[["low", "high"]] = table[["low", "high"]].clip(-1, 1)
    return table[columns].dropna(subset="mean")


def importance_finding(table: pd.DataFrame) -> Prose:
    """Name each group's leading input in `importance_table`, and say if its loss could be chance."""
    if table.empty:
        return Prose("No group is large enough to show what its predictions rest on.")
    lines = []
    for _, top in table.drop_duplicates("group").iterrows():
        finding = "no input helps"
        if top["mean"] > 0:
            loss = interval(*top[["mean", "low", "high"]])
            doubt = "" if top["clear"] else ", which could be chance"
            finding = f"most is lost without {escape(top['input'])}, {loss}{doubt}"
        lines.append(f"- **{escape(top['group'])}**: {finding}.")
    return Prose("\n".join(lines))


def interaction_finding(found: Interaction) -> Prose:
    """Say whether the molecular score's hazard ratio differs between the groups."""
    if np.isnan(found.p):
        return Prose(
            "Fewer than two groups have enough events and a score that varies, so there is no such test."
        )
    differs = "differs" if found.p < 0.05 else "does not clearly differ"
    return Prose(
        f"The molecular score's hazard ratio {differs} between the groups (test of interaction, {p_value(found.p)})."
    )


def methods(members: pd.Series) -> dict[str, str]:
    """Describe the groups, and the tests between them."""
    if members.isna().all():
        return {}
    groups = "; ".join(map(escape, members.cat.categories))
    return {
        "Subgroups": f"Patients were divided by {escape(members.name)} ({groups}). "
        "The cross-validated predictions were scored within each group "
        f"that had {FEWEST_EVENTS} events, without refitting, and the gains were compared by the corrected t-test with "
        "Holm's adjustment. Interaction between the groups and the molecular score was tested by the likelihood ratio, "
        "in a Cox model with the covariates."
    }

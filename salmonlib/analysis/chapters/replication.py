"""The findings of `replication`: whether the score, and the modules, hold in other cohorts."""

from collections.abc import Mapping, Sequence

import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, p_value, sentences, signed
from salmonlib.analysis.verdicts import detectable_range, detectable_ratio
from salmonlib.analysis.wording import estimate
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.module_replication import FEWEST_GENES, RANDOM_SETS
from salmonlib.evaluation.replication import Replication
from salmonlib.interpret.labels import module_name
from salmonlib.models.base import OmicsModel
from salmonlib.stats.difference import detectable


def loading_finding(others: Mapping[str, Cohort], wanted: Sequence[str]) -> Prose:
    """Describe each other cohort, and count those that could not be downloaded."""
    lines = [f"- **{escape(name)}.** {escape(other.origin.description)}" for name, other in others.items()]
    if len(others) < len(wanted):
        lines.append(f"\n{count(len(wanted) - len(others), 'more cohort')} could not be downloaded.")
    return Prose("\n".join(lines))


def answer(found: Replication) -> tuple[str, str]:
    """Give the pooled ratio, and how far the cohorts agree."""
    pooled, used = found.pooled, found.cohorts.dropna(subset="ratio")
    if not pooled.cohorts:
        return "No other cohort could be used, so the score has not been tested elsewhere.", _unused(found)
    if pooled.low > 1:
        conclusion = "so it replicates"
    elif pooled.high < 1:
        conclusion = "so it points the wrong way there"
    else:
        conclusion = f"so its replication is inconclusive{detectable_ratio(pooled.low, pooled.high)}"
    where = (
        f"Over {count(pooled.cohorts, 'other cohort')}" if len(used) > 1 else f"In {escape(used.index[0])}"
    )
    return (
        f"{where}, with {count(int(used['events'].sum()), 'event')}, the molecular score's hazard ratio is "
        f"{estimate(*pooled[:3])} per standard deviation after adjusting for the covariates there, {conclusion}."
    ), agreement_finding(found)


def _unused(found: Replication) -> str:
    reasons = found.cohorts["reason"]
    return sentences(*(f"{escape(name)} is not used. {escape(why)}" for name, why in reasons.items() if why))


def sharing_finding(found: Replication, model: OmicsModel) -> Prose:
    """Say how much the cohorts share, who was left out, and where the prior was off."""
    table, parts = found.cohorts, []
    if len(used := table.dropna(subset="ratio")) > 1:
        fewest, most = used["genes"].idxmin(), used["genes"].idxmax()
        parts.append(
            f"The shared features run from {used.at[fewest, 'genes']:,} in {escape(fewest)} to "
            f"{used.at[most, 'genes']:,} in {escape(most)}."
        )
    repeated = table["also_in_training"][table["also_in_training"] > 0]
    parts += [
        f"{escape(name)} has {count(number, 'patient')} of the training cohort, left out here."
        for name, number in repeated.items()
    ] or ["No patient of the training cohort was found in another."]
    if getattr(model, "prior", False) and len(without := used.index[~used["prior"]]):
        parts.append(
            f"The pan-cancer prior was off for {listing(without)}: it needs both cohorts' `cancer`, enough shared "
            "genes and its download."
        )
    return sentences(*parts, _unused(found))


def agreement_finding(found: Replication) -> Prose:
    """Count the cohorts in which the ratio is above 1, and give their heterogeneity."""
    pooled, used = found.pooled, found.cohorts.dropna(subset="ratio")
    if pooled.cohorts < 2:
        return Prose(
            "One cohort cannot show how much the ratio varies from place to place." if len(used) else ""
        )
    clear = used.index[used["low"] > 1]
    differ = "differ by more than chance" if pooled.p_heterogeneity < 0.05 else "do not clearly differ"
    return sentences(
        f"The ratio is above 1 in {(used['ratio'] > 1).sum()} of the {len(used)} cohorts, and clearly so in "
        f"{listing(clear)}.",
        f"It is clearly below 1 in {listing(below)}." if len(below := used.index[used["high"] < 1]) else "",
        f"The cohorts {differ} (I² = {pooled.i_squared:.0%}, {p_value(pooled.p_heterogeneity)}).",
    )


def gain_finding(found: Replication) -> Prose:
    """Give the range of the gains in concordance, and say whether any is clear."""
    used = found.cohorts.dropna(subset="gain")
    if used.empty:
        return Prose("")
    low, high = signed(used["gain"].min()), signed(used["gain"].max())
    clear = used.index[(used["gain_low"] > 0) | (used["gain_high"] < 0)]
    unclear = used.drop(index=clear)
    return sentences(
        f"Adding the score changes the concordance by {low if len(used) == 1 else f'{low} to {high}'}.",
        f"The interval excludes zero in {listing(clear)}." if len(clear) else "",
        f"The comparison is inconclusive in {listing(unclear.index)}." if len(unclear) else "",
        detectable_range(map(detectable, unclear["gain_low"], unclear["gain_high"], strict=True)),
    )


def module_finding(found: Replication) -> Prose:
    """Say which modules hold together, and which have a clear ratio elsewhere."""
    modules = found.modules.query("cohorts > 0")
    if modules.empty:
        return Prose("No module has three of its genes in another cohort, so none can be checked.")
    holding = (2 * modules["holds_in"] > modules["cohorts"]).sum()
    kept, reversed_ = (modules[modules["direction"] == each] for each in ("kept", "reversed"))
    only_there = modules.query("direction == 'unclear' and (low > 1 or high < 1)")
    return sentences(
        f"Of the {count(len(modules), 'module')} that could be measured elsewhere, {holding} hold together in most "
        "of the cohorts that have their genes.",
        f"The ratio is clearly on the same side of 1, here and elsewhere, for {_names(kept)}."
        if len(kept)
        else "",
        f"It is clearly on opposite sides for {_names(reversed_)}." if len(reversed_) else "",
        f"It is clear elsewhere, but not here, for {_names(only_there)}." if len(only_there) else "",
        "These intervals are not adjusted for the number of modules."
        if len(kept) + len(reversed_) + len(only_there)
        else "No pooled ratio is clear.",
    )


def _names(modules: pd.DataFrame) -> str:
    return listing(module_name(*names) for names in modules[["layer", "module"]].to_numpy())


def plain_answer(found: Replication) -> str:
    """Give the pooled result in words that need no statistics."""
    pooled = found.pooled
    if not pooled.cohorts:
        return ""
    where = f"In {count(pooled.cohorts, 'other cohort')}{', taken together' if pooled.cohorts > 1 else ''},"
    allowing = "once the clinical details there are allowed for"
    if pooled.low > 1:
        return f"{where} the patients whom the measurements marked as high risk did worse, even {allowing}."
    if pooled.high < 1:
        return f"{where} the patients whom the measurements marked as high risk did better, not worse."
    return f"{where} what the measurements marked as high risk had no clear link with the outcome {allowing}."


def caveat(found: Replication) -> str:
    """Warn if the score improves the ranking in none of the other cohorts."""
    used = found.cohorts.dropna(subset="gain")
    if used.empty or (used["gain_low"] > 0).any():
        return ""
    return "In no other cohort do the measurements clearly improve the prediction."


def methods(found: Replication) -> dict[str, str]:
    """Describe the replication."""
    return {
        "Replication": f"The other cohorts were {listing(found.cohorts.index)}. For each, the model was refitted on "
        "the study's patients with the features that both had, and patients of the study were left out of it. "
        "Features were standardised within that cohort, and the molecular part of the score entered a Cox model with "
        "that cohort's own endpoint and covariates. Ratios per standard deviation were pooled by random effects "
        "([DerSimonian and Laird, 1986](cite:dersimonian1986)), with the wider of the normal interval and that of "
        "[Hartung and Knapp (2001)](cite:hartung2001). A module was measured by the mean rank of its genes where "
        f"{FEWEST_GENES} were present, and held together if their mean correlation exceeded that of all "
        f"{RANDOM_SETS} random sets of as many genes."
    }

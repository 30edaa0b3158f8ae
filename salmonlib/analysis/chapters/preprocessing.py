"""The findings of `preprocessing`: what the filters, the imputation and the burdens do to a cohort."""

import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.data.cohort import Cohort
from salmonlib.features.covariates import CovariateEncoder
from salmonlib.features.filters import KEPT


def answer(cohort: Cohort, features: pd.DataFrame, gaps: pd.DataFrame) -> tuple[str, str]:
    """Say how many features go on, and how much is filled in."""
    kept = (features["status"] == KEPT).sum()
    headline = f"Of {count(len(features), 'measured feature')}, {kept:,} pass the filters."
    return headline, sentences(missing_finding(gaps), burden_finding(cohort))


def scale_finding(cohort: Cohort) -> Prose:
    """List what was done to each layer's scale when it was read."""
    scales = {layer: cohort.origin.scales.get(layer, "Used as it came.") for layer in cohort.layers}
    return Prose("\n".join(f"- **{escape(layer)}**: {escape(text)}" for layer, text in scales.items()))


def filter_table(counts: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Order the counts by layer and status for saving: all the features, those dropped, and those kept."""
    table = counts.reindex(
        list(cohort.layers), columns=[*counts.columns.difference([KEPT]), KEPT], fill_value=0
    )
    table.insert(0, "features", table.sum(axis=1))
    return table


def filter_finding(features: pd.DataFrame) -> Prose:
    """Say which layers the mean and variance filters were applied to, and why not to the others."""
    parts: list[str] = []
    for layer, own in features.groupby("layer", sort=False):
        subject = "They" if parts else "The filters"
        if reason := own["skipped"].iloc[0]:
            parts.append(f"{subject} skip {escape(layer)}, because {reason}.")
        else:
            low = own["status"].isin(["low mean", "low variance"]).sum()
            parts.append(f"{subject} take {count(low, 'feature')} out of {escape(layer)}.")
    return sentences(*parts)


def missing_finding(gaps: pd.DataFrame) -> Prose:
    """Say what has to be filled in."""
    lacking, values = gaps.set_index("input")["patients without it"], gaps["other missing values"].sum()
    if not lacking.any() and not values:
        return Prose("Nothing is missing, so nothing is filled in.")
    return sentences(
        f"The input most often missing is {escape(lacking.idxmax())}, which "
        f"{count(lacking.max(), 'patient lacks', 'patients lack')}."
        if lacking.any()
        else "Every patient has every layer and covariate.",
        f"Within the measured layers, {count(values, 'value is', 'values are')} missing."
        if values
        else "The measured layers have no gaps.",
    )


def encoding_finding(encoder: CovariateEncoder) -> Prose:
    """List how each covariate becomes numbers, and what fills its gaps."""
    lines = []
    for name, levels in encoder.levels_.items():
        if levels is None:
            form, fill = "it is", f"{encoder.fill_[name][0]:.3g}"
        elif encoder.ordered_[name]:
            form, fill = f"its rank in {' < '.join(levels)}", levels[int(encoder.fill_[name][0])]
        else:
            form, fill = f"{count(len(levels) - 1, 'indicator')} against {levels[0]}", "each category's share"
        lines.append(f"- **{escape(name)}** enters as {escape(form)}, and a gap becomes {escape(fill)}.")
    return Prose("\n".join(lines) or "This study has no covariates.")


def burden_finding(cohort: Cohort) -> Prose:
    """Give the median of each burden, or say that there is none."""
    medians = cohort.burdens.dropna(axis=1, how="all").median()
    if medians.empty:
        return Prose("The study has no segments and no mutation table, so it has no burdens.")
    units = {"CNB": " kb"}
    each = (f"{value:,.0f}{units.get(name, '')} for {name}" for name, value in medians.items())
    return Prose(f"The median burden is {listing(each)}.")

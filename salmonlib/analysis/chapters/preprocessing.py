"""What the filters, the imputation and the burdens do to a cohort."""

import numpy as np
import pandas as pd

from salmonlib.analysis import stages
from salmonlib.analysis.prose import Prose, count, escape, listing, sentences
from salmonlib.analysis.run import Run
from salmonlib.features.covariates import CovariateEncoder
from salmonlib.features.filters import KEPT, judge_features
from salmonlib.features.standardiser import measured


def answer(run: Run) -> tuple[str, str]:
    """Say how many features go on, and how much is filled in."""
    table, gaps = filters(run), missing(run)
    headline = (
        f"Of {count(table['features'].sum(), 'measured feature')}, {table[KEPT].sum():,} pass the filters."
    )
    return headline, sentences(missing_finding(gaps), burden_finding(run))


def values(run: Run, bins: int = 50) -> pd.DataFrame:
    """Return each layer's histogram: ``panel``, the bins' ``left`` and ``right`` ends, and their ``share``."""
    return _histograms({name: table.to_numpy() for name, table in run.cohort.layers.items()}, bins)


def _histograms(samples: dict[str, np.ndarray], bins: int) -> pd.DataFrame:
    parts = []
    for name, sample in samples.items():
        counts, edges = np.histogram(sample[~np.isnan(sample)], bins)
        parts.append(
            pd.DataFrame(
                {"panel": name, "left": edges[:-1], "right": edges[1:], "share": counts / counts.sum()}
            )
        )
    return pd.concat(parts) if parts else pd.DataFrame()


def scale_finding(run: Run) -> Prose:
    """List what was done to each layer's scale when it was read."""
    scales = run.cohort.origin.scales
    return Prose(
        "\n".join(
            f"- **{escape(n)}**: {escape(scales.get(n, 'Used as it came.'))}" for n in run.cohort.layers
        )
    )


def fates(run: Run) -> pd.DataFrame:
    """Return one row per feature: ``layer``, ``feature``, ``mean``, ``deviation`` and ``fate``."""
    parts = []
    for name, f in stages.cohort_features(run).items():
        table = run.cohort.layers[name]
        present = table.to_numpy()[measured(table.to_numpy())]
        fate, mean, deviation, _ = judge_features(
            present, f.kind, f.filtered, f.max_missing, f.mean_filter, f.variance_filter
        )
        parts.append(
            pd.DataFrame(
                {"layer": name, "feature": table.columns, "mean": mean, "deviation": deviation, "fate": fate}
            )
        )
    return pd.concat(parts, ignore_index=True)


def filters(run: Run) -> pd.DataFrame:
    """Count, by layer, the features, those dropped for each reason, and those kept."""
    counts = (
        pd.DataFrame({name: f.fates_ for name, f in stages.cohort_features(run).items()})
        .T.fillna(0)
        .astype(int)
    )
    table = counts.reindex(columns=[*counts.columns.difference([KEPT]), KEPT], fill_value=0)
    table.insert(0, "features", table.sum(axis=1))
    return table.rename_axis("layer").reset_index()


def filter_finding(run: Run) -> Prose:
    """Say which layers the mean and variance filters were applied to, and why not to the others."""
    parts = []
    for name, features in stages.cohort_features(run).items():
        low = features.fates_.get("low mean", 0) + features.fates_.get("low variance", 0)
        parts.append(
            f"They skip {escape(name)}, because {features.unfiltered_}."
            if features.unfiltered_
            else f"They take {count(low, 'feature')} out of {escape(name)}."
        )
    return sentences(parts[0].replace("They", "The filters", 1), *parts[1:])


def missing(run: Run) -> pd.DataFrame:
    """Count, for each layer, burden and covariate, the patients who lack it and the gaps among the others."""
    rows = []
    for name, table in run.cohort.layers.items():
        present = measured(table.to_numpy())
        rows.append((name, int((~present).sum()), int(np.isnan(table.to_numpy()[present]).sum())))
    rows += [
        (name, int(column.isna().sum()), 0)
        for t in (run.cohort.burdens, run.cohort.clinical)
        for name, column in t.items()
    ]
    return pd.DataFrame(rows, columns=["input", "patients without it", "other missing values"])


def missing_finding(table: pd.DataFrame) -> Prose:
    """Say what has to be filled in."""
    lacking = table[table["patients without it"] > 0].sort_values("patients without it", ascending=False)
    gaps = table["other missing values"].sum()
    if lacking.empty and not gaps:
        return Prose("Nothing is missing, so nothing is filled in.")
    worst = "".join(
        f"{escape(name)}, which {count(n, 'patient lacks', 'patients lack')}"
        for name, n, _ in lacking[:1].to_numpy()
    )
    return sentences(
        f"The input most often missing is {worst}."
        if worst
        else "Every patient has every layer and covariate.",
        f"Within the measured layers, {count(gaps, 'value is', 'values are')} missing."
        if gaps
        else "The measured layers have no gaps.",
    )


def encoding(run: Run) -> pd.DataFrame:
    """Show how each covariate becomes numbers, and what fills its gaps, when all patients are the training set."""
    encoder, rows = CovariateEncoder().fit(run.cohort.clinical), []
    for name, levels in encoder.levels_.items():
        if levels is None:
            rows.append((name, "as it is", f"{encoder.fill_[name][0]:.3g}"))
        elif encoder.ordered_[name]:
            rows.append((name, f"rank in {' < '.join(levels)}", levels[int(encoder.fill_[name][0])]))
        else:
            rows.append(
                (name, f"{count(len(levels) - 1, 'indicator')} against {levels[0]}", "each category's share")
            )
    return pd.DataFrame(rows, columns=["covariate", "enters as", "a gap becomes"])


def burdens(run: Run, bins: int = 25) -> pd.DataFrame:
    """Return the histograms of the burdens, on the scale on which the models see them."""
    known = run.cohort.burdens.dropna(axis=1, how="all")
    return _histograms({name: np.log2(column.to_numpy(float) + 1) for name, column in known.items()}, bins)


def burden_finding(run: Run) -> Prose:
    """Give the median of each burden, or say that there is none."""
    medians = run.cohort.burdens.dropna(axis=1, how="all").median()
    if medians.empty:
        return Prose("The study has no segments and no mutation table, so it has no burdens.")
    each = (f"{value:,.0f}{' kb' * (name == 'CNB')} for {name}" for name, value in medians.items())
    return Prose(f"The median burden is {listing(each)}.")

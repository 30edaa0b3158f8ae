"""What a grid of parameters does to the primary comparison: SALMON against the clinical model."""

from collections.abc import Sequence

import pandas as pd

from salmonlib.analysis.prose import Prose, count, sentences, signed
from salmonlib.evaluation.batches import HOLDS, LOST
from salmonlib.stats.difference import corrected_test, holm_verdicts

CAUTION = Prose(
    "A sweep shows how far a conclusion depends on the settings. It cannot choose them: the best score here "
    "was picked on the test folds, so it overstates what that setting would score on new patients."
)
OVERTURNED = Prose(
    "The interval of the difference excludes zero, but after Holm's adjustment for trying several settings the "
    "comparison is inconclusive."
)


def labels(points: pd.DataFrame) -> list[str]:
    """Name each row of a table of parameters, as in ``gamma=0.5, folds=3``."""
    return [", ".join(f"{name}={value}" for name, value in row.items()) for row in points.to_dict("records")]


def stack(points: pd.DataFrame, scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join one table of scores per row of ``points`` into one, led by the point's number and parameters."""
    stacked = pd.concat(scores, keys=range(1, len(points) + 1), names=["point", None]).droplevel(1)
    return _numbered(points).join(stacked.drop(columns=points.columns, errors="ignore")).reset_index()


def conclusions(
    points: pd.DataFrame, scores: pd.DataFrame, within_batches: Sequence[str] = ()
) -> pd.DataFrame:
    """Compare the two models at each point, on its own folds. ``scores`` comes from `stack`.

    Columns: point, the parameters, the mean concordances ``salmon`` and ``clinical``, their ``difference``
    with its 95% interval ``low`` to ``high``, ``p``, ``p_holm`` (adjusted over the points) and ``verdict``,
    which must survive that adjustment. A study with batches also gets ``within_batches``: whether a gain
    holds there, given for each point.
    """
    means, tests = {}, []
    for point, table in scores.groupby("point"):
        primary = table[
            (table["model"] == "clinical") | (table["model"] == "salmon") & (table["inputs"] == "all")
        ]
        folds = primary.pivot_table("concordance", ["repeat", "fold"], "model").dropna()
        means[point] = folds[["salmon", "clinical"]].mean()
        tests.append(corrected_test(folds["salmon"] - folds["clinical"], 1 / table["fold"].nunique()))
    differences = holm_verdicts(tests).rename(columns={"mean": "difference"}).set_axis(list(means))
    summary = pd.DataFrame(means).T.join(differences)
    if within_batches:
        summary["within_batches"] = pd.Series(within_batches, summary.index).where(
            summary["verdict"] == "better"
        )
    return _numbered(points).join(summary).reset_index()


def overturned(summary: pd.DataFrame) -> pd.Series:
    """Mark the points whose interval excludes zero, and which Holm's adjustment makes inconclusive."""
    return (summary["verdict"] == "inconclusive") & ((summary["low"] > 0) | (summary["high"] < 0))


def answer(summary: pd.DataFrame, baseline: str = "the clinical model") -> Prose:
    """Say whether the verdict holds across the points, and how far the scores move."""
    verdicts = summary["verdict"].value_counts()
    if len(verdicts) == 1:
        steady = "The verdict is the same at every setting" if len(summary) > 1 else "There is one setting"
        verdict = f"{steady}: SALMON against {baseline} is **{verdicts.index[0]}**."
    else:
        tally = ", ".join(f"**{name}** at {count(n, 'setting')}" for name, n in verdicts.items())
        verdict = f"The verdict depends on the settings. SALMON against {baseline} is {tally}."
    adjusted = overturned(summary).sum()
    return sentences(
        verdict,
        _batch_finding(summary["within_batches"].dropna()) if "within_batches" in summary else "",
        f"Its concordance runs from {summary['salmon'].min():.3f} to {summary['salmon'].max():.3f}, and its "
        f"gain from {signed(summary['difference'].min())} to {signed(summary['difference'].max())}.",
        f"At {count(adjusted, 'setting')} the interval excludes zero, but the difference does not survive "
        "Holm's adjustment for trying several."
        if adjusted
        else "",
    )


def _batch_finding(states: pd.Series) -> str:
    lost, unconfirmed = (states == LOST).sum(), (~states.isin([HOLDS, LOST])).sum()
    better = f"of the {count(len(states), 'setting')} where it is better"
    return sentences(
        f"The gain **does not hold within batches** at {lost} {better}." if lost else "",
        f"The gain is not confirmed within batches at {unconfirmed} {better}." if unconfirmed else "",
    )


def _numbered(points: pd.DataFrame) -> pd.DataFrame:
    return points.set_axis(pd.RangeIndex(1, len(points) + 1, name="point"))

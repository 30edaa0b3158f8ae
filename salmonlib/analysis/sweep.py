"""What a grid of parameters does to the primary comparison: SALMON against the clinical model."""

from collections.abc import Sequence

import pandas as pd

from salmonlib.analysis.prose import Prose, count, sentences, signed
from salmonlib.stats.difference import Difference, corrected_test, holm

CAUTION = Prose(
    "A sweep shows how far a conclusion depends on the settings. It cannot choose them: the best score here "
    "was picked on the test folds, so it overstates what that setting would score on new patients."
)


def labels(points: pd.DataFrame) -> list[str]:
    """Name each row of a table of parameters, as in ``gamma=0.5, folds=3``."""
    return [", ".join(f"{name}={value}" for name, value in row.items()) for row in points.to_dict("records")]


def stack(points: pd.DataFrame, scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join one table of scores per row of ``points`` into one, led by the point's number and parameters."""
    stacked = pd.concat(scores, keys=range(1, len(points) + 1), names=["point", None]).droplevel(1)
    return _numbered(points).join(stacked.drop(columns=points.columns, errors="ignore")).reset_index()


def conclusions(points: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Compare the two models at each point, on its own folds. ``scores`` comes from `stack`.

    Columns: point, the parameters, the mean concordances ``salmon`` and ``clinical``, their ``difference``
    with its 95% interval ``low`` to ``high``, ``p``, ``p_holm`` (adjusted over the points) and ``verdict``.
    """
    rows = {}
    for point, table in scores.groupby("point"):
        primary = table[
            (table["model"] == "clinical") | (table["model"] == "salmon") & (table["inputs"] == "all")
        ]
        folds = primary.pivot_table("concordance", ["repeat", "fold"], "model").dropna()
        test = corrected_test(folds["salmon"] - folds["clinical"], 1 / table["fold"].nunique())
        rows[point] = [folds["salmon"].mean(), folds["clinical"].mean(), *test]
    columns = ["salmon", "clinical", "difference", "low", "high", "p"]
    summary = pd.DataFrame.from_dict(rows, "index", columns=columns)
    summary["p_holm"] = holm(summary["p"])
    summary["verdict"] = [Difference(*row[2:]).verdict for row in rows.values()]
    return _numbered(points).join(summary).reset_index()


def answer(summary: pd.DataFrame) -> Prose:
    """Say whether the verdict holds across the points, and how far the scores move."""
    verdicts = summary["verdict"].value_counts()
    if len(verdicts) == 1:
        steady = "The verdict is the same at every setting" if len(summary) > 1 else "There is one setting"
        verdict = f"{steady}: SALMON against the clinical model is **{verdicts.index[0]}**."
    else:
        tally = ", ".join(f"**{name}** at {count(n, 'setting')}" for name, n in verdicts.items())
        verdict = f"The verdict depends on the settings. SALMON against the clinical model is {tally}."
    lost = ((summary["verdict"] != "inconclusive") & (summary["p_holm"] >= 0.05)).sum()
    return sentences(
        verdict,
        f"Its concordance runs from {summary['salmon'].min():.3f} to {summary['salmon'].max():.3f}, and its "
        f"gain from {signed(summary['difference'].min())} to {signed(summary['difference'].max())}.",
        f"Holm's adjustment for trying several makes {count(lost, 'more setting')} inconclusive."
        if lost
        else "",
    )


def _numbered(points: pd.DataFrame) -> pd.DataFrame:
    return points.set_axis(pd.RangeIndex(1, len(points) + 1, name="point"))

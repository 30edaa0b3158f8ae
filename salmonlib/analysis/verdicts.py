"""Tables of differences from the clinical model, in which a comparison has the verdict that its headline has."""

from collections.abc import Collection, Mapping

import pandas as pd

from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.cross_validation import CrossValidation
from salmonlib.stats.difference import judged

#: A result, and its baseline on the same patients.
Pair = tuple[CrossValidation, CrossValidation]


def judge(pairs: Mapping[str, Pair], primary: Collection[str], measure: str = "concordance") -> pd.DataFrame:
    """Return the columns of `compare_all`. A ``primary`` comparison was fixed in advance, and is not adjusted."""
    families = [[name] for name in pairs if name in primary]
    if others := [name for name in pairs if name not in primary]:
        families.append(others)
    tables = [judged(compare(*pairs[name], measure) for name in names).set_axis(names) for names in families]
    table = pd.concat(tables).loc[list(pairs)]
    table.insert(0, "score", [result.scores[measure].mean() for result, _ in pairs.values()])
    return table.rename_axis("model").reset_index()

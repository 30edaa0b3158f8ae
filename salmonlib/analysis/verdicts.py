"""Tables of differences from the clinical model, in which a comparison has the verdict that its headline has."""

from collections.abc import Collection, Mapping

import pandas as pd

from salmonlib.evaluation.comparison import Pair, compare_pairs


def judge(pairs: Mapping[str, Pair], primary: Collection[str], measure: str = "concordance") -> pd.DataFrame:
    """Return the columns of `compare_all`. A ``primary`` comparison was fixed in advance, and is not adjusted."""
    families = [[name] for name in pairs if name in primary]
    if others := [name for name in pairs if name not in primary]:
        families.append(others)
    tables = [compare_pairs({name: pairs[name] for name in names}, measure) for names in families]
    return pd.concat(tables).set_index("model").loc[list(pairs)].reset_index()

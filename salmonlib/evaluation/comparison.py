"""Comparing models that were judged on the same folds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.evaluation.cross_validation import CrossValidation
from salmonlib.stats.difference import Difference, corrected_test, judged


def compare(result: CrossValidation, baseline: CrossValidation, measure: str = "concordance") -> Difference:
    """Return by how much ``result`` beats ``baseline``, by the corrected resampled t-test.

    Positive always favours ``result``: for the Brier score, it is how much lower that is.
    """
    tests = [[test for _, test in each.splits] for each in (result, baseline)]
    if len(tests[0]) != len(tests[1]) or not all(map(np.array_equal, *tests)):
        raise InputError("Models can be compared only on the same folds: give both the same `cv` and `seed`.")
    gain = result.scores[measure] - baseline.scores[measure]
    return corrected_test(-gain if measure == "brier" else gain, result.test_share)


def compare_all(
    results: Mapping[str, CrossValidation], baseline: CrossValidation, measure: str = "concordance"
) -> pd.DataFrame:
    """Compare several models with one baseline.

    Returns ``model``, its mean ``score``, the `Difference`'s fields, ``p_holm`` and ``verdict``. A verdict needs
    the difference to survive Holm's adjustment too.
    """
    table = judged(compare(result, baseline, measure) for result in results.values())
    table.insert(0, "model", list(results))
    table.insert(1, "score", [result.scores[measure].mean() for result in results.values()])
    return table

"""The rows of ``results/scores.csv``, to which several chapters add."""

from collections.abc import Mapping

import pandas as pd

from salmonlib.evaluation.result import CrossValidation


def score_rows(results: Mapping[tuple[str, str], CrossValidation]) -> pd.DataFrame:
    """Stack the scores of results, each under its ``model`` and ``inputs``."""
    stacked = pd.concat({key: result.scores for key, result in results.items()}, names=["model", "inputs"])
    return stacked.reset_index(["model", "inputs"]).reset_index(drop=True)

"""Comparing models that were judged on the same folds."""

from collections.abc import Mapping

import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.evaluation.cross_validation import MEASURES, CrossValidation
from salmonlib.stats.difference import Difference, corrected_test, judged

#: A result, and its baseline on the same patients.
Pair = tuple[CrossValidation, CrossValidation]


def compare(result: CrossValidation, baseline: CrossValidation, measure: str = "concordance") -> Difference:
    """Return by how much ``result`` beats ``baseline``, by the corrected resampled t-test.

    Positive always favours ``result``: for the Brier score, it is how much lower that is.
    """
    _check_comparable(result, baseline, measure)
    gain = result.scores[measure] - baseline.scores[measure]
    return corrected_test(-gain if measure == "brier" else gain, result.test_share)


def _check_comparable(result: CrossValidation, baseline: CrossValidation, measure: str) -> None:
    for each in (result, baseline):
        if not isinstance(each, CrossValidation):
            raise InputError(
                f"`compare` takes two results of `cross_validate`, and not a {type(each).__name__}."
            )
        if measure not in each.scores:
            raise InputError(
                f"The result has no measure {measure!r}: ask `cross_validate` for it in `measures`. "
                f"{suggest(measure, each.scores.columns.intersection(list(MEASURES)))}"
            )
    if _tested(result, "split", "patient") != _tested(baseline, "split", "patient"):
        raise InputError(
            "Models can be compared only on the same folds of the same patients: give both the same cohort, "
            "`cv` and `seed`."
        )
    if _tested(result, "patient", "time", "event") != _tested(baseline, "patient", "time", "event"):
        raise InputError(
            "Models can be compared only on the same outcomes, and these have other times or events."
        )
    if measure != "concordance" and result.horizon != baseline.horizon:
        raise InputError(
            f"The measure {measure!r} was taken at {result.horizon:g} months for one model and at "
            f"{baseline.horizon:g} for the other. Give both the same `horizon`."
        )


def _tested(result: CrossValidation, *columns: str) -> set[tuple]:
    return set(result.predictions.filter(columns).itertuples(index=False, name=None))


def compare_all(
    results: Mapping[str, CrossValidation], baseline: CrossValidation, measure: str = "concordance"
) -> pd.DataFrame:
    """Compare several models with one baseline.

    Returns ``model``, its mean ``score``, the `Difference`'s fields, ``p_holm`` and ``verdict``. A verdict needs
    the difference to survive Holm's adjustment too.
    """
    return compare_pairs({name: (result, baseline) for name, result in results.items()}, measure)


def compare_pairs(pairs: Mapping[str, Pair], measure: str) -> pd.DataFrame:
    """Return the table of `compare_all` for models that each have their own baseline."""
    table = judged(compare(*pair, measure) for pair in pairs.values())
    table.insert(0, "model", list(pairs))
    table.insert(1, "score", [result.scores[measure].mean() for result, _ in pairs.values()])
    return table

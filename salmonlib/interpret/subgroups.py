"""Whether a model fitted to the whole cohort does equally well in each of its parts."""

from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.within import FEWEST_EVENTS, concordance_row, fold_scores, over_folds
from salmonlib.models.case_mix import OTHER, is_continuous, level_name
from salmonlib.stats.difference import holm_verdicts

#: The age groups of Huang et al. (2019), in years.
AGE_CUTS = (50.0, 70.0)
MOST_GROUPS = 8


def column_of(cohort: Cohort, name: str, parameter: str) -> pd.Series:
    """Find the covariate, burden or annotation that a parameter names, in any case."""
    columns = {
        key: table[key] for table in (cohort.annotations, cohort.burdens, cohort.clinical) for key in table
    }
    found = [key for key in columns if key == name] or [k for k in columns if k.casefold() == name.casefold()]
    if not found:
        raise InputError(f"{parameter}: the cohort has no column {name!r}. {suggest(name, columns)}")
    return columns[found[0]]


def make_groups(column: pd.Series, cuts: Sequence[float] | None = None) -> pd.Series:
    """Divide patients by one column, into a categorical Series that is missing where the column is.

    A number is cut at ``cuts``, each the upper limit of a group, or else into thirds. Categories beyond
    the largest few are pooled.
    """
    if cuts and not pd.api.types.is_numeric_dtype(column):
        raise InputError(
            f"subgroup_cuts divides numbers, but {column.name!r} holds categories: leave it unset."
        )
    if cuts or is_continuous(column):
        limits = sorted(set(cuts or (float(f"{cut:.3g}") for cut in column.quantile([1 / 3, 2 / 3]))))
        between = [f"over {low:g} to {high:g}" for low, high in pairwise(limits)]
        names = [f"up to {limits[0]:g}", *between, f"over {limits[-1]:g}"]
        return pd.cut(column, [-np.inf, *limits, np.inf], labels=names).cat.remove_unused_categories()
    groups = column.astype("category").cat.remove_unused_categories()
    names = [level_name(level) for level in groups.cat.categories]
    named = groups.astype(object).map(level_name, na_action="ignore")
    if len(names) > MOST_GROUPS:
        largest = named.value_counts().index[: MOST_GROUPS - 1]
        named = named.where(named.isin(largest) | named.isna(), OTHER)
        names = [*(name for name in names if name in largest), OTHER]
    return named.astype(pd.CategoricalDtype(list(dict.fromkeys(names))))


def group_sizes(cohort: Cohort, groups: pd.Series) -> pd.DataFrame:
    """Count each ``group``'s ``patients`` and ``events``, and say whether it has enough to be ``scored``."""
    sizes = cohort.event.groupby(groups.rename("group"), observed=True).agg(patients="size", events="sum")
    return sizes.assign(scored=sizes["events"] >= FEWEST_EVENTS).reset_index().astype({"group": str})


def subgroup_scores(
    cohort: Cohort, predictions: Mapping[str, pd.DataFrame], groups: pd.Series
) -> pd.DataFrame:
    """Return ``group``, ``model`` and the out-of-fold concordance ``mean``, ``low`` and ``high`` within it.

    ``predictions`` holds each model's table from ``cross_validate``. Small groups have no row.
    """
    rows = [
        {"group": group, "model": model} | concordance_row(values, cohort, table)
        for model, table in predictions.items()
        for group, values in _by_group(cohort, table, groups).items()
    ]
    return pd.DataFrame(rows, columns=["group", "model", "mean", "low", "high"])


def subgroup_gains(
    cohort: Cohort, model: pd.DataFrame, baseline: pd.DataFrame, groups: pd.Series
) -> pd.DataFrame:
    """Return each ``group``'s gain in concordance over the baseline, from both models' predictions.

    The columns are ``mean``, ``low``, ``high``, ``p``, ``p_holm`` over the groups, and a ``verdict`` that
    is inconclusive unless the adjusted test passes.
    """
    return _tested(_gains(cohort, model, baseline, groups), cohort, model)


def subgroup_contrasts(
    cohort: Cohort, model: pd.DataFrame, baseline: pd.DataFrame, groups: pd.Series
) -> pd.DataFrame:
    """Test, for each pair of groups, whether the gain differs. The columns are those of `subgroup_gains`."""
    gains = _gains(cohort, model, baseline, groups)
    return _tested({f"{a} minus {b}": gains[a] - gains[b] for a, b in combinations(gains, 2)}, cohort, model)


def _by_group(cohort: Cohort, predictions: pd.DataFrame, groups: pd.Series) -> dict[str, np.ndarray]:
    sizes = group_sizes(cohort, groups)
    scores = {
        name: fold_scores(cohort, predictions, groups[groups == name])
        for name in sizes["group"][sizes["scored"]]
    }
    return {name: values for name, values in scores.items() if not np.isnan(values).any()}


def _gains(
    cohort: Cohort, model: pd.DataFrame, baseline: pd.DataFrame, groups: pd.Series
) -> dict[str, np.ndarray]:
    base = _by_group(cohort, baseline, groups)
    return {name: values - base[name] for name, values in _by_group(cohort, model, groups).items()}


def _tested(differences: Mapping[str, np.ndarray], cohort: Cohort, predictions: pd.DataFrame) -> pd.DataFrame:
    table = holm_verdicts(over_folds(values, cohort, predictions) for values in differences.values())
    table[["low", "high"]] = table[["low", "high"]].clip(-1, 1)
    table.insert(0, "group", list(differences))
    return table

"""Whether a model fitted to the whole cohort does equally well in each of its parts."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.evaluation.comparison import by_name, compare
from salmonlib.evaluation.result import CrossValidation
from salmonlib.evaluation.within import FEWEST_EVENTS, concordance_row, fold_scores
from salmonlib.interpret.marker_values import feature_groups
from salmonlib.models.case_mix import OTHER, is_continuous, level_name
from salmonlib.stats.difference import corrected_test, holm_verdicts

#: The age groups of Huang et al. (2019), in years.
AGE_CUTS = (50.0, 70.0)
MOST_GROUPS = 8
EVERYBODY = "Whole cohort"
_AGE = re.compile(r"(^|[^a-z])age($|[^a-z])")


def make_subgroups(cohort: Cohort, by: str | None = None, cuts: Sequence[float] | None = None) -> pd.Series:
    """Divide a cohort's patients into a few groups.

    Parameters
    ----------
    cohort : Cohort
        The patients.
    by : str, optional
        A covariate, burden or annotation; or else a gene, which is divided at its median, or a mutation. Of several
        layers it takes the mutation, then the mRNA, unless it names one as in ``"TP53 (cnv)"``. By default age,
        or failing that the first covariate that varies.
    cuts : list of float, optional
        For a number, the upper limit of each group but the last. By default 50 and 70 for age, else thirds.

    Returns
    -------
    Series of categories
        Each patient's group, under the column's name. Beyond eight categories, the smallest are pooled. It is
        missing where the column is, and for everybody if no column divides the patients.

    Examples
    --------
    >>> sl.make_subgroups(cohort, "age", cuts=[65]).cat.categories.tolist()
    ['up to 65', 'over 65']
    """
    check_cohort(cohort)
    column = _default_column(cohort) if by is None else _column_or_feature(cohort, by, halve=not cuts)
    if column is None:
        return pd.Series(np.nan, cohort.patients, dtype="category")
    if not cuts and _is_age(column) and make_groups(column, AGE_CUTS).nunique() > 1:
        cuts = AGE_CUTS
    return make_groups(column, cuts)


def _column_or_feature(cohort: Cohort, name: str, halve: bool) -> pd.Series:
    try:
        return column_of(cohort, name, "subgroup_by")
    except InputError as no_column:
        try:
            return feature_groups(cohort, name, halve)
        except InputError as no_feature:
            raise InputError(f"{no_column} {no_feature}") from None


def _default_column(cohort: Cohort) -> pd.Series | None:
    covariates = [column for _, column in cohort.clinical.items() if column.nunique() > 1]
    for column in [*covariates, *(column for _, column in cohort.annotations.items())]:
        if _is_age(column):
            return column
    return covariates[0] if covariates else None


def _is_age(column: pd.Series) -> bool:
    return bool(_AGE.search(str(column.name).casefold())) and is_continuous(column) and column.max() < 125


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


class SubgroupScores(NamedTuple):
    """The tables of `compare_subgroups`."""

    sizes: pd.DataFrame
    scores: pd.DataFrame
    gains: pd.DataFrame
    contrasts: pd.DataFrame


def compare_subgroups(
    result: CrossValidation, baseline: CrossValidation, groups: pd.Series
) -> SubgroupScores:
    """Score a model and its baseline within groups of patients, and test whether the gain differs between them.

    Nothing is fitted again. A pair of patients counts if both are in the same test fold and the same group.

    Parameters
    ----------
    result, baseline : CrossValidation
        On the same folds.
    groups : Series
        Each patient's group, such as `make_subgroups` gives. A patient who has none is left out.

    Returns
    -------
    SubgroupScores
        Four tables, each with a column ``group``. ``sizes`` counts the ``patients`` and ``events``, and says
        whether the group is ``scored``, which takes ten events. ``scores`` has each ``model``'s concordance, as
        ``mean``, ``low`` and ``high``, in those groups and in the whole cohort. ``gains`` has the model's less the
        baseline's, and ``contrasts`` one group's gain less another's, both with the tests of `compare`'s table.

    Examples
    --------
    >>> ridge = sl.cross_validate(sl.RidgeCox(layers=["mirna"], inner_folds=2), cohort, cv=3)
    >>> clinical = sl.cross_validate(sl.ClinicalCox(), cohort, cv=ridge.splits)
    >>> sl.compare_subgroups(ridge, clinical, sl.make_subgroups(cohort)).gains["group"].tolist()
    ['up to 50', 'over 50 to 70', 'over 70']
    """
    if not (isinstance(result, CrossValidation) and isinstance(baseline, CrossValidation)):
        raise InputError(
            "`compare_subgroups` takes two results of `cross_validate` on a cohort, then the groups."
        )
    compare(result, baseline)  # It refuses results that are not on the same folds.
    cohort = result.cohort
    if not (isinstance(groups, pd.Series) and groups.index.isin(cohort.patients).any()):
        raise InputError("`groups` must be a Series that is indexed by patient, as `make_subgroups` gives.")
    by_group = cohort.event.groupby(groups.reindex(cohort.patients).rename("group"), observed=True)
    sizes = by_group.agg(patients="size", events="sum").reset_index().astype({"group": str})
    members = {str(name): event.index for name, event in by_group if event.sum() >= FEWEST_EVENTS}

    rows = []
    for patients in (members, {EVERYBODY: cohort.patients}):
        for model, each in by_name(result, baseline).items():
            for name, values in _fold_scores(each, patients).items():
                rows.append(
                    {"group": name, "model": model} | concordance_row(values, cohort, each.predictions)
                )

    ours, theirs = _fold_scores(result, members), _fold_scores(baseline, members)
    gains = {name: ours[name] - theirs[name] for name in ours}
    contrasts = {f"{a} minus {b}": gains[a] - gains[b] for a, b in combinations(gains, 2)}
    return SubgroupScores(
        sizes.assign(scored=sizes["group"].isin(gains)),
        pd.DataFrame(rows, columns=["group", "model", "mean", "low", "high"]),
        _tested(gains, result.test_share),
        _tested(contrasts, result.test_share),
    )


def _fold_scores(result: CrossValidation, members: Mapping[str, pd.Index]) -> dict[str, np.ndarray]:
    """Return a value per split for each group that has a pair to compare."""
    scores = {
        name: fold_scores(result.cohort, result.predictions, pd.Series(name, patients))
        for name, patients in members.items()
    }
    return {name: values for name, values in scores.items() if not np.isnan(values).any()}


def _tested(differences: Mapping[str, np.ndarray], test_share: float) -> pd.DataFrame:
    table = holm_verdicts(corrected_test(values, test_share) for values in differences.values())
    table[["low", "high"]] = table[["low", "high"]].clip(-1, 1)
    table.insert(0, "group", list(differences))
    return table

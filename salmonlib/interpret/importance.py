"""What a prediction rests on: how far the test concordance falls when an input is taken away."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.cache import cached
from salmonlib.core.errors import InputError, some, suggest
from salmonlib.core.matching import selected
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.study import defaults
from salmonlib.evaluation.result import CrossValidation
from salmonlib.evaluation.within import enough_events
from salmonlib.features.design import Group, fit_layer
from salmonlib.features.groups import NO_MODULE, WHOLE_LAYER, input_groups
from salmonlib.features.prior import PRIOR
from salmonlib.models.base import SurvivalModel
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.difference import corrected_test, holm

Groups = Sequence[Group] | Mapping[tuple[str, str], Iterable[str]]


def importance(
    result: CrossValidation,
    cohort: Cohort | None = None,
    groups: Groups | None = None,
    *,
    method: str = defaults.IMPORTANCE_METHOD,
    permutations: int = defaults.PERMUTATIONS,
    seed: int = 0,
    within: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """Take each group of inputs away from each fold's test patients, and measure the loss of concordance.

    Each fold has its own modules, so the whole cohort's serve only as lists of genes: those genes are
    changed in the test patients, who then pass through that fold's own pipeline. `rank_inputs` summarises
    the losses over the folds.

    Parameters
    ----------
    result : CrossValidation
        Of a survival model.
    cohort : Cohort, optional
        The patients who were cross-validated, whom the result holds anyway.
    groups : dict, or list of Group, optional
        Lists of features, each under ``(layer, name)``. By default the whole cohort's modules, each layer's
        other genes, each layer, the pan-cancer prior's score and each covariate. Genes take their part of that
        score with them.
    method : {"permutation", "zeroing"}
        Shuffle a group among the test patients, or set it to zero on the model's scale, as the paper does.
    permutations, seed : int
        The number of shuffles in each fold, and their seed.
    within : list of ids, or boolean Series, optional
        Shuffle and score only these patients.

    Returns
    -------
    DataFrame
        One row per group and split: ``source``, ``name``, ``kind``, ``split`` and ``drop``, which is positive
        if the model ranks the patients worse without the group.

    Examples
    --------
    >>> result = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> sl.importance(result).groupby("name")["drop"].mean().idxmax()
    'stage'
    """
    _check(result, method, permutations)
    cohort = result.cohort if cohort is None else cohort
    check_cohort(cohort)
    patients = _chosen(cohort, within)
    return _drops(
        result, cohort, _groups(result, cohort, groups), tuple(patients), method, permutations, seed
    )


def rank_inputs(
    result: CrossValidation,
    groups: Groups | None = None,
    *,
    method: str = defaults.IMPORTANCE_METHOD,
    permutations: int = defaults.PERMUTATIONS,
    seed: int = 0,
    within: Iterable[Any] | None = None,
    whole_layers: bool = True,
) -> pd.DataFrame:
    """Rank modules, layers and covariates by their mean `importance` over the folds, with an interval.

    A patient who lacks a layer has nothing to lose, so a layer and its parts are measured on those who have
    it, if they have enough events.

    Parameters
    ----------
    result, groups, method, permutations, seed, within
        As for `importance`.
    whole_layers : bool
        False leaves out the rows of whole layers, and keeps their parts.

    Returns
    -------
    DataFrame
        A row for each group, the largest loss first: ``source``, ``name``, ``kind`` (module, other genes, layer,
        prior or covariate), the ``mean`` loss of concordance with its corrected 95% interval from ``low`` to ``high``,
        the ``median``, and the number of ``patients`` scored. A loss is ``clear`` if it is above zero after
        Holm's adjustment: among the layers and covariates, or among the parts of layers.

    Examples
    --------
    >>> result = sl.cross_validate(sl.ClinicalCox(), cohort)
    >>> sl.rank_inputs(result)["name"][0]
    'stage'
    """
    _check(result, method, permutations)
    cohort = result.cohort
    patients = _chosen(cohort, within)
    groups = [group for group in _groups(result, cohort, groups) if whole_layers or _kind(group) != "layer"]

    scored = {}
    for layer, present in cohort.coverage().loc[patients].items():
        scored[layer] = patients[present] if enough_events(cohort, patients[present]) else patients
    by_patients: dict[tuple, list[Group]] = {}
    for group in groups:
        own = scored[group.source] if group.is_layer else patients
        by_patients.setdefault(tuple(own), []).append(group)

    rows = {}
    for ids, together in by_patients.items():
        drops = _drops(result, cohort, together, ids, method, permutations, seed)
        for key, drop in drops.groupby(["source", "name", "kind"])["drop"]:
            rows[key] = (*key, *corrected_test(drop, result.test_share), drop.dropna().median(), len(ids))

    columns = ["source", "name", "kind", "mean", "low", "high", "p", "median", "patients"]
    table = pd.DataFrame([rows[group.source, group.name, _kind(group)] for group in groups], columns=columns)
    is_whole = table["kind"].isin(["layer", "prior", "covariate"])
    adjusted = table.pop("p").groupby(is_whole).transform(holm)
    table["clear"] = (table["low"] > 0) & (adjusted < 0.05)
    return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def _check(result: CrossValidation, method: str, permutations: int) -> None:
    if method not in ("permutation", "zeroing"):
        raise InputError(f"Importance is by 'permutation' or by 'zeroing', not by {method!r}.")
    if method == "permutation" and permutations < 1:
        raise InputError(f"`permutations` must be at least 1, not {permutations}.")
    if not isinstance(result, CrossValidation):
        raise InputError(
            f"Importance is measured on held-out patients, and a {type(result).__name__} has none. "
            "Give it the result of `cross_validate(model, cohort)`."
        )
    if not result.models:
        raise InputError("This cross-validation has not kept its models, which importance needs.")
    if not isinstance(result.models[0], SurvivalModel):
        raise InputError(
            "Importance takes the folds of a survival model, such as Salmon. The features of a RiskClassifier "
            "are ranked in `model.design_.selection.weights()`."
        )


def _chosen(cohort: Cohort, within: Iterable[Any] | None) -> pd.Index:
    patients = cohort.patients if within is None else selected(cohort.patients, within)
    if len(unknown := patients.difference(cohort.patients)):
        raise InputError(f"`within` names the patients {some(unknown)}, whom the cohort lacks.")
    return patients.unique()


def _groups(result: CrossValidation, cohort: Cohort, groups: Groups | None) -> Sequence[Group]:
    """Return the groups that were asked for, or else every input of the model, fitted on the whole cohort."""
    if groups is None:
        recipe, everybody = result.models[0].recipe(cohort), [np.arange(len(cohort))]
        layers = {
            name: fit_layer(features, cohort, name, everybody, recipe.device)[0][0]
            for name, features in recipe.layers.items()
        }
        return input_groups(layers, [*recipe.burdens, *recipe.clinical], result.models[0].design_.prior)
    if isinstance(groups, Mapping):
        if not all(isinstance(key, tuple) and len(key) == 2 for key in groups):
            raise InputError('Give each group its layer and a name: `groups={("mrna", "mine"): genes}`.')
        groups = [Group(layer, name, members=list(members)) for (layer, name), members in groups.items()]
    for source, name, is_layer, members in groups:
        if is_layer and source not in cohort.layers:
            raise InputError(f"The cohort has no layer {source!r}. {suggest(source, cohort.layers)}")
        if is_layer and members is not None and not cohort.layers[source].columns.isin(members).any():
            raise InputError(f"The layer {source!r} has no feature of the group {name!r}. Check their names.")
    return groups


def _kind(group: Group) -> str:
    if not group.is_layer:
        return "prior" if group.source == PRIOR else "covariate"
    return {WHOLE_LAYER: "layer", NO_MODULE: "other genes"}.get(group.name, "module")


@cached
def _drops(
    result: CrossValidation,
    cohort: Cohort,
    groups: Sequence[Group],
    patients: tuple,
    method: str,
    permutations: int,
    seed: int,
) -> pd.DataFrame:
    tested = result.predictions
    if len(lacking := pd.Index(tested["patient"]).difference(cohort.patients)):
        raise InputError(
            f"The cohort lacks the patients {some(lacking)}. Give the cohort that was cross-validated."
        )
    tested = tested[tested["patient"].isin(patients)]
    tasks = [
        (model, tested["patient"][tested["split"] == split], [seed, split])
        for split, model in enumerate(result.models)
    ]
    shuffles = permutations if method == "permutation" else 0
    drops = parallel_map(partial(_fold_drops, cohort, groups, shuffles), tasks)
    names = pd.DataFrame([(g.source, g.name, _kind(g)) for g in groups], columns=["source", "name", "kind"])
    return pd.concat([names.assign(split=k, drop=drop) for k, drop in enumerate(drops)], ignore_index=True)


def _fold_drops(
    cohort: Cohort, groups: Sequence[Group], shuffles: int, task: tuple[SurvivalModel, pd.Series, list[int]]
) -> np.ndarray:
    """Return each group's loss in one fold. With no shuffles, the group is zeroed."""
    model, test, seed = task
    if len(test) < 2 or not groups:
        return np.full(len(groups), np.nan)
    patients, rng = cohort.subset(test.tolist()), np.random.default_rng(seed)
    x = model.design_.matrix(patients)
    # Every group gets the same shuffles, so that groups differ by their data and not by their luck.
    orders = np.array([rng.permutation(len(test)) for _ in range(shuffles)])
    intact, risks = model.risk(x), []
    for group in groups:
        if group.is_layer and group.source not in model.design_.layers:
            risks.append(np.tile(intact, (shuffles or 1, 1)))
        else:
            columns, share = model.design_.share(patients, x, group)
            risks.append(model.risk_after(x, columns, share[orders] - share if shuffles else -share[None]))
    scores = concordance_index(*patients.outcome(), np.vstack([intact, *risks]).round(10))
    return (scores[0] - scores[1:]).reshape(len(groups), -1).mean(axis=1).round(12) + 0.0

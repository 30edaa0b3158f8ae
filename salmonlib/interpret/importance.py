"""What a prediction rests on: how far the test concordance falls when an input is taken away."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.core.matching import selected
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.evaluation.result import CrossValidation
from salmonlib.features.design import Group, fit_layer
from salmonlib.features.groups import NO_MODULE, WHOLE_LAYER, input_groups
from salmonlib.models.base import SurvivalModel
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.difference import corrected_test


def importance(
    result: CrossValidation,
    cohort: Cohort,
    groups: Sequence[Group] | None = None,
    *,
    method: str = "permutation",
    permutations: int = 20,
    seed: int = 0,
    within: np.ndarray | None = None,
) -> pd.DataFrame:
    """Take each group of inputs away from each fold's test patients, and measure the loss of concordance.

    Each fold has its own modules, so the whole cohort's serve only as lists of genes: those genes are
    changed in the test patients, who then pass through that fold's own pipeline.

    Parameters
    ----------
    result : CrossValidation
        Of ``cohort``.
    groups : list of Group, optional
        By default the whole cohort's modules, each layer's other genes, each layer and each covariate.
    method : {"permutation", "zeroing"}
        Shuffle a group among the test patients, or set it to zero on the model's scale, as the paper does.
    within : boolean Series or array, optional
        Shuffle and score only these patients.

    Returns
    -------
    DataFrame
        One row per group and split: ``source``, ``name``, ``kind``, ``split`` and ``drop``.
    """
    if method not in ("permutation", "zeroing"):
        raise InputError(f"Importance is by 'permutation' or by 'zeroing', not by {method!r}.")
    _check_result(result)
    tests = _test_positions(result, cohort)
    if within is not None:
        chosen = cohort.patients.isin(selected(cohort.patients, within))
        tests = [test[chosen[test]] for test in tests]
    if groups is None:
        design, everybody = result.models[0].design_, [np.arange(len(cohort))]
        layers = {
            name: fit_layer(features, cohort, name, everybody)[0][0]
            for name, features in design.layers.items()
        }
        groups = input_groups(layers, design.covariates.sources_)
    tasks = [
        (model, test, [seed, k]) for k, (model, test) in enumerate(zip(result.models, tests, strict=True))
    ]
    drops = parallel_map(
        partial(_drops, cohort, groups, permutations if method == "permutation" else 0), tasks
    )
    names = pd.DataFrame([(g.source, g.name, _kind(g)) for g in groups], columns=["source", "name", "kind"])
    return pd.concat([names.assign(split=k, drop=drop) for k, drop in enumerate(drops)], ignore_index=True)


def _check_result(result: CrossValidation) -> None:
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


def _test_positions(result: CrossValidation, cohort: Cohort) -> list[np.ndarray]:
    """Find each split's test patients in the cohort, which may have them in another order."""
    check_cohort(cohort)
    tested = result.predictions
    positions = cohort.patients.get_indexer(tested["patient"])
    if (positions < 0).any():
        raise InputError(
            f"The cohort lacks the patients {some(tested['patient'][positions < 0].unique())}. Give the cohort "
            "that was cross-validated."
        )
    return [positions[tested["split"] == split] for split in range(len(result.splits))]


def _kind(group: Group) -> str:
    if not group.is_layer:
        return "covariate"
    return {WHOLE_LAYER: "layer", NO_MODULE: "other genes"}.get(group.name, "module")


def _drops(
    cohort: Cohort,
    groups: Sequence[Group],
    permutations: int,
    task: tuple[SurvivalModel, np.ndarray, list[int]],
) -> np.ndarray:
    model, test, seed = task
    if len(test) < 2 or not groups:
        return np.full(len(groups), np.nan)
    patients, rng = cohort.subset(cohort.patients[test]), np.random.default_rng(seed)
    x = model.design_.matrix(patients)
    # Every group gets the same shuffles, so that groups differ by their data and not by their luck.
    orders = np.array([rng.permutation(len(test)) for _ in range(permutations)])
    risks = []
    for group in groups:
        columns, share = model.design_.share(patients, x, group)
        risks.append(model.risk_after(x, columns, share[orders] - share if permutations else -share[None]))
    scores = concordance_index(*patients.outcome(), np.vstack([model.risk(x), *risks]).round(10))
    return (scores[0] - scores[1:]).reshape(len(groups), -1).mean(axis=1).round(12) + 0.0


def summarise(drops: pd.DataFrame, test_share: float) -> pd.DataFrame:
    """Return per group the ``mean`` drop with its corrected interval, and the ``median``; largest mean first."""
    rows = [
        (*names, *corrected_test(drop, test_share)[:3], drop.dropna().median())
        for names, drop in drops.groupby(["source", "name", "kind"], sort=False)["drop"]
    ]
    table = pd.DataFrame(rows, columns=["source", "name", "kind", "mean", "low", "high", "median"])
    return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)

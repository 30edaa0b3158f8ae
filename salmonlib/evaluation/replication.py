"""Whether the score that is learnt in one cohort tells anything in others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.loading import load_cohort
from salmonlib.data.study import defaults
from salmonlib.evaluation import module_replication
from salmonlib.evaluation.adjusting import adjusted_log_ratios
from salmonlib.evaluation.comparison import compare
from salmonlib.evaluation.cross_validation import cross_validate
from salmonlib.evaluation.overlap import training_patients
from salmonlib.evaluation.sharing import FEWEST_FEATURES, named_in_both, shared_layers, with_parts
from salmonlib.evaluation.within import FEWEST_EVENTS
from salmonlib.features.design import fit_layer
from salmonlib.features.standardiser import SELF_STANDARDISED
from salmonlib.models.base import OmicsModel
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.salmon.model import Salmon
from salmonlib.stats.pooling import Pooled, pool, ratio_and_p
from salmonlib.stats.splits import EVENTS_PER_FOLD

_RESULTS = ["patients", "events", "genes", "ratio", "low", "high", "p", "gain", "gain_low", "gain_high"]
_CIRCUMSTANCES = ["layers", "endpoint", "adjusted_for", "also_in_training", "prior", "reason"]
#: How often another cohort's patients are dealt into folds, for the gain in concordance.
_REPEATS = 3


@dataclass(frozen=True, repr=False)
class Replication:
    """What `replicate` found. `plot.replication` draws it.

    Attributes
    ----------
    cohorts : DataFrame
        A row for each other cohort, under its name. It has the ``patients`` and ``events`` judged, the shared
        ``genes`` (features, of all the shared ``layers``), and the score's hazard ``ratio`` per standard deviation
        with ``low``, ``high`` and ``p``. ``gain``, from ``gain_low`` to ``gain_high``, is the cross-validated
        concordance that the score adds to the covariates. ``endpoint``, ``adjusted_for``, ``also_in_training``
        and ``prior`` describe the test. A cohort that could not be used has a ``reason``, and no ratio.
    pooled : Pooled
        The mean ``ratio`` with its 95% interval from ``low`` to ``high``, ``p``, the number of ``cohorts``, and
        their heterogeneity: ``i_squared``, ``tau`` and ``p_heterogeneity``.
    modules : DataFrame
        For each ``layer`` and ``module`` of the training cohort: in how many ``cohorts`` it was measured, how
        many it ``holds_in`` and has the ``same_direction_in``, its adjusted ``ratio_here`` with ``low_here``
        and ``high_here``, and its pooled ``ratio`` there with ``low`` and ``high``. Its ``direction`` is "kept" or
        "reversed" if both intervals exclude 1, and otherwise "unclear".
    modules_by_cohort : DataFrame
        For each module and ``cohort``: its ``genes`` there, their mean ``correlation``, whether that ``holds``
        against random genes, and its adjusted ``ratio`` with ``low`` and ``high``.

    Examples
    --------
    >>> first, second = cohort.subset(cohort.patients[:400]), cohort.subset(cohort.patients[400:])
    >>> found = sl.replicate(sl.RidgeCox(layers=["mirna"]), first, {"second": second})
    >>> found.pooled.cohorts
    1
    """

    cohorts: pd.DataFrame
    pooled: Pooled
    modules: pd.DataFrame
    modules_by_cohort: pd.DataFrame

    def _shown(self) -> tuple[str, pd.DataFrame]:
        table = self.cohorts[["patients", "events", "genes", "ratio", "low", "high", "gain"]].round(3)
        if self.cohorts["reason"].any():
            table["reason"] = self.cohorts["reason"]
        if not self.pooled.cohorts:
            return "No cohort could be used", table
        return "Pooled hazard ratio {:.2f} ({:.2f} to {:.2f})".format(*self.pooled[:3]), table

    def __repr__(self) -> str:
        return "{}\n{}".format(*self._shown())

    def _repr_html_(self) -> str:
        heading, table = self._shown()
        html = table.reset_index().to_html(
            index=False, border=0, na_rep="", classes="tex2jax_ignore mathjax_ignore"
        )
        return f"<p>{heading}</p>{html}"


def replicate(
    model: OmicsModel, cohort: Cohort, others: Mapping[str, Cohort] | Iterable[str | Path], *, seed: int = 0
) -> Replication:
    """Learn a score in one cohort, and test it in others against their own covariates.

    For each other cohort the model is fitted here on the features that both have. Those are standardised
    within the other cohort, and only the molecular part of the score is taken. So the cohorts may differ in
    their genes, platforms, covariates and endpoints. Patients who are also in the training cohort are left out,
    and so are both cohorts' cancers from the pan-cancer prior. `validate` tests a frozen model instead.

    Parameters
    ----------
    model : Salmon, or another model of omics
        It is left as it is: copies are fitted.
    cohort : Cohort
        The training patients.
    others : dict of Cohort, or list of str
        The other cohorts by name, or what `load_cohort` takes for each. They should share no patient with one
        another. One needs 30 patients, 10 events and 5 shared features to be used.
    seed : int
        Of the folds behind each gain, and of the random genes that a module is compared with.

    Returns
    -------
    Replication
        A ratio above 1 means that a higher score goes with an earlier event there too.

    Examples
    --------
    >>> first, second = cohort.subset(cohort.patients[:400]), cohort.subset(cohort.patients[300:])
    >>> found = sl.replicate(sl.RidgeCox(layers=["mirna"]), first, {"second": second})
    >>> found.cohorts[["patients", "also_in_training"]].to_numpy().tolist()
    [[367, 100]]
    """
    if not isinstance(model, OmicsModel):
        raise InputError(
            "`replicate` takes a model of omics, such as `Salmon()`, and then the training cohort."
        )
    check_cohort(cohort)
    recipe, everybody = model.recipe(cohort), [np.arange(len(cohort))]
    modules = {
        name: fit_layer(features, cohort, name, everybody, recipe.device)[0][0].genes()
        for name, features in recipe.layers.items()
    }
    rows, measured = {}, {}
    for name, other in _by_name(others).items():
        rows[name], judged = _in_one_cohort(model, cohort, other, list(recipe.layers), seed)
        measured[name] = module_replication.measure_modules(
            judged, modules if rows[name]["reason"] == "" else {}, seed
        )

    table = pd.DataFrame(
        list(rows.values()), pd.Index(rows, name="cohort"), [*_RESULTS, *_CIRCUMSTANCES, "error"]
    )
    used = table[table["reason"] == ""]
    elsewhere = pd.concat(measured, names=["cohort"]).reset_index("cohort").reset_index(drop=True)
    shared = {layer: each for layer, each in modules.items() if layer in set(elsewhere["layer"])}
    return Replication(
        cohorts=table.drop(columns="error"),
        pooled=pool(np.log(used["ratio"]), used["error"]),
        modules=module_replication.summarise_modules(
            module_replication.measure_modules(cohort, shared, seed), elsewhere
        ),
        modules_by_cohort=module_replication.with_ratios(elsewhere),
    )


def _by_name(others: Any) -> dict[str, Cohort]:
    if isinstance(others, Cohort | str | Path):
        others = [others]
    if not isinstance(others, Mapping):
        listed = list(others)
        names = [each.origin.name if isinstance(each, Cohort) else str(each) for each in listed]
        if len(set(names)) < len(names):
            raise InputError(
                'Two of the other cohorts have one name. Name each: `{"first": one, "second": another}`.'
            )
        others = dict(zip(names, listed, strict=True))
    if not others:
        raise InputError('Give `replicate` at least one other cohort, as in `{"second": other}`.')
    loaded = {
        name: load_cohort(each) if isinstance(each, str | Path) else each for name, each in others.items()
    }
    for name, other in loaded.items():
        check_cohort(other)
        if other.time is None:
            raise InputError(f"The cohort {name!r} has no outcomes, so nothing can be replicated in it.")
    return loaded


def _in_one_cohort(
    model: OmicsModel, cohort: Cohort, other: Cohort, layers: list[str], seed: int
) -> tuple[dict[str, Any], Cohort]:
    """Return one cohort's row, and those of its patients who were judged, with the shared layers."""
    shared = shared_layers(cohort, other, layers)
    kinds = {name: cohort.kinds[name] for name in shared}
    other = with_parts(other, layers=shared, kinds=kinds)
    row: dict[str, Any] = {
        "patients": 0,
        "events": 0,
        "genes": sum(table.shape[1] for table in shared.values()),
        "layers": ", ".join(shared),
        "endpoint": other.endpoint.name,
        "adjusted_for": ", ".join(map(str, other.clinical)),
        "also_in_training": 0,
        "prior": False,
    }
    if not shared:
        return row | {"reason": f"No layer has {FEWEST_FEATURES} features in both cohorts."}, other

    training = {name: cohort.layers[name][table.columns] for name, table in shared.items()}
    fitted = _adapted(model, list(shared), other).fit(with_parts(cohort, layers=training, kinds=kinds))
    in_training = training_patients(fitted, other)[0].index.union(named_in_both(cohort, other), sort=False)
    other = other.subset(other.patients[other.coverage().any(axis=1) & ~other.patients.isin(in_training)])
    row |= {"patients": len(other), "events": other.event.sum(), "also_in_training": len(in_training)}
    row["prior"] = bool(fitted.design_.prior)
    if len(other) < SELF_STANDARDISED or row["events"] < FEWEST_EVENTS:
        needed = f"{SELF_STANDARDISED} patients and {FEWEST_EVENTS} {other.endpoint.events}"
        return row | {"reason": f"It needs {needed} that are not in the training cohort."}, other

    # With every covariate missing, all patients get the training patients' typical ones.
    blank = {part: getattr(cohort, part).iloc[:0].reindex(other.patients) for part in ("clinical", "burdens")}
    try:
        design = fitted.design_.standardised_on(other)
    except InputError as error:  # Too few of its patients have one of the layers.
        return row | {"reason": str(error)}, other
    score = fitted.risk(design.matrix(with_parts(other, **blank)))
    ((log_ratio, row["error"]),) = adjusted_log_ratios(other, score[:, None])
    if np.isnan(log_ratio):
        return row | {"reason": "The model gives all of its patients the same molecular score."}, other
    row |= zip(("ratio", "low", "high", "p"), ratio_and_p(log_ratio, row["error"]), strict=True)
    row |= zip(("gain", "gain_low", "gain_high"), _gain(other, score, seed), strict=True)
    return row | {"reason": ""}, other


def _adapted(model: OmicsModel, layers: list[str], other: Cohort) -> OmicsModel:
    """Return the model for only these layers, with nothing of the other cohort's cancer in its prior."""
    changes: dict[str, Any] = {"layers": layers}
    for name, value in model.get_params(deep=False).items():
        if isinstance(value, Mapping):
            changes[name] = {layer: each for layer, each in value.items() if layer in layers}
    if isinstance(model, Salmon):
        cancers = other.cancers()
        changes["prior"] = model.prior and bool(cancers.notna().all())
        changes["prior_without"] = [*np.ravel(model.prior_without).tolist(), *cancers.dropna().unique()]
    return model.unfitted().set_params(**changes)


def _gain(other: Cohort, score: np.ndarray, seed: int) -> tuple[float, ...]:
    """Cross-validate the cohort's own clinical model with the score and without it."""
    plain = with_parts(other, layers={}, kinds={})
    scored = with_parts(plain, clinical=plain.clinical.assign(**{"replicated score": score}))
    folds = min(defaults.FOLDS, other.event.sum() // EVENTS_PER_FOLD)
    results = (
        cross_validate(ClinicalCox(), each, folds, repeats=_REPEATS, seed=seed) for each in (scored, plain)
    )
    return compare(*results)[:3]

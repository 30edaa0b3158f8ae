"""Judging a model on patients, or cell lines, that it has not seen."""

from collections.abc import Iterable, Sequence
from typing import Any

from salmonlib.core.cache import Cache, recalled
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.parallel import workers
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.screen import DrugScreen
from salmonlib.data.study import defaults
from salmonlib.evaluation.drug_result import DrugResult
from salmonlib.evaluation.folds import line_splits, patient_splits
from salmonlib.evaluation.result import MEASURES, score_folds
from salmonlib.models.drug_base import DrugModel
from salmonlib.models.estimator import Model
from salmonlib.stats.curves import usable_horizon
from salmonlib.stats.splits import Split


def cross_validate(
    model: Model,
    cohort: Cohort | DrugScreen,
    cv: int | Iterable[Split] = defaults.FOLDS,
    *,
    repeats: int = 1,
    seed: int = 0,
    split: str = "stratified",
    measures: Sequence[str] = ("concordance",),
    horizon: float | None = None,
    tissue: str = "all",
    other_tissues: bool = True,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    cache: Cache | None = None,
) -> Any:
    """Fit the whole pipeline on each training set, and score it on the patients or lines left out.

    Parameters
    ----------
    model : model
        Of survival, of risk classes or of drug response. It is left as it is: copies are fitted.
    cohort : Cohort or DrugScreen
        A screen for a drug model, and a cohort for any other.
    cv : int, or list of (train, test) position arrays
        The number of folds, or the splits themselves, such as the ``splits`` of another result.
    repeats : int
        How often the patients are dealt into folds.
    seed : int
        The seed of those deals.
    split : {"stratified", "batch"}
        ``stratified`` gives every fold its share of the events, and ``batch`` holds out whole batches.
    measures : list of str
        Beside Harrell's ``concordance``: ``uno``, time-dependent ``auc`` and the integrated ``brier`` score.
    horizon : float, optional
        The month up to which those three are taken, and by which a probability of the event is predicted.
        They take five years by default, if the follow-up allows.
    tissue : str
        For a screen, the tissue whose lines are held out, each with all of its responses.
    other_tissues : bool
        For a screen, whether the lines of other tissues join the training lines.
    n_jobs : int, optional
        Cores to use; by default all. It does not change the result.
    scheduler : str, optional
        The address of a Dask scheduler that runs the folds.
    cache : Cache, optional
        A cache other than the one that `use_cache` turns on.

    Returns
    -------
    CrossValidation or DrugResult
        For a cohort and for a screen. Both have ``scores``, and `compare` and the plots take them.

    Examples
    --------
    >>> result = sl.cross_validate(sl.ClinicalCox(), cohort, cv=3, measures=["auc"])
    >>> list(result.summary().index)
    ['concordance', 'auc']
    """
    model = _checked_model(model, cohort).unfitted()
    names = _checked_measures(measures)
    if isinstance(cohort, DrugScreen):
        if (repeats, split, names, horizon) != (1, "stratified", ["concordance"], None):
            raise InputError("`repeats`, `split`, `measures` and `horizon` are for patients: leave them out.")
        splits = line_splits(cohort, cv, seed, tissue, other_tissues)
    else:
        if (tissue, other_tissues) != ("all", True):
            raise InputError("`tissue` and `other_tissues` are for a drug screen: leave them out.")
        if horizon is not None or len(names) > 1:
            horizon = usable_horizon(*cohort.outcome(), horizon)
        splits = patient_splits(cohort, cv, repeats, seed, split)

    with workers(n_jobs, scheduler):
        rows = [part.astype("int64").tobytes() for pair in splits for part in pair]
        key = [model, cohort, rows, model._downloaded(cohort)]
        folds = recalled("folds", key, lambda: model._fit_folds(cohort, splits, cache), cache)

    if isinstance(cohort, DrugScreen):
        return DrugResult.from_folds(model, cohort, splits, folds)
    return score_folds(model, cohort, splits, folds, names, horizon)


def _checked_model(model: object, data: object) -> Model:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Make a model of it: `{model.__name__}()`.")
    if not isinstance(model, Model):
        raise InputError(
            f"`cross_validate` takes a model, such as `Salmon()`, and then a cohort or a screen. Its first "
            f"argument is a {type(model).__name__}."
        )
    if not isinstance(model, DrugModel):
        check_cohort(data)
    elif not isinstance(data, DrugScreen):
        raise InputError(
            f"{type(model).__name__} predicts drug response, so it needs a DrugScreen, and was given a "
            f"{type(data).__name__}. Make one with `load_drug_screen`."
        )
    return model


def _checked_measures(measures: Sequence[str]) -> list[str]:
    names = [measures] if isinstance(measures, str) else measures
    for name in names:
        if name not in MEASURES:
            raise InputError(f"There is no measure {name!r}. {suggest(name, MEASURES)}")
    return list(dict.fromkeys(["concordance", *names]))

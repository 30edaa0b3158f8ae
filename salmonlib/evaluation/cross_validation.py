"""Judging a model on patients that it has not seen."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pandas as pd

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.matching import ROW_NUMBER
from salmonlib.core.parallel import workers
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.models.base import SurvivalModel
from salmonlib.stats.concordance import concordance_index
from salmonlib.stats.curves import usable_horizon
from salmonlib.stats.measures import auc_at, integrated_brier, uno_concordance
from salmonlib.stats.splits import Split, make_splits

#: Each takes a test fold's times, events, risks, survival (patients, months) and those months.
MEASURES: dict[str, Callable[..., float]] = {
    "concordance": lambda time, event, risk, survival, months: concordance_index(time, event, risk),
    "uno": lambda time, event, risk, survival, months: uno_concordance(time, event, risk, months[-1]),
    "auc": lambda time, event, risk, survival, months: auc_at(time, event, risk, months[-1]),
    "brier": lambda time, event, risk, survival, months: integrated_brier(time, event, survival, months),
}
_BRIER_POINTS = 12


@dataclass
class CrossValidation:
    """What `cross_validate` found.

    Attributes
    ----------
    scores : DataFrame
        One row per split: ``split``, ``repeat``, ``fold`` (all counted from 0), ``patients``, ``events``, and
        the measures. A test fold with no comparable pair has no concordance.
    predictions : DataFrame
        One row per test patient and split: ``patient``, ``split``, ``repeat``, ``fold``,
        ``time``, ``event``, ``risk``, ``high_risk`` (above the training median) and, given a horizon,
        ``probability`` of the event by then.
    models : list
        The model fitted on each split's training patients.
    splits : list of (train, test) positions
    horizon : float or None
        The month at which the probabilities, and all measures but the concordance, were taken.
    """

    scores: pd.DataFrame
    predictions: pd.DataFrame
    models: list[SurvivalModel]
    splits: list[Split]
    horizon: float | None = None

    @property
    def test_share(self) -> float:
        """The mean share of a split's patients that is held out."""
        return float(np.mean([len(test) / (len(train) + len(test)) for train, test in self.splits]))

    def _summary(self) -> pd.DataFrame:
        return (
            self.scores[self.scores.columns.intersection(list(MEASURES))].agg(["mean", "std", "min", "max"]).T
        )

    def __repr__(self) -> str:
        return f"Cross-validation over {len(self.splits)} splits\n{self._summary().round(3)}"

    def _repr_html_(self) -> str:
        return f"<p>Cross-validation over {len(self.splits)} splits</p>{self._summary().round(3).to_html(border=0)}"


def cross_validate(
    model: SurvivalModel,
    cohort: Cohort,
    cv: int | Iterable[Split] = 5,
    *,
    repeats: int = 1,
    seed: int = 0,
    measures: Sequence[str] = ("concordance",),
    horizon: float | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    cache: Cache | None = None,
) -> CrossValidation:
    """Fit the whole pipeline on each training set, and score it on the patients left out.

    Parameters
    ----------
    cv : int, or list of (train, test) position arrays
        A number makes folds stratified by event, ``repeats`` times over, from ``seed``.
    measures : list of str
        Beside Harrell's ``concordance``: ``uno``, time-dependent ``auc`` and the integrated ``brier`` score.
    horizon : float, optional
        The month up to which those three are taken; by default five years, if the follow-up allows.
    n_jobs, scheduler
        Cores to use (by default all), or the address of a Dask scheduler. Neither changes the result.
    cache : Cache, optional
        Lets several models share each fold's modules.
    """
    _check_arguments(model, cohort)
    time, event = cohort.outcome()
    measures = list(dict.fromkeys(["concordance", *([measures] if isinstance(measures, str) else measures)]))
    for name in measures:
        if name not in MEASURES:
            raise InputError(f"There is no measure {name!r}. {suggest(name, MEASURES)}")
    months = np.zeros(0)
    if horizon is not None or len(measures) > 1:
        months = np.linspace(0, usable_horizon(time, event, horizon), _BRIER_POINTS + 1)
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        splits = _checked(cv, len(cohort))
    else:
        splits = make_splits(event, _whole("cv", cv), _whole("repeats", repeats), seed)
    with workers(n_jobs, scheduler):
        fitted = model.fit_with_inputs(cohort, [train for train, _ in splits], cache)

    scores, predictions = [], []
    for (trained, x), (_, test) in zip(fitted, splits, strict=True):
        risk = trained.risk(x[test])
        predictions.append(
            {"time": time[test], "event": event[test], "risk": risk, "high_risk": risk > trained.cut_}
        )
        survival = None
        if len(months):
            survival = trained.survival(x[test], months)
            predictions[-1]["probability"] = 1 - survival[:, -1]
        found = {name: MEASURES[name](time[test], event[test], risk, survival, months) for name in measures}
        scores.append({"patients": len(test), "events": event[test].sum()} | found)

    numbers, tests = _numbering(splits, len(cohort)), [test for _, test in splits]
    tested = numbers.loc[numbers.index.repeat([len(test) for test in tests])].reset_index(drop=True)
    tested.insert(0, "patient", cohort.patients[np.concatenate(tests)])
    columns = {name: np.concatenate([part[name] for part in predictions]) for name in predictions[0]}
    tested = tested.assign(**columns).rename_axis(ROW_NUMBER)
    return CrossValidation(
        numbers.join(pd.DataFrame(scores)),
        tested,
        [trained for trained, _ in fitted],
        splits,
        float(months[-1]) if len(months) else None,
    )


def _check_arguments(model: object, cohort: object) -> None:
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Make a model of it: `{model.__name__}()`.")
    if not hasattr(model, "fit_with_inputs"):
        raise InputError(
            f"`cross_validate` takes a model of survival, such as `Salmon()`, and then a cohort. Its first "
            f"argument is a {type(model).__name__}. For drug models, use `cross_validate_drugs`."
        )
    check_cohort(cohort)


def _whole(name: str, value: object) -> int:
    if not (isinstance(value, int | float | np.number) and value >= 1 and float(value).is_integer()):
        splits = ", or a list of (train, test) positions" if name == "cv" else ""
        raise InputError(f"`{name}` cannot be {value!r}. Give a whole number above zero{splits}.")
    return int(value)


def _checked(cv: Iterable[Split], patients: int) -> list[Split]:
    pairs = list(cv)
    if not pairs or not all(isinstance(pair, Sized) and len(pair) == 2 for pair in pairs):
        raise InputError(
            "`cv` holds no splits. Give a number of folds, or a list of (train, test) positions."
        )
    splits = [(np.asarray(train), np.asarray(test)) for train, test in pairs]
    for number, (train, test) in enumerate(splits):
        for part in (train, test):
            if part.dtype.kind not in "iu" or not len(part) or part.min() < 0 or part.max() >= patients:
                raise InputError(f"Split {number} must be two arrays of positions from 0 to {patients - 1}.")
        if np.bincount(train, minlength=patients)[test].any():
            raise InputError(f"Split {number} has patients in both its training and its test set.")
    return splits


def _numbering(splits: Sequence[Split], patients: int) -> pd.DataFrame:
    """Number the splits. A new repeat starts when a patient is tested again."""
    rows, seen, repeat, first = [], np.zeros(patients, bool), 0, 0
    for number, (_, test) in enumerate(splits):
        if seen[test].any():
            seen[:], repeat, first = False, repeat + 1, number
        seen[test] = True
        rows.append((number, repeat, number - first))
    return pd.DataFrame(rows, columns=["split", "repeat", "fold"])

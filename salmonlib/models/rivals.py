"""The models that SALMON is compared with. All get its inputs, and are tuned inside the training patients."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

import numpy as np

from salmonlib.core.errors import InputError, suggest
from salmonlib.core.parallel import parallel_map
from salmonlib.core.storable import Storable
from salmonlib.data.cohort import Cohort
from salmonlib.data.study import defaults
from salmonlib.features.design import Design, Recipe
from salmonlib.models.base import OmicsModel, Training
from salmonlib.models.clinical import NEARLY_FREE
from salmonlib.models.cox import fit_cox, partial_likelihood
from salmonlib.models.solvers.network import Network, torch_start
from salmonlib.models.solvers.trainer import Job, Schedule
from salmonlib.models.solvers.tuning import Ensemble, best_of, try_candidates
from salmonlib.models.survival_forest import SurvivalForest
from salmonlib.stats.splits import inner_splits

#: The decay of a perceptron's other weights, like the tuned one in units of log likelihood.
_LIGHT_DECAY = 3.0
#: Its dependency ecos may need a compiler, and the elastic net does not use it.
INSTALL_RIVALS = "Run `pip install --no-deps scikit-survival`"


def has_scikit_survival() -> bool:
    """Say whether the optional library behind `ElasticNetCox` can be imported."""
    try:
        import_module("sksurv")
    except ImportError:
        return False
    return True


def _spread(design: Design) -> np.ndarray:
    """Return the size of each input as a penalty should see it: minor components are small, all else is 1."""
    spread = np.ones(len(design.centre))
    for name, layer in design.layers.items():
        components = design.span(name)[len(layer.modules_) :]
        spread[components] = layer.spread_
    return spread


@dataclass
class Linear(Storable):
    """A linear predictor."""

    coefficients: np.ndarray

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return one risk per row."""
        return (x * self.coefficients).sum(axis=1)


@dataclass(kw_only=True, eq=False, repr=False)
class _Perceptron(OmicsModel):
    """One branch over all the inputs. The decay of the omics' weights is chosen by inner partial likelihood.

    A single decay for all weights would have to silence the covariates along with the noise.
    """

    decays: Sequence[float] = (10, 40, 160, 640, 5000)
    epochs: int = defaults.EPOCHS
    learning_rate: float = 0.01
    dropout: float = 0.0

    def _shape(self, inputs: int) -> tuple[tuple[int, ...], str]:
        raise NotImplementedError

    def learn(self, trainings: Sequence[Training]) -> list[Ensemble]:
        """Train every decay on every training set and its inner folds."""
        schedule = Schedule(self.epochs, dropout=self.dropout, seed=self.seed)
        jobs = [[self._job(training)] for training in trainings]
        trials = try_candidates(jobs, schedule, self.inner_folds, partial_likelihood)
        return [best_of(trial) for trial in trials]

    def _job(self, training: Training) -> Job:
        """Make the network once for each decay, all from the same starting weights."""
        design, x, time, event = training
        patients, inputs = x.shape
        units, activation = self._shape(inputs)
        start = torch_start(0, ((inputs, *units),), self.seed)
        weights = {name: value.repeat(len(self.decays), axis=0) for name, value in start.items()}
        step: dict[str, Any] = dict.fromkeys(weights, self.learning_rate)
        ridge: dict[str, Any] = dict.fromkeys(weights, _LIGHT_DECAY / patients)

        # Scaling the first layer by the spread equals giving the network the components at their own sizes.
        first, spread = "0.0.weight", _spread(design)
        decay = np.where(design.is_clinical(), _LIGHT_DECAY, np.reshape(self.decays, (-1, 1, 1)))
        weights[first] = weights[first] * spread
        step[first] = self.learning_rate * spread
        ridge[first] = decay / patients / spread**2
        network = Network(np.arange(0), [np.arange(inputs)], weights, activation)
        return Job(network, x, time, event, step, ridge)


@dataclass(kw_only=True, eq=False, repr=False)
class CoxNnet(_Perceptron):
    """Cox-nnet (Ching et al. 2018): one tanh layer of about the square root of the inputs, with ridge.

    It takes the parameters of `OmicsModel`, and these.

    Parameters
    ----------
    decays : list of float
        The decays of the omics' weights that are tried on inner folds, in units of log likelihood.
    epochs : int
        Passes over the training patients.
    learning_rate : float
        Adam's first step.
    dropout : float
        The share of hidden units that are dropped in each step.

    Examples
    --------
    >>> risk = sl.CoxNnet(layers=["mirna"], epochs=20, inner_folds=2).fit(cohort).predict(cohort)
    """

    label = "Cox-nnet"

    def _shape(self, inputs: int) -> tuple[tuple[int, ...], str]:
        return (max(2, round(inputs**0.5)),), "tanh"


@dataclass(kw_only=True, eq=False, repr=False)
class DeepSurv(_Perceptron):
    """DeepSurv (Katzman et al. 2018): a ReLU perceptron with dropout and weight decay.

    It takes the parameters of `OmicsModel`, and these.

    Parameters
    ----------
    decays, epochs, learning_rate, dropout
        As in `CoxNnet`.
    units : list of int
        Units in each hidden layer.

    Examples
    --------
    >>> model = sl.DeepSurv(layers=["mirna"], units=[8], epochs=20, inner_folds=2)
    >>> risk = model.fit(cohort).predict(cohort)
    """

    label = "DeepSurv"

    units: Sequence[int] = (16, 16)
    dropout: float = 0.1

    def _shape(self, inputs: int) -> tuple[tuple[int, ...], str]:
        return tuple(self.units), "relu"


def _best_on_path(
    training: Training, folds: int, seed: int, path: Callable[[np.ndarray], np.ndarray]
) -> Linear:
    """Choose a penalty by inner partial likelihood. ``path(rows)`` fits a row of coefficients for each penalty."""
    _, x, time, event = training
    whole = path(np.arange(len(x)))
    scores = np.zeros(len(whole))
    for rows, held in inner_splits(event, folds, seed):
        scores += partial_likelihood(path(rows) @ x[held].T, time[held], event[held])
    return Linear(whole[np.nan_to_num(scores, nan=-np.inf).argmax()])


@dataclass(kw_only=True, eq=False, repr=False)
class RidgeCox(OmicsModel):
    """Ridge Cox regression on the layers' principal components, with the clinical terms left free.

    A layer that came as eigengenes enters as it is: ridge on those equals ridge on all their components.
    It takes the parameters of `OmicsModel`, and this.

    Parameters
    ----------
    strengths : list of float
        The prior standard deviations of the omics' log hazard that are tried on inner folds.

    Examples
    --------
    >>> risk = sl.RidgeCox(layers=["mirna"], strengths=[0.1, 0.4]).fit(cohort).predict(cohort)
    """

    label = "Ridge Cox on components"

    strengths: Sequence[float] = (0.02, 0.1, 0.2, 0.4, 0.8, 1.6)

    def learn(self, trainings: Sequence[Training]) -> list[Linear]:
        """Choose the penalty for each training set."""
        return parallel_map(self._learn_one, trainings)

    def _learn_one(self, training: Training) -> Linear:
        design, x, time, event = training
        spread, clinical = _spread(design), design.is_clinical()
        for name, layer in design.layers.items():
            if len(layer.spread_):  # It has components, so its modules are left out.
                spread[design.span(name)[: len(layer.modules_)]] = 0
        used = spread > 0
        share = spread[used] / (np.linalg.norm(spread[~clinical]) or 1)

        def path(rows: np.ndarray) -> np.ndarray:
            coefficients = np.zeros((len(self.strengths), len(used)))
            inputs, previous = x[np.ix_(rows, used)], None
            for k, strength in enumerate(self.strengths):
                ridge = np.where(clinical[used], NEARLY_FREE, (strength * share) ** -2)
                coefficients[k, used] = previous = fit_cox(inputs, time[rows], event[rows], ridge, previous)
            return coefficients

        return _best_on_path(training, self.inner_folds, self.seed, path)


@dataclass(kw_only=True, eq=False, repr=False)
class ElasticNetCox(OmicsModel):
    """Elastic-net Cox regression (Simon et al. 2011) by scikit-survival, with the clinical terms nearly free.

    Twelve penalties are tried on inner folds. It takes the parameters of `OmicsModel`, and this.

    Parameters
    ----------
    l1_ratio : float in (0, 1]
        The lasso's share of the penalty.

    Examples
    --------
    >>> risk = sl.ElasticNetCox(layers=["mirna"], l1_ratio=1.0).fit(cohort).predict(cohort)
    """

    label = "Elastic-net Cox"
    needs_scikit_survival = True

    l1_ratio: float = 0.5

    def recipe(self, cohort: Cohort) -> Recipe:
        """Refuse to start without scikit-survival. This is the first step of every fit."""
        if not has_scikit_survival():
            raise InputError(
                f"{type(self).__name__} needs scikit-survival, which is not installed. {INSTALL_RIVALS}, "
                "or choose another model, such as RidgeCox."
            )
        return super().recipe(cohort)

    def learn(self, trainings: Sequence[Training]) -> list[Linear]:
        """Choose the penalty for each training set."""
        # The ends of a path are meant to be useless: all zeros at one, and no convergence at the other.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return parallel_map(self._learn_one, trainings)

    def _learn_one(self, training: Training) -> Linear:
        from sksurv.linear_model import CoxnetSurvivalAnalysis
        from sksurv.util import Surv

        design, x, time, event = training
        spread, factor = _spread(design), np.where(design.is_clinical(), 0.02, 1)
        # An input of pure noise has a score of about sqrt(events) / patients; the path runs around that.
        alphas = np.geomspace(4, 0.4, 12) * np.sqrt(event.sum()) / len(x) / self.l1_ratio * factor.mean()
        net = CoxnetSurvivalAnalysis(alphas=alphas, l1_ratio=self.l1_ratio, penalty_factor=factor, tol=1e-5)

        def path(rows: np.ndarray) -> np.ndarray:
            found = net.fit(x[rows] * spread, Surv.from_arrays(event[rows], time[rows])).coef_.T * spread
            return found[np.minimum(np.arange(len(alphas)), len(found) - 1)]  # A saturated path stops early.

        return _best_on_path(training, self.inner_folds, self.seed, path)


#: The rivals, by the keys that the parameter ``rivals`` takes. The book shows each under its ``label``.
RIVALS: dict[str, Any] = {
    "ridge": RidgeCox,
    "elastic-net": ElasticNetCox,
    "cox-nnet": CoxNnet,
    "deepsurv": DeepSurv,
    "forest": SurvivalForest,
}


def rival_names(names: Iterable[str] | None = None) -> list[str]:
    """Return these keys in the order of `RIVALS`, or all its keys for None. A wrong one is refused."""
    if names is None:
        return list(RIVALS)
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in RIVALS:
            raise InputError(f"There is no model {name!r} among the rivals. {suggest(name, RIVALS)}")
    return [name for name in RIVALS if name in names]


def make_rivals(names: Iterable[str] | None = None, **settings: Any) -> dict[str, OmicsModel]:
    """Make the rivals that this installation can run, unfitted.

    Parameters
    ----------
    names : list of str, optional
        Keys of `RIVALS`; by default all. Without scikit-survival, those that need it are left out.
    **settings
        Arguments of the models. Each rival is given those that it takes: all take ``seed``, and only the
        forest takes ``trees``. One that no rival takes is refused.

    Returns
    -------
    dict of OmicsModel
        By key, in the order of `RIVALS`. A model's ``label`` is its name for a table or a figure.

    Examples
    --------
    >>> rivals = sl.make_rivals(["deepsurv", "ridge"], epochs=20, seed=1)
    >>> {model.label: model for model in rivals.values()}
    {'Ridge Cox on components': RidgeCox(seed=1), 'DeepSurv': DeepSurv(epochs=20, seed=1)}
    """
    takes = {name: {field.name for field in fields(rival)} for name, rival in RIVALS.items()}
    known = set().union(*takes.values())
    for key in settings:
        if key not in known:
            raise InputError(f"No rival takes the argument {key!r}. {suggest(key, sorted(known))}")
    models = {}
    for name in rival_names(names):
        if has_scikit_survival() or not RIVALS[name].needs_scikit_survival:
            models[name] = RIVALS[name](**{key: settings[key] for key in takes[name] & settings.keys()})
    return models

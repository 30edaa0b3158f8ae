"""SALMON (Huang et al. 2019): co-expression modules into a Cox network."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.data.study import defaults
from salmonlib.features.design import Design, Recipe
from salmonlib.features.prior import Prior
from salmonlib.models.base import ByLayer, OmicsModel, Training, for_layer
from salmonlib.models.cox import partial_likelihood
from salmonlib.models.salmon.averaging import Task, average_candidates
from salmonlib.models.salmon.prior import NOT_WANTED, pan_cancer_prior
from salmonlib.models.solvers.network import Network, torch_start
from salmonlib.models.solvers.trainer import Job, Schedule
from salmonlib.models.solvers.tuning import Ensemble, best_of, try_candidates
from salmonlib.stats.splits import inner_splits

#: The learning rates that the paper's code tries.
PUBLISHED_RATES = tuple((10 ** np.arange(-4, -1, 0.3)).tolist())
#: The L1 penalty of the paper's code.
_PUBLISHED_LASSO = 1e-5
#: With ``select``, how often each input is shuffled in each inner fold.
_SHUFFLES = 5


@dataclass(kw_only=True, eq=False, repr=False)
class Salmon(OmicsModel):
    """SALMON (Huang et al. 2019): a small branch per layer, and the covariates straight into a Cox head.

    The default is made hard to overfit. Its candidates add omics to the clinical Cox model, and differ in which
    layers they add, how they read them, and how strongly they are shrunk. They are averaged by their evidence.
    `as_published` gives the paper's network instead. It takes the parameters of `OmicsModel`, and these.

    Parameters
    ----------
    prior : bool
        Start from the pan-cancer prior, a score of the mRNA that was learnt from TCGA's other cancers. It needs
        the cohort's cancer, 100 known genes and a download; `prior_` says if it was off, and why.
    prior_without : list of str
        TCGA's codes of cancers that the prior leaves out beside the cohort's own, so that the model can be
        validated on them.
    hidden : int or dict by layer, optional
        Hidden units in a branch; by default 4 for miRNA and 8 for other layers.
    epochs : int
        Passes over the training patients, for the candidates that have hidden units.
    ensemble : int
        Random starts of each candidate that has hidden units.
    select : bool
        Train again on only those inputs whose shuffling hurts the inner folds' likelihood.
    published : bool
        Train the paper's network. `as_published` sets this and the next three.
    learning_rate : float or list of float, optional
        For the paper's network only.
    batch_size : int, optional
        Patients in a step; by default all.
    scaling : {"standard", "minmax", "none"}
        How the network's inputs are scaled, by the training patients.

    Examples
    --------
    >>> train, new = cohort.subset(cohort.patients[:600]), cohort.subset(cohort.patients[600:])
    >>> model = sl.Salmon(layers=["mirna"], epochs=20, inner_folds=2).fit(train)
    >>> risk = model.predict(new)
    >>> sl.concordance_index(new.time, new.event, risk) > 0.6
    True
    >>> weight_by_view = model.candidates_.groupby("view")["weight"].sum()
    """

    label = "SALMON"

    prior: bool = True
    prior_without: Sequence[str] = ()
    hidden: ByLayer = None
    epochs: int = defaults.EPOCHS
    ensemble: int = defaults.ENSEMBLE
    select: bool = False
    published: bool = False
    learning_rate: float | Sequence[float] | None = None
    batch_size: int | None = None
    scaling: str = "standard"

    @classmethod
    def as_published(cls, learning_rate: float | Sequence[float] | None = None, **changes: Any) -> Self:
        """Return the network of the authors' code, with everything fitted on the training patients only.

        That is eigengenes scaled to [0, 1], sigmoid units and output, and Adam on Breslow's likelihood in
        batches of 256 with a small L1 penalty.

        Parameters
        ----------
        learning_rate : float or list of float, optional
            Of several, the one with the best concordance on inner folds is kept. By default they are the
            authors' ten, from 0.0001 to 0.05.
        **changes
            Other parameters of `Salmon`.

        Returns
        -------
        Salmon
            Unfitted.
        """
        paper = cls(
            published=True, prior=False, clip=0.0, components=0, batch_size=256, scaling="minmax", seed=666
        )
        return replace(paper, learning_rate=learning_rate, **changes)

    def recipe(self, cohort: Cohort) -> Recipe:
        """Take the inputs of any omics model, and the prior. The paper takes the logarithm of only one burden."""
        recipe = super().recipe(cohort)
        recipe.scaling, recipe.prior = self.scaling, self._prior(cohort)
        if self.published:
            recipe.logged = [name for name in recipe.burdens if name == "CNB"]
        return recipe

    def _prior(self, cohort: Cohort) -> Prior:
        if self.published or not self.prior:
            return NOT_WANTED
        return pan_cancer_prior(cohort, super().recipe(cohort).layers, np.ravel(self.prior_without))

    def _downloaded(self, data: Cohort) -> bool:
        prior = self._prior(data)
        if prior.unavailable:
            warnings.warn(repr(prior), stacklevel=3)
        return bool(prior)

    def learn(self, trainings: Sequence[Training]) -> list[Ensemble]:
        """Fit and average the candidates of every training set."""
        if self.published:
            return self._learn_as_published(trainings)
        if self.learning_rate is not None:
            raise InputError(
                "Only Salmon.as_published takes a learning rate; the default sets its own steps."
            )
        tasks = [Task(each, np.ones(each.x.shape[1], bool), self.units(each.design)) for each in trainings]
        if self.select:
            tasks = [task._replace(allowed=self._useful_inputs(task)) for task in tasks]
        return self._average(tasks)

    @property
    def prior_(self) -> Prior:
        """The pan-cancer prior's ``weights`` and ``cancers``. If it was off it is false, and has a ``reason``."""
        return (
            Prior(reason="The model was saved before there was one.")
            if self.design_.prior is None
            else self.design_.prior
        )

    @property
    def candidates_(self) -> pd.DataFrame:
        """The default's candidates, each with its ``gain`` in log evidence and its ``weight``."""
        return self.learnt_.notes["candidates"]

    @property
    def kept_(self) -> np.ndarray:
        """Which columns of the design the default was trained on: all, unless ``select`` is set."""
        return self.learnt_.notes["kept"]

    def units(self, design: Design) -> dict[str, int]:
        """Return the number of hidden units in each layer's branch."""
        return {
            name: for_layer(self.hidden, name, 4 if "mirna" in (name, features.kind) else 8)
            for name, features in design.layers.items()
        }

    def _average(self, tasks: Sequence[Task]) -> list[Ensemble]:
        schedule = Schedule(self.epochs, self.batch_size, seed=self.seed)
        return average_candidates(tasks, schedule, self.ensemble, self.inner_folds)

    def _useful_inputs(self, task: Task) -> np.ndarray:
        """Mark the inputs whose shuffling lowers the likelihood of the inner folds' held-out patients."""
        training, rng = task.training, np.random.default_rng(self.seed)
        splits = inner_splits(training.event, self.inner_folds, self.seed)
        if not splits:
            return task.allowed
        ensembles = self._average([task._replace(training=training.only(rows)) for rows, _ in splits])
        width = len(task.allowed)
        loss = np.zeros(width)
        for ensemble, (_, held_out) in zip(ensembles, splits, strict=True):
            _, x, time, event = training.only(held_out)
            changes = np.stack([rng.permutation(x) - x for _ in range(_SHUFFLES)])
            risks = [ensemble.risk_after(x, np.array([k]), changes[..., [k]]) for k in range(width)]
            shuffled = partial_likelihood(risks, time, event).mean(axis=1)
            loss += partial_likelihood(ensemble.risk(x), time, event) - shuffled
        return loss > 1e-9

    def _learn_as_published(self, trainings: Sequence[Training]) -> list[Ensemble]:
        rates = np.atleast_1d(PUBLISHED_RATES if self.learning_rate is None else self.learning_rate)
        jobs = [[self._published_job(training, rates)] for training in trainings]
        schedule = Schedule(self.epochs, self.batch_size, ties="breslow", anneal=False, seed=self.seed)
        return [best_of(trial) for trial in try_candidates(jobs, schedule, self.inner_folds, _concordance)]

    def _published_job(self, training: Training, rates: np.ndarray) -> Job:
        """Make the paper's network once for each learning rate, all from the same starting weights."""
        design, x, time, event = training
        direct, units = design.span(None), self.units(design)
        branches = {name: design.span(name) for name, features in design.layers.items() if features.names_}
        sizes = tuple((len(columns), units[name]) for name, columns in branches.items())
        weights: dict[str, Any] = {}
        step: dict[str, Any] = {}
        for name, start in torch_start(len(direct), sizes, self.seed).items():
            weights[name] = start.repeat(len(rates), axis=0)
            step[name] = np.multiply.outer(rates, np.ones(start.shape[1:]))
        network = Network(direct, list(branches.values()), weights, "sigmoid", squash=True)
        return Job(network, x, time, event, step, lasso=dict.fromkeys(weights, _PUBLISHED_LASSO))


def _concordance(risks: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    from salmonlib.stats.concordance import concordance_index  # It loads numba, which scoring does not need.

    return np.nan_to_num(concordance_index(time, event, risks))

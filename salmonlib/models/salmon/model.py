"""SALMON (Huang et al. 2019): co-expression modules into a Cox network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.cohort import Cohort
from salmonlib.data.study import defaults
from salmonlib.features.design import Design, Recipe
from salmonlib.models.base import ByLayer, OmicsModel, Training, for_layer
from salmonlib.models.cox import partial_likelihood
from salmonlib.models.salmon.candidates import candidate_jobs, candidate_weights, list_candidates
from salmonlib.models.solvers.network import Network, torch_start
from salmonlib.models.solvers.trainer import Job, Schedule
from salmonlib.models.solvers.tuning import Ensemble, Trial, best_of, try_candidates
from salmonlib.stats.concordance import concordance_index

#: The learning rates that the paper's code tries.
PUBLISHED_RATES = tuple((10 ** np.arange(-4, -1, 0.3)).tolist())
#: The L1 penalty of the paper's code.
_PUBLISHED_LASSO = 1e-5
#: With ``select``, how often each input is shuffled in each inner fold.
_SHUFFLES = 5


@dataclass(kw_only=True, eq=False, repr=False)
class Salmon(OmicsModel):
    """SALMON (Huang et al. 2019): a small branch per layer, and the covariates straight into a Cox head.

    The default is made hard to overfit. Its candidates all start from the clinical Cox model, and differ in
    which layers they add, how they read them, and how strongly they are shrunk. They are averaged by their
    partial likelihood on inner folds. `as_published` gives the paper's network instead. It takes the
    parameters of `OmicsModel`, and these.

    Parameters
    ----------
    hidden : int or dict by layer, optional
        Hidden units in a branch; by default 4 for miRNA and 8 for other layers.
    epochs : int
        Passes over the training patients.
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
        paper = cls(published=True, components=0, batch_size=256, scaling="minmax", seed=666)
        return replace(paper, learning_rate=learning_rate, **changes)

    def recipe(self, cohort: Cohort) -> Recipe:
        """Take the inputs of any omics model; the paper takes the logarithm of only one burden."""
        recipe = super().recipe(cohort)
        recipe.scaling = self.scaling
        if self.published:
            recipe.logged = [name for name in recipe.burdens if name == "CNB"]
        return recipe

    def learn(self, trainings: Sequence[Training]) -> list[Ensemble]:
        """Train every candidate on every training set and its inner folds, in one stack."""
        if self.published:
            return self._learn_as_published(trainings)
        if self.learning_rate is not None:
            raise InputError(
                "Only Salmon.as_published takes a learning rate; the default sets its own steps."
            )

        candidates = [list_candidates(training.design, self.ensemble) for training in trainings]
        allowed = [np.ones(training.x.shape[1], bool) for training in trainings]
        trials = self._try(trainings, candidates, allowed)
        if self.select:
            allowed = list(map(self._useful_inputs, trainings, candidates, trials))
            trials = self._try(trainings, candidates, allowed)
        return list(map(_average, candidates, trials, allowed))

    @property
    def candidates_(self) -> pd.DataFrame:
        """The default's candidates, each with its inner log likelihood ``gain`` and its ``weight``."""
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

    def _try(
        self, trainings: Sequence[Training], candidates: list[pd.DataFrame], allowed: list[np.ndarray]
    ) -> list[Trial]:
        """Train each training set's candidates on its allowed inputs, and score them on its inner folds."""
        jobs = [
            candidate_jobs(training, table, columns, self.units(training.design), self.seed)
            for training, table, columns in zip(trainings, candidates, allowed, strict=True)
        ]
        schedule = Schedule(self.epochs, self.batch_size, seed=self.seed, device=self.device)
        return try_candidates(jobs, schedule, self.inner_folds, partial_likelihood)

    def _useful_inputs(self, training: Training, candidates: pd.DataFrame, trial: Trial) -> np.ndarray:
        """Mark the inputs whose shuffling lowers the likelihood of the inner folds' held-out patients."""
        width, rng = training.x.shape[1], np.random.default_rng(self.seed)
        if not trial.inner:
            return np.ones(width, bool)
        loss = np.zeros(width)
        for networks, rows in trial.inner:
            x, time, event = training.x[rows], training.time[rows], training.event[rows]
            ensemble = Ensemble.of(networks, candidate_weights(candidates, trial.scores))
            changes = np.stack([rng.permutation(x) - x for _ in range(_SHUFFLES)])
            risks = [ensemble.risk_after(x, np.array([k]), changes[..., [k]]) for k in range(width)]
            shuffled = partial_likelihood(risks, time, event).mean(axis=1)
            loss += partial_likelihood(ensemble.risk(x), time, event) - shuffled
        return loss > 1e-9

    def _learn_as_published(self, trainings: Sequence[Training]) -> list[Ensemble]:
        rates = np.atleast_1d(PUBLISHED_RATES if self.learning_rate is None else self.learning_rate)
        jobs = [[self._published_job(training, rates)] for training in trainings]
        schedule = Schedule(
            self.epochs, self.batch_size, ties="breslow", anneal=False, seed=self.seed, device=self.device
        )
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


def _average(candidates: pd.DataFrame, trial: Trial, allowed: np.ndarray) -> Ensemble:
    """Average the trained candidates, and note what `Salmon.candidates_` and `Salmon.kept_` show."""
    weights = candidate_weights(candidates, trial.scores)
    ensemble = Ensemble.of(trial.networks, weights)
    gain = trial.scores - trial.scores[0]
    ensemble.notes = {"candidates": candidates.assign(gain=gain, weight=weights), "kept": allowed}
    return ensemble


def _concordance(risks: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    return np.nan_to_num(concordance_index(time, event, risks))

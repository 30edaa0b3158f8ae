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
from salmonlib.models.salmon.candidates import describe, published_candidates, shrunk_candidates
from salmonlib.models.solvers.trainer import Schedule
from salmonlib.models.solvers.tuning import Ensemble, Trial, best_of, try_candidates
from salmonlib.stats.concordance import concordance_index

#: The learning rates that the paper's code tries.
PUBLISHED_RATES = tuple((10 ** np.arange(-4, -1, 0.3)).tolist())
#: A candidate with less weight than this share of the heaviest one's is left out of the average.
_NEGLIGIBLE = 0.03
#: Held-out likelihoods are noisy and the inner folds overlap, so their evidence is halved.
_TEMPERATURE = 2.0


@dataclass(kw_only=True, eq=False, repr=False)
class Salmon(OmicsModel):
    """A small branch per layer, with the covariates and burdens straight into a Cox head.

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
    published, learning_rate, batch_size, scaling
        The paper's way of training; see `as_published`.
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
        batches of 256 with a small L1 penalty. Of several learning rates, the one with the best concordance
        on inner folds is kept; by default they are the authors' ten, from 0.0001 to 0.05.
        """
        settings: dict[str, Any] = {
            "published": True,
            "components": 0,
            "batch_size": 256,
            "scaling": "minmax",
            "seed": 666,
        }
        return cls(learning_rate=learning_rate, **settings | changes)

    def recipe(self, cohort: Cohort) -> Recipe:
        """Take the inputs of any omics model; the paper takes the logarithm of only one burden."""
        recipe = replace(super().recipe(cohort), scaling=self.scaling)
        return (
            replace(recipe, logged=[name for name in recipe.burdens if name == "CNB"])
            if self.published
            else recipe
        )

    def units(self, design: Design) -> dict[str, int]:
        """Return the number of hidden units in each layer's branch."""
        return {
            name: for_layer(self.hidden, name, 4 if "mirna" in (name, f.kind) else 8)
            for name, f in design.layers.items()
        }

    def learn(self, trainings: Sequence[Training]) -> list[Ensemble]:
        """Train every candidate on every training set and its inner folds, in one stack."""
        units = self.units(trainings[0].design)
        schedule = Schedule(self.epochs, self.batch_size, seed=self.seed, device=self.device)
        if self.published:
            rates = np.atleast_1d(
                PUBLISHED_RATES if self.learning_rate is None else self.learning_rate
            ).tolist()
            jobs = [[published_candidates(training, rates, units, self.seed)] for training in trainings]
            schedule = replace(schedule, ties="breslow", anneal=False)
            return [
                best_of(trial) for trial in try_candidates(jobs, schedule, self.inner_folds, _concordance)
            ]
        if self.learning_rate is not None:
            raise InputError(
                "Only Salmon.as_published takes a learning rate; the default sets its own steps."
            )

        tables = [describe(training.design, self.ensemble) for training in trainings]

        def trials(keeps: list[np.ndarray]) -> list[Trial]:
            jobs = [
                shrunk_candidates(*each, units, self.seed)
                for each in zip(trainings, tables, keeps, strict=True)
            ]
            return try_candidates(jobs, schedule, self.inner_folds, partial_likelihood)

        keeps = [np.ones(training.x.shape[1], bool) for training in trainings]
        if self.select:
            keeps = [_useful(*each, self.seed) for each in zip(trainings, tables, trials(keeps), strict=True)]
        ensembles = []
        for table, trial, keep in zip(tables, trials(keeps), keeps, strict=True):
            weights = _weights(table, trial)
            ensembles.append(ensemble := Ensemble.of(trial.networks, weights))
            ensemble.notes = {
                "candidates": table.assign(gain=trial.scores - trial.scores[0], weight=weights),
                "kept": keep,
            }
        return ensembles

    @property
    def candidates_(self) -> pd.DataFrame:
        """The default's candidates, each with its inner log likelihood ``gain`` and its ``weight``."""
        return self.learnt_.notes["candidates"]

    @property
    def kept_(self) -> np.ndarray:
        """Which columns of the design the default was trained on: all, unless ``select`` is set."""
        return self.learnt_.notes["kept"]


def _concordance(risks: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    return np.nan_to_num(concordance_index(time, event, risks))


def _weights(table: pd.DataFrame, trial: Trial) -> np.ndarray:
    """Weigh candidates by their prior and how likely they made the held-out deaths."""
    weights = table["prior"].to_numpy() * np.exp((trial.scores - trial.scores.max()) / _TEMPERATURE)
    weights[weights < _NEGLIGIBLE * weights.max()] = 0
    return weights / weights.sum()


def _useful(
    training: Training, table: pd.DataFrame, trial: Trial, seed: int, shuffles: int = 5
) -> np.ndarray:
    """Find the inputs whose shuffling lowers the likelihood of the inner folds' held-out patients."""
    width, rng = training.x.shape[1], np.random.default_rng(seed)
    loss = np.zeros(width)
    for networks, rows in trial.inner:
        x, ensemble = training.x[rows], Ensemble.of(networks, _weights(table, trial))
        orders = [rng.permutation(len(rows)) for _ in range(shuffles)]
        changes = np.stack([x[order] - x for order in orders])
        risks = [
            ensemble.risk_after(x, np.array([column]), changes[..., [column]]) for column in range(width)
        ]
        outcome = training.time[rows], training.event[rows]
        loss += partial_likelihood(ensemble.risk(x), *outcome) - partial_likelihood(risks, *outcome).mean(
            axis=1
        )
    return loss > 1e-9 if trial.inner else np.ones(width, bool)

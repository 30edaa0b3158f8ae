"""Who will die within a horizon? The classifier of Malik et al., made to give probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, suggest
from salmonlib.core.parallel import parallel_map
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.features.eligibility import Eligible
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.models.base import above, chosen_names
from salmonlib.models.estimator import Model
from salmonlib.models.risk.inputs import ClassTraining, Inputs, prepare_training
from salmonlib.models.risk.network import ClassNetwork, cross_entropy
from salmonlib.models.solvers.search import Range, bayesian_search, best, grid_search
from salmonlib.stats.curves import step, usable_horizon
from salmonlib.stats.splits import Split

#: From a network that is all but silent to one that is nearly free.
PENALTIES = (300.0, 40.0, 20.0, 10.0, 4.0, 1.0)
UNITS = Range(2, 16)
#: One fit runs NCA nine times a layer, so patients seek their neighbours among at most this many.
_BLOCK = 400
#: A setting's inner loss is raised by this many standard errors of its difference from the clinical model's.
#: On simulated outcomes that stopped weak penalties from winning by luck, and cost little where omics helped.
_CAUTION = 0.5


@dataclass(eq=False, repr=False)
class RiskClassifier(Model):
    """The probability of death within a horizon, from the covariates and NCA's choice in each layer.

    A tanh network adds to the log-odds of the clinical Cox model, so that a strong penalty leaves that
    model. A patient who was censored before the horizon has no label; the others are weighted by the
    inverse chance of being followed that long.

    Parameters
    ----------
    horizon : float, optional
        In months. Unset, it is 60, or less if the follow-up is short.
    layers : list of str, optional
        The layers to use; by default all.
    n_features, alpha, max_features, max_missing
        For each layer, as in `LateIntegration`.
    hidden : sequence of int
        Units in each hidden layer.
    penalty : float, optional
        Unset, it is tuned by the cross-entropy over ``inner_folds`` folds of the training patients.
    search : {"grid", "bayesian"}
        ``grid`` tries six penalties. ``bayesian`` spends ``trials`` on the penalty and the layers' width.
    smote : bool
        Whether to balance the classes with synthetic patients. That inflates the probabilities.

    Attributes
    ----------
    horizon_ : float
    cut_ : float
        The probability above which `classify` says high risk: the training patients' share of deaths.
    design_ : ClassDesign
        Its ``selection`` holds NCA's weights and the selected features.
    clinical_ : ClinicalCox
        The clinical-only model of the same patients.
    network_ : ClassNetwork
        Its ``penalty`` and ``hidden`` are those that were chosen.
    trials_ : DataFrame or None
        What the search tried, with ``loss``: the inner folds' cross-entropy, plus a margin for its noise.
    """

    horizon: float | None = None
    layers: Sequence[str] | None = None
    n_features: int = 20
    alpha: float | None = None
    max_features: int | None = 1000
    max_missing: float = 0.2
    hidden: Sequence[int] = (7, 7)
    penalty: float | None = None
    search: Literal["grid", "bayesian"] = "grid"
    trials: int = 15
    smote: bool = False
    inner_folds: int = 5
    seed: int = 0

    def fit(self, cohort: Cohort) -> Self:
        """Fit every step, from the filters to the cut between the classes, on these patients."""
        check_cohort(cohort)
        return self._fit_or_recall(cohort, None)

    def _fit_all(self, cohort: Cohort, cache: Cache | None) -> Self:
        return self.learn(self.prepare(cohort, usable_horizon(*cohort.outcome(), self.horizon)))

    def prepare(self, cohort: Cohort, horizon: float, rows: np.ndarray | None = None) -> ClassTraining:
        """Do the first half of `fit`, on all the patients or some positions: label them and select features."""
        cohort = cohort if rows is None else cohort.subset(cohort.patients[rows])
        layers = chosen_names("layer", True if self.layers is None else self.layers, list(cohort.layers))
        return prepare_training(cohort, layers, horizon, self.selector(), self.inner_folds)

    def selector(self) -> LateIntegration:
        """Return the model's feature selection, unfitted."""
        return LateIntegration(
            self.n_features, self.alpha, self.max_features, self.max_missing, "classes", self.seed, _BLOCK
        )

    def learn(self, training: ClassTraining) -> Self:
        """Do the second half: tune and train the network, on all the prepared layers or on ``layers``."""
        if self.search not in (ways := ("grid", "bayesian")):
            raise InputError(f"search cannot be {self.search!r}. {suggest(self.search, ways)}")
        if self.penalty is not None and not self.penalty >= 0:
            raise InputError(f"penalty cannot be {self.penalty!r}: give zero or more, or None to tune it.")
        self.design_ = training.design
        self.horizon_, self.clinical_ = self.design_.horizon, self.design_.clinical
        self.layers_ = chosen_names(
            "layer", True if self.layers is None else self.layers, list(training.inputs.features)
        )
        self.trials_ = None
        settings: dict[str, Any] = {"penalty": PENALTIES[0] if self.penalty is None else self.penalty}
        if self.penalty is None and training.folds:
            loss = partial(self._held_out_loss, training)
            if self.search == "grid":
                self.trials_ = grid_search(loss, {"penalty": PENALTIES})
            else:
                space = {"penalty": Range(min(PENALTIES), max(PENALTIES), log=True), "units": UNITS}
                self.trials_ = bayesian_search(loss, space, self.trials, self.seed)
            settings = best(self.trials_)
        self.network_ = self._network(training, training.inputs, slice(None), **settings)
        self.cut_ = self.network_.cut_
        return self

    def _network(
        self,
        training: ClassTraining,
        inputs: Inputs,
        rows: np.ndarray | slice,
        penalty: float,
        units: int = 0,
    ) -> ClassNetwork:
        network = ClassNetwork([units or size for size in self.hidden], penalty, self.smote, seed=self.seed)
        x = inputs.matrix(self.layers_)
        return network.fit(x[rows], training.label[rows], training.weight[rows], inputs.offset[rows])

    def _held_out_loss(self, training: ClassTraining, **settings: Any) -> float:
        log_odds = np.empty(len(training.label))
        for train, test, inputs in training.folds:
            network = self._network(training, inputs, train, **settings)
            log_odds[test] = network.log_odds(inputs.matrix(self.layers_)[test], inputs.offset[test])
            # SMOTE's balance shifts every log-odds. That is undone here, or it would decide the search.
            share = np.average(training.label[train], weights=training.weight[train])
            log_odds[test] += logit(share) - logit(network.cut_)
        losses, weight = cross_entropy(training.label, log_odds), training.weight / training.weight.sum()
        change = losses - cross_entropy(training.label, training.inputs.offset)
        return float(weight @ losses + _CAUTION * np.linalg.norm(weight * (change - weight @ change)))

    def _fit_folds(
        self, cohort: Cohort, splits: Sequence[Split], cache: Cache | None
    ) -> list[tuple[Self, np.ndarray]]:
        """Return each split's model, with the `matrix` of its test patients."""
        horizon = usable_horizon(*cohort.outcome(), self.horizon)
        trainings = parallel_map(partial(self.prepare, cohort, horizon), [train for train, _ in splits])
        models = [self.unfitted().learn(training) for training in trainings]
        return [
            (model, model.matrix(model.design_.inputs(cohort, model.layers_))[test])
            for model, (_, test) in zip(models, splits, strict=True)
        ]

    def matrix(self, inputs: Inputs) -> np.ndarray:
        """Return the clinical log-odds and the network's inputs, side by side."""
        return np.c_[inputs.offset, inputs.matrix(self.layers_)]

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return the probabilities for rows of a `matrix`."""
        return expit(self.network_.log_odds(x[:, 1:], x[:, 0]))

    def survival(self, x: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Return survival (rows, months): the horizon's risk, spread over time as the clinical hazard is."""
        times, cumulative = self.clinical_.baseline_
        hazard = step(times, cumulative, np.r_[months, self.horizon_], start=0)
        return (1 - self.risk(x))[:, None] ** (hazard[:-1] / (hazard[-1] or 1))

    def eligible(self, cohort: Cohort) -> Eligible:
        """Read new patients as the training patients were read, and check each one alone."""
        self._require_fit()
        return self.design_.eligible(cohort, self.layers_)

    def reasons(self, cohort: Cohort) -> pd.Series:
        """Return why each patient gets no probability. The text is empty for those who get one."""
        return self.eligible(cohort).reasons

    def predict(self, cohort: Cohort) -> pd.Series:
        """Return each patient's probability of death within the horizon. No patient's depends on another's.

        A patient who does not fit the training data gets NaN, with a warning; `reasons` says why.
        """
        return self.probability(self.eligible(cohort).scored()).reindex(cohort.patients)

    def probability(self, scored: Cohort) -> pd.Series:
        """Return the probabilities of patients who are known to be `eligible`."""
        x = self.matrix(self.design_.inputs(scored, self.layers_))
        return pd.Series(self.risk(x), scored.patients, name="probability")

    def classify(self, cohort: Cohort) -> pd.Series:
        """Return True for each patient in the high-risk class, and NA for one without a probability."""
        return above(self.predict(cohort), self.cut_).rename("high_risk")

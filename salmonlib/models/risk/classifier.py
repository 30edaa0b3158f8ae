"""Who will die within a horizon? The classifier of Malik et al., made to give probabilities."""

from collections.abc import Collection, Sequence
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
from salmonlib.data.study import defaults
from salmonlib.features.eligibility import Eligible
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.models.base import above, chosen_names
from salmonlib.models.clinical import ClinicalCox
from salmonlib.models.estimator import Model
from salmonlib.models.risk.inputs import ClassDesign, ClassTraining, Inputs, prepare_trainings
from salmonlib.models.risk.network import ClassNetwork
from salmonlib.models.solvers.perceptron_kernels import cross_entropy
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


class _Fitted(Model):
    """What a fit adds. In the dataclass itself, these would be settings."""

    horizon_: float
    layers_: list[str]
    cut_: float
    design_: ClassDesign
    clinical_: ClinicalCox
    network_: ClassNetwork
    trials_: pd.DataFrame | None


@dataclass(eq=False, repr=False)
class RiskClassifier(_Fitted):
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
    n_features : int
        Features that NCA keeps in each layer.
    alpha : float, optional
        NCA's penalty. Unset, it is tuned for each layer.
    max_features : int or None
        How many of a layer's most variable features enter NCA; None for all.
    max_missing : float
        The share of gaps above which a feature, and then a patient's layer, is set aside.
    hidden : sequence of int
        Units in each hidden layer.
    penalty : float, optional
        The network's penalty. Unset, it is tuned by the cross-entropy on inner folds.
    search : {"grid", "bayesian"}
        ``grid`` tries six penalties. ``bayesian`` searches the penalty and the layers' width.
    trials : int
        Trials of the Bayesian search.
    smote : bool
        Whether to balance the classes with synthetic patients. That inflates the probabilities.
    inner_folds : int
        Folds of the training patients that tune the network.
    seed : int
        The seed of every random choice.

    Attributes
    ----------
    horizon_ : float
    layers_ : list of str
    cut_ : float
        The probability above which `classify` says high risk: the training patients' share of deaths.
    design_ : ClassDesign
        Its ``selection`` is the fitted `LateIntegration`, with NCA's weights and the selected features.
    clinical_ : ClinicalCox
        The clinical-only model of the same patients.
    network_ : ClassNetwork
        Its ``penalty`` and ``hidden`` are those that were chosen.
    trials_ : DataFrame or None
        What the search tried, with ``loss``: the inner folds' cross-entropy, plus a margin for its noise.

    Examples
    --------
    >>> model = sl.RiskClassifier(60, ["mirna"], n_features=5, max_features=50, inner_folds=2).fit(cohort)
    >>> probability = model.predict(cohort)
    >>> round(model.cut_, 2)
    0.19
    """

    label = "Risk classifier"

    horizon: float | None = None
    layers: Sequence[str] | None = None
    n_features: int = defaults.NCA_FEATURES
    alpha: float | None = None
    max_features: int | None = defaults.NCA_CANDIDATES
    max_missing: float = defaults.MAX_MISSING
    hidden: Sequence[int] = defaults.CLASS_HIDDEN
    penalty: float | None = None
    search: Literal["grid", "bayesian"] = "grid"
    trials: int = defaults.CLASS_TRIALS
    smote: bool = False
    inner_folds: int = defaults.INNER_FOLDS
    seed: int = 0

    def fit(self, cohort: Cohort) -> Self:
        """Fit every step, from the filters to the cut between the classes.

        Parameters
        ----------
        cohort : Cohort
            The training patients, with their outcomes.

        Returns
        -------
        RiskClassifier
            The model itself.
        """
        check_cohort(cohort)
        return self._fit_or_recall(cohort, None)

    def _fit_all(self, cohort: Cohort, cache: Cache | None) -> Self:
        return self._learn(self._prepare(cohort, [np.arange(len(cohort))], cache)[0])

    def _fit_folds(
        self, cohort: Cohort, splits: Sequence[Split], cache: Cache | None
    ) -> list[tuple[Self, np.ndarray]]:
        """Return each split's model, with the `_matrix` of its test patients."""
        trainings = self._prepare(cohort, [train for train, _ in splits], cache)
        models = parallel_map(self._learn, trainings)
        return [(model, model._matrix(cohort)[test]) for model, (_, test) in zip(models, splits, strict=True)]

    def _prepare(
        self, cohort: Cohort, trains: Sequence[np.ndarray], cache: Cache | None = None
    ) -> list[ClassTraining]:
        """Check the settings, label each training set and select its features."""
        if self.search not in (ways := ("grid", "bayesian")):
            raise InputError(f"search cannot be {self.search!r}. {suggest(self.search, ways)}")
        if self.penalty is not None and not self.penalty >= 0:
            raise InputError(f"penalty cannot be {self.penalty!r}: give zero or more, or None to tune it.")
        horizon = usable_horizon(*cohort.outcome(), self.horizon)
        layers = chosen_names("layer", True if self.layers is None else self.layers, list(cohort.layers))
        selector = LateIntegration(
            self.n_features, self.alpha, self.max_features, self.max_missing, "classes", self.seed, _BLOCK
        )
        return prepare_trainings(cohort, trains, layers, horizon, selector, self.inner_folds, cache)

    def _learn(self, training: ClassTraining) -> Self:
        """Return a copy with its network tuned and trained."""
        model = self.unfitted()
        model.design_ = training.design
        model.horizon_, model.clinical_ = training.design.horizon, training.design.clinical
        model.layers_ = list(training.inputs.features)
        model.trials_ = self._search(training) if self.penalty is None and training.folds else None
        if model.trials_ is not None:
            settings = best(model.trials_)
        else:
            settings = {"penalty": PENALTIES[0] if self.penalty is None else self.penalty}
        model.network_ = self._network(training, training.inputs, slice(None), **settings)
        model.cut_ = model.network_.cut_
        return model

    def _search(self, training: ClassTraining) -> pd.DataFrame:
        loss = partial(self._held_out_loss, training)
        if self.search == "grid":
            return grid_search(loss, {"penalty": PENALTIES})
        space = {"penalty": Range(min(PENALTIES), max(PENALTIES), log=True), "units": UNITS}
        return bayesian_search(loss, space, self.trials, self.seed)

    def _network(
        self,
        training: ClassTraining,
        inputs: Inputs,
        rows: np.ndarray | slice,
        penalty: float,
        units: int = 0,
    ) -> ClassNetwork:
        network = ClassNetwork([units or size for size in self.hidden], penalty, self.smote, seed=self.seed)
        x = inputs.matrix()
        return network.fit(x[rows], training.label[rows], training.weight[rows], inputs.offset[rows])

    def _held_out_loss(self, training: ClassTraining, **settings: Any) -> float:
        log_odds = np.empty(len(training.label))
        for train, test, inputs in training.folds:
            network = self._network(training, inputs, train, **settings)
            log_odds[test] = network.log_odds(inputs.matrix()[test], inputs.offset[test])
            # SMOTE's balance shifts every log-odds. That is undone here, or it would decide the search.
            share = np.average(training.label[train], weights=training.weight[train])
            log_odds[test] += logit(share) - logit(network.cut_)
        weight = training.weight / training.weight.sum()
        losses = cross_entropy(training.label, log_odds)
        change = losses - cross_entropy(training.label, training.inputs.offset)
        standard_error = np.linalg.norm(weight * (change - weight @ change))
        return float(weight @ losses + _CAUTION * standard_error)

    def _matrix(self, cohort: Cohort, withheld: Collection[str] = ()) -> np.ndarray:
        """Return the clinical log-odds and the network's inputs, side by side."""
        inputs = self.design_.inputs(cohort, self.layers_)
        for name in set(withheld) & set(self.layers_):
            inputs.features[name][:] = 0  # The training means, which a patient who lacks the layer gets.
        return np.c_[inputs.offset, inputs.matrix()]

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Score inputs that are already prepared, as `cross_validate` does.

        Parameters
        ----------
        x : ndarray of shape (patients, 1 + inputs)
            The clinical log-odds, and then the network's inputs.

        Returns
        -------
        ndarray of shape (patients,)
            The probability of the event within the horizon.
        """
        return expit(self.network_.log_odds(x[:, 1:], x[:, 0]))

    def survival(self, x: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Spread the horizon's risk over time, as the clinical model's hazard is spread.

        Parameters
        ----------
        x : ndarray
            As for `risk`.
        months : ndarray

        Returns
        -------
        ndarray of shape (patients, months)
            The probability of being free of the event.
        """
        times, cumulative = self.clinical_.baseline_
        hazard = step(times, cumulative, np.r_[months, self.horizon_], start=0)
        return (1 - self.risk(x))[:, None] ** (hazard[:-1] / (hazard[-1] or 1))

    def eligible(self, cohort: Cohort) -> Eligible:
        """Read new patients as the training patients were read, and check each one alone.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Eligible
            The ``cohort`` as the model reads it, and the ``reasons``.
        """
        self._require_fit()
        return self.design_.eligible(cohort, self.layers_)

    def reasons(self, cohort: Cohort) -> pd.Series:
        """Say why each patient gets no probability.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Series of str
            Empty for a patient who gets one.
        """
        return self.eligible(cohort).reasons

    def probability(self, scored: Cohort, withheld: Collection[str] = ()) -> pd.Series:
        """Do `predict` without its checks.

        Parameters
        ----------
        scored : Cohort
            Patients from the training files, or those who are `eligible`.
        withheld : list of str
            Layers to treat as if they had not been measured.

        Returns
        -------
        Series
        """
        return pd.Series(self.risk(self._matrix(scored, withheld)), scored.patients, name="probability")

    def predict(self, cohort: Cohort) -> pd.Series:
        """Give each patient's probability of the event within the horizon. None depends on another patient.

        Parameters
        ----------
        cohort : Cohort
            It needs no outcomes.

        Returns
        -------
        Series
            A patient who does not fit the training data gets NaN, with a warning; `reasons` says why.
        """
        return self.probability(self.eligible(cohort).scored()).reindex(cohort.patients)

    def classify(self, cohort: Cohort) -> pd.Series:
        """Sort patients into the two classes.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Series of bool
            True for a probability above ``cut_``, and NA for a patient without one.
        """
        return above(self.predict(cohort), self.cut_).rename("high_risk")

"""What every survival model shares: fitting many training sets, predicting, and explaining."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.cache import Cache
from salmonlib.core.device import check_device
from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort, Endpoint, check_cohort
from salmonlib.data.study import defaults
from salmonlib.data.tables.values import name_key
from salmonlib.features.design import Design, Recipe, fit_designs
from salmonlib.features.eligibility import Eligible
from salmonlib.features.fingerprints import fingerprints
from salmonlib.features.groups import input_groups
from salmonlib.features.layer import LayerFeatures, lmqcm_defaults
from salmonlib.models.case_mix import case_mix
from salmonlib.models.cox import baseline_hazard
from salmonlib.models.estimator import Model
from salmonlib.stats.curves import step
from salmonlib.stats.splits import Split

ByLayer = Any | Mapping[str, Any] | None


class Training(NamedTuple):
    """One training set, as a model's own method sees it."""

    design: Design
    x: np.ndarray
    time: np.ndarray
    event: np.ndarray

    def only(self, rows: np.ndarray) -> Training:
        """Return some of the patients, under the same design."""
        return Training(self.design, self.x[rows], self.time[rows], self.event[rows])


class SurvivalModel(Model):
    """A model of the hazard. A subclass says which inputs it takes, learns from matrices, and gives risks.

    Attributes
    ----------
    design_ : Design
        The fitted way from a cohort to the model's inputs.
    cut_ : float
        The median training risk, above which a patient is in the high-risk group.
    follow_up_ : float
        The longest training follow-up in months, beyond which survival is unknown.
    clinical_ : ClinicalCox
        After `fit`, the clinical-only model of the same patients.
    case_mix_, endpoint_ : DataFrame, dict
        After `fit`, a summary of the training patients, and what their outcome means.
    fingerprints_ : dict
        After `fit`, salted hashes of the training profiles, by which `validate` leaves those patients out.
    """

    design_: Design
    learnt_: Any
    clinical_: SurvivalModel
    case_mix_: pd.DataFrame
    endpoint_: dict[str, Any]
    fingerprints_: dict[str, Any]

    def recipe(self, cohort: Cohort) -> Recipe:
        """Say which of a cohort's inputs the model takes."""
        raise NotImplementedError

    def learn(self, trainings: Sequence[Training]) -> Sequence[Any]:
        """Learn from several training sets at once, so that a model can spread the work.

        Parameters
        ----------
        trainings : list of Training
            Each has the inputs ``x`` (patients, columns), ``time``, ``event``, and the fitted ``design``.

        Returns
        -------
        list
            For each, an object whose ``risk(x)`` gives a log hazard per row. It becomes ``learnt_``.
        """
        raise NotImplementedError

    def risk(self, x: np.ndarray) -> np.ndarray:
        """Return the risks of rows of the design's matrix."""
        return self.learnt_.risk(x)

    def risk_after(self, x: np.ndarray, columns: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Return risks (variants, rows) with each of ``changes`` (variants, rows, columns) added to ``x``."""
        if hasattr(self.learnt_, "risk_after"):
            return self.learnt_.risk_after(x, columns, changes)
        variants = np.repeat(x[None], len(changes), axis=0)
        variants[:, :, columns] += changes
        return self.risk(np.concatenate(variants)).reshape(len(changes), len(x))

    def fit(self, cohort: Cohort, cache: Cache | None = None) -> Self:
        """Fit every step, from the filters to the baseline hazard, on these patients.

        Parameters
        ----------
        cohort : Cohort
            The training patients, with outcomes.
        cache : Cache, optional
            Where to recall the fit from; by default the cache in use, if there is one.

        Returns
        -------
        self
        """
        check_cohort(cohort)
        return self._fit_or_recall(cohort, cache)

    def _fit_all(self, cohort: Cohort, cache: Cache | None) -> Self:
        from salmonlib.models.clinical import ClinicalCox

        everybody = [np.arange(len(cohort))]
        (model,) = self.fit_many(cohort, everybody, cache)
        (model.clinical_,) = ClinicalCox().fit_many(cohort, everybody)
        model.case_mix_, model.endpoint_ = case_mix(cohort), asdict(cohort.endpoint)
        model.fingerprints_ = fingerprints(cohort) if len(model.design_.centre) else {}
        return model

    def _fit_folds(
        self, cohort: Cohort, splits: Sequence[Split], cache: Cache | None
    ) -> list[tuple[Self, np.ndarray]]:
        """Return each split's model, with the inputs of its test patients."""
        fitted = self.fit_with_inputs(cohort, [train for train, _ in splits], cache)
        return [(model, x[test]) for (model, x), (_, test) in zip(fitted, splits, strict=True)]

    def fit_many(
        self, cohort: Cohort, trains: Sequence[np.ndarray], cache: Cache | None = None
    ) -> list[Self]:
        """Fit a copy on each of several training sets, which is faster than one by one.

        Parameters
        ----------
        cohort : Cohort
        trains : list of arrays
            The positions of each set's patients.
        cache : Cache, optional
            Where to recall each layer's modules from.

        Returns
        -------
        list of models
            They lack what only `fit` adds, such as ``clinical_``.
        """
        return [model for model, _ in self.fit_with_inputs(cohort, trains, cache)]

    def fit_with_inputs(
        self, cohort: Cohort, trains: Sequence[np.ndarray], cache: Cache | None = None
    ) -> list[tuple[Self, np.ndarray]]:
        """Do `fit_many`, and return with each model its input matrix for all the cohort's patients."""
        time, event = cohort.outcome()
        if not all(event[train].any() for train in trains):
            raise InputError(
                f"A training set has no {cohort.endpoint.events}, so there is nothing to learn from."
            )
        designs = fit_designs(self.recipe(cohort), cohort, trains, cache)
        trainings = []
        for (design, x), rows in zip(designs, trains, strict=True):
            trainings.append(Training(design, x[rows], time[rows], event[rows]))
        fitted = []
        for training, learnt, (design, x) in zip(trainings, self.learn(trainings), designs, strict=True):
            model = self.unfitted()
            model.design_, model.learnt_ = design, learnt
            model.set_baseline(model.risk(training.x), training.time, training.event)
            fitted.append((model, x))
        return fitted

    def set_baseline(self, risk: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        """Fix the cut between risk groups, and the hazard that turns a risk into a survival curve."""
        self.cut_, self.follow_up_ = float(np.median(risk)), float(time.max())
        self.baseline_: Any = list(baseline_hazard(risk - self.cut_, time, event))

    def survival(self, x: np.ndarray, months: np.ndarray) -> np.ndarray:
        """Return survival of shape (rows, months) for rows of the design's matrix."""
        if self.standardised_:
            raise InputError(
                "A model that was standardised on another cohort gives only ranks until it is recalibrated."
            )
        deaths, cumulative = self.baseline_
        return np.exp(-np.outer(np.exp(self.risk(x) - self.cut_), step(deaths, cumulative, months, 0)))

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
        return self.design_.eligible(cohort)

    def reasons(self, cohort: Cohort) -> pd.Series:
        """Say why each patient gets no score.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        Series of str
            By patient; empty for those who get one.
        """
        return self.eligible(cohort).reasons

    def predict(self, cohort: Cohort) -> pd.Series:
        """Score patients. No patient's score depends on another's.

        Parameters
        ----------
        cohort : Cohort
            New patients, with the model's layers and covariates. They need no outcomes.

        Returns
        -------
        Series
            The risk by patient, as a log hazard: higher means earlier death. A patient who does not fit the
            training data gets NaN, with a warning, and `reasons` says why. If nobody fits, it raises `InputError`.
        """
        scored = self.eligible(cohort).scored()
        risk = self.risk(self.design_.matrix(scored))
        return pd.Series(risk, scored.patients, name="risk").reindex(cohort.patients)

    def predict_survival(self, cohort: Cohort, months: ArrayLike) -> pd.DataFrame:
        """Predict each patient's chance of being alive.

        Parameters
        ----------
        cohort : Cohort
        months : float or list of float

        Returns
        -------
        DataFrame of shape (patients, months)
            NaN beyond the training follow-up, and for a patient without a score.
        """
        at, scored = np.atleast_1d(np.asarray(months, dtype=float)), self.eligible(cohort).scored()
        survival = np.where(at <= self.follow_up_, self.survival(self.design_.matrix(scored), at), np.nan)
        return pd.DataFrame(survival, scored.patients, at).reindex(cohort.patients)

    def contributions(self, cohort: Cohort) -> pd.DataFrame:
        """Say how much each module and covariate raises each patient's risk, against its training average.

        Parameters
        ----------
        cohort : Cohort

        Returns
        -------
        DataFrame of shape (patients, groups)
            Log hazards, under (source, name) columns. Modules can share genes with one another and with the
            pan-cancer prior's score, which has a column too, so a row need not add up to the risk.
        """
        scored = self.eligible(cohort).scored()
        x = self.design_.matrix(scored)
        risk, effects = self.risk(x), {}
        for group in input_groups(self.design_.layers, self.design_.covariates.sources_, self.design_.prior):
            if group.members or not group.is_layer:  # Whole layers are left out.
                columns, share = self.design_.share(scored, x, group)
                effects[group.source, group.name] = risk - self.risk_after(x, columns, -share[None])[0]
        names = pd.MultiIndex.from_tuples(list(effects), names=["source", "name"])
        return pd.DataFrame(effects, scored.patients, names, dtype=float).reindex(cohort.patients)

    def standardised_on(self, cohort: Cohort) -> Self:
        """Adapt the model to data on another scale, by standardising each gene within this cohort.

        Parameters
        ----------
        cohort : Cohort
            At least 30 patients. They need no outcomes.

        Returns
        -------
        model
            A copy. This erases any real difference between the cohorts, so it only ranks patients.
        """
        model = copy.copy(self)
        model.design_, model.baseline_ = self.design_.standardised_on(cohort), None
        return model

    @property
    def standardised_(self) -> bool:
        """Whether the model gives ranks only, having been standardised on a cohort and not recalibrated."""
        return self.baseline_ is None

    def predicts(self, endpoint: Endpoint) -> bool:
        """Tell whether the model was trained on an endpoint.

        Parameters
        ----------
        endpoint : Endpoint
            A cohort's ``endpoint``.

        Returns
        -------
        bool
        """
        trained = getattr(self, "endpoint_", asdict(endpoint))
        same_name = name_key(trained["name"]) == name_key(endpoint.name)
        return same_name and trained["cause_specific"] == endpoint.cause_specific

    def recalibrated_on(self, cohort: Cohort) -> Self:
        """Take the baseline hazard, and the cut between risk groups, from another cohort.

        Parameters
        ----------
        cohort : Cohort
            Patients with outcomes of the model's endpoint.

        Returns
        -------
        model
            A copy that gives the same risks.
        """
        if not self.predicts(cohort.endpoint):
            raise InputError(
                f"The model was trained on {self.endpoint_['name']}, and this cohort's endpoint is "
                f"{cohort.endpoint.name}, so it cannot be recalibrated here. If the two are the same, give the "
                "study file the model's `endpoint:`."
            )
        model, scored = copy.copy(self), self.eligible(cohort).scored()
        model.set_baseline(self.risk(self.design_.matrix(scored)), *scored.outcome())
        if hasattr(self, "clinical_"):
            model.clinical_ = self.clinical_.recalibrated_on(cohort.subset(scored.patients))
        return model


@dataclass(kw_only=True, eq=False, repr=False)
class OmicsModel(SurvivalModel):
    """A survival model on each layer's eigengenes and leading components, the burdens and the covariates.

    It fits the filters, modules and scaling, and gives predictions and curves. A subclass writes `learn`.

    Parameters
    ----------
    layers : list of str, optional
        The layers to use; by default all.
    clinical, burdens : bool or list of str
        Whether to use the covariates and the burdens, or which of them.
    gamma, beta, min_size, correlation : one value, or a dict by layer
        As in `LmQCM`; by default they follow the layer's kind.
    components : int
        Principal components kept beside a layer's eigengenes.
    max_missing : float
        A feature that is missing in a larger share of the patients is dropped.
    mean_filter, variance_filter : float
        The share of the features dropped for a low mean, and then of the rest for a low variance.
    clip : float
        Each feature is clipped at this quantile of its training patients, and at one less this. 0 clips nothing.
    inner_folds : int
        Folds for tuning, inside the training patients.
    seed : int
        Seed of the inner folds and the starting weights.
    device : str
        Where lmQCM's correlations are computed: ``cpu`` or ``cuda``.

    Examples
    --------
    >>> from salmonlib.models.cox import fit_cox
    >>> from salmonlib.models.rivals import Linear
    >>> class PlainRidge(sl.OmicsModel):
    ...     def learn(self, trainings):
    ...         return [Linear(fit_cox(each.x, each.time, each.event, ridge=100)) for each in trainings]
    >>> risk = PlainRidge(layers=["mirna"]).fit(cohort).predict(cohort)
    """

    needs_scikit_survival = False

    layers: Sequence[str] | None = None
    clinical: bool | Sequence[str] = True
    burdens: bool | Sequence[str] = True
    gamma: ByLayer = None
    beta: ByLayer = None
    min_size: ByLayer = None
    correlation: ByLayer = defaults.CORRELATION
    components: int = defaults.COMPONENTS
    max_missing: float = defaults.MAX_MISSING
    mean_filter: float = defaults.MEAN_FILTER
    variance_filter: float = defaults.VARIANCE_FILTER
    clip: float = defaults.CLIP
    inner_folds: int = defaults.INNER_FOLDS
    seed: int = 0
    device: str = "cpu"

    def recipe(self, cohort: Cohort) -> Recipe:
        """Resolve the model's settings against a cohort's layers, covariates and burdens."""
        check_device(self.device)
        names = chosen_names("layer", True if self.layers is None else self.layers, list(cohort.layers))
        layers = {name: self._layer_features(cohort, name) for name in names}
        burdens = chosen_names("burden", self.burdens, list(cohort.burdens))
        clinical = chosen_names("covariate", self.clinical, list(cohort.clinical))
        return Recipe(layers, clinical, burdens, logged=burdens, device=self.device)

    def _layer_features(self, cohort: Cohort, name: str) -> LayerFeatures:
        """Return one layer's filters and lmQCM, unfitted."""
        kind, settings = cohort.kinds[name], {}
        for key, default in lmqcm_defaults(kind).items():
            value = getattr(self, key)
            if isinstance(value, Mapping):
                chosen_names("layer", list(value), list(cohort.layers))
            settings[key] = for_layer(value, name, default)
        for key in ("components", "max_missing", "mean_filter", "variance_filter", "clip"):
            settings[key] = getattr(self, key)
        return LayerFeatures(kind, name in cohort.filtered, **settings)


def above(scores: pd.Series, cut: float) -> pd.Series:
    """Return who is above a cut. A patient without a score is in neither group."""
    return (scores > cut).astype("boolean").mask(scores.isna()) if scores.hasnans else scores > cut


def for_layer(setting: ByLayer, layer: str, default: Any) -> Any:
    """Read a setting that is one value for all layers, a mapping by layer, or None for the default."""
    value = setting.get(layer) if isinstance(setting, Mapping) else setting
    return default if value is None else value


def chosen_names(what: str, choice: bool | Sequence[str], available: list[str]) -> list[str]:
    """Resolve all (True), none (False) or some of the available names; a wrong one is refused."""
    if isinstance(choice, bool):
        return available if choice else []
    names = [choice] if isinstance(choice, str) else list(choice)
    for name in names:
        if name not in available:
            raise InputError(f"The cohort has no {what} {name!r}. {suggest(name, available)}")
    return names

"""What every survival model shares: fitting many training sets, predicting, and explaining."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError, suggest
from salmonlib.data.cohort import Cohort, Endpoint, check_cohort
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
    clinical_: "SurvivalModel"
    case_mix_: pd.DataFrame
    endpoint_: dict[str, Any]
    fingerprints_: dict[str, Any]

    def recipe(self, cohort: Cohort) -> Recipe:
        """Say which of a cohort's inputs the model takes."""
        raise NotImplementedError

    def learn(self, trainings: Sequence[Training]) -> Sequence[Any]:
        """Return what is learnt from each training set: it becomes that model's ``learnt_``."""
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
        """Fit every step, from the filters to the baseline hazard, on these patients."""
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
        """Return one fitted copy for each array of training positions."""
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
        trainings = [
            Training(d, x[rows], time[rows], event[rows])
            for (d, x), rows in zip(designs, trains, strict=True)
        ]
        fitted = []
        for training, learnt, (_, x) in zip(trainings, self.learn(trainings), designs, strict=True):
            model = self.unfitted()
            model.design_, model.learnt_ = training.design, learnt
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
        return np.exp(
            -np.outer(np.exp(self.risk(x) - self.cut_), step(self.baseline_[0], self.baseline_[1], months, 0))
        )

    def eligible(self, cohort: Cohort) -> Eligible:
        """Read new patients as the training patients were read, and check each one alone."""
        self._require_fit()
        return self.design_.eligible(cohort)

    def reasons(self, cohort: Cohort) -> pd.Series:
        """Return why each patient gets no score. The text is empty for those who get one."""
        return self.eligible(cohort).reasons

    def predict(self, cohort: Cohort) -> pd.Series:
        """Return each patient's risk; higher means earlier death. No patient's depends on another's.

        A patient who does not fit the training data gets NaN, with a warning; `reasons` says why. If nobody
        fits, it raises `InputError`.
        """
        scored = self.eligible(cohort).scored()
        risk = self.risk(self.design_.matrix(scored))
        return pd.Series(risk, scored.patients, name="risk").reindex(cohort.patients)

    def predict_survival(self, cohort: Cohort, months: ArrayLike) -> pd.DataFrame:
        """Return the chance of being alive, patients by months. It is NaN beyond the training follow-up."""
        at, scored = np.atleast_1d(np.asarray(months, dtype=float)), self.eligible(cohort).scored()
        survival = np.where(at <= self.follow_up_, self.survival(self.design_.matrix(scored), at), np.nan)
        return pd.DataFrame(survival, scored.patients, at).reindex(cohort.patients)

    def contributions(self, cohort: Cohort) -> pd.DataFrame:
        """Return how much each module and covariate raises each patient's risk, against its training average.

        Columns are (source, name) pairs. Modules can share genes, so a row need not add up to the risk.
        """
        scored = self.eligible(cohort).scored()
        x = self.design_.matrix(scored)
        groups = [
            g
            for g in input_groups(self.design_.layers, self.design_.covariates.sources_)
            if g.members or not g.is_layer
        ]
        shares, risk = (self.design_.share(scored, x, group) for group in groups), self.risk(x)
        effects = [risk - self.risk_after(x, columns, -share[None])[0] for columns, share in shares]
        columns = pd.MultiIndex.from_arrays(
            [[g.source for g in groups], [g.name for g in groups]], names=["source", "name"]
        )
        table = pd.DataFrame(np.reshape(effects, (len(groups), len(x))).T, scored.patients, columns)
        return table.reindex(cohort.patients)

    def standardised_on(self, cohort: Cohort) -> Self:
        """Return a copy for data on this cohort's scale. That erases case mix, so it only ranks patients."""
        model = copy.copy(self)
        model.design_, model.baseline_ = self.design_.standardised_on(cohort), None
        return model

    @property
    def standardised_(self) -> bool:
        """Whether the model gives ranks only, having been standardised on a cohort and not recalibrated."""
        return self.baseline_ is None

    def predicts(self, endpoint: Endpoint) -> bool:
        """Tell whether this is the endpoint that the model was trained on."""
        trained = getattr(self, "endpoint_", asdict(endpoint))
        same_name = name_key(trained["name"]) == name_key(endpoint.name)
        return same_name and trained["cause_specific"] == endpoint.cause_specific

    def recalibrated_on(self, cohort: Cohort) -> Self:
        """Return a copy with the same risks, whose cut and baseline hazard come from this cohort's outcomes."""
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

    Parameters
    ----------
    layers : list of str, optional
        The layers to use; by default all.
    clinical, burdens : bool or list of str
        Whether to use the covariates and the burdens, or which of them.
    gamma, beta, min_size, correlation : one value, or a dict by layer
        lmQCM's settings; by default they follow the layer's kind.
    components : int
        Principal components kept beside a layer's eigengenes.
    max_missing, mean_filter, variance_filter : float
        The filters' shares.
    inner_folds : int
        Folds for tuning, inside the training patients.
    """

    layers: Sequence[str] | None = None
    clinical: bool | Sequence[str] = True
    burdens: bool | Sequence[str] = True
    gamma: ByLayer = None
    beta: ByLayer = None
    min_size: ByLayer = None
    correlation: ByLayer = "spearman"
    components: int = 32
    max_missing: float = 0.2
    mean_filter: float = 0.2
    variance_filter: float = 0.2
    inner_folds: int = 5
    seed: int = 0
    device: str = "cpu"

    def recipe(self, cohort: Cohort) -> Recipe:
        """Resolve the model's settings against a cohort's layers, covariates and burdens."""
        layers = {}
        for name in chosen_names("layer", True if self.layers is None else self.layers, list(cohort.layers)):
            settings: dict[str, Any] = lmqcm_defaults(cohort.kinds[name]) | {"correlation": "spearman"}
            for key, default in settings.items():
                if isinstance(value := getattr(self, key), Mapping):
                    chosen_names("layer", list(value), list(cohort.layers))
                settings[key] = for_layer(value, name, default)
            shared = {
                key: getattr(self, key)
                for key in ("components", "max_missing", "mean_filter", "variance_filter")
            }
            layers[name] = LayerFeatures(cohort.kinds[name], name in cohort.filtered, **settings, **shared)
        burdens = chosen_names("burden", self.burdens, list(cohort.burdens))
        clinical = chosen_names("covariate", self.clinical, list(cohort.clinical))
        return Recipe(layers, clinical, burdens, logged=burdens, device=self.device)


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

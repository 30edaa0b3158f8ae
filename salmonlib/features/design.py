"""A model's inputs: every layer's features and the covariates, side by side and scaled."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from salmonlib.core.cache import Cache, cache_in_use
from salmonlib.core.parallel import parallel_map, thread_map
from salmonlib.core.storable import Storable
from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.data.frames import content_hash
from salmonlib.features.covariates import Column, CovariateEncoder, as_columns
from salmonlib.features.eligibility import Eligible, marked
from salmonlib.features.layer import LayerFeatures
from salmonlib.features.prior import PRIOR, Prior
from salmonlib.features.rereading import Readings
from salmonlib.features.standardiser import centre_and_scale


@dataclass
class Recipe:
    """Which inputs a model takes: each layer's unfitted settings, the covariates and the burdens.

    The burdens in ``logged`` enter as log2(x + 1), and ``scaling`` is the method of `centre_and_scale`.
    """

    layers: Mapping[str, LayerFeatures] = field(default_factory=dict)
    clinical: Sequence[str] = ()
    burdens: Sequence[str] = ()
    logged: Sequence[str] = ()
    scaling: str = "standard"
    device: str = "cpu"
    prior: Prior | None = None


class Group(NamedTuple):
    """Measurements that are taken away together. Without ``members``, it is the whole layer or covariate."""

    source: str
    name: str
    is_layer: bool = True
    members: Sequence[str] | None = None


@dataclass
class Design(Storable):
    """What turns a cohort into a matrix: each layer's outputs, the burdens, the clinic, then any prior score."""

    layers: dict[str, LayerFeatures]
    covariates: CovariateEncoder
    burdens: list[str]
    logged: list[str]
    centre: np.ndarray
    scale: np.ndarray
    readings: Readings
    prior: Prior | None = None

    def span(self, layer: str | None) -> np.ndarray:
        """Return the columns of a layer, or with None those of the burdens and covariates."""
        start = 0
        for name, features in self.layers.items():
            if name == layer:
                return start + np.arange(len(features.names_))
            start += len(features.names_)
        return start + np.arange(len(self.covariates.names_))

    @property
    def prior_span(self) -> np.ndarray:
        """The column of the prior score, if there is one."""
        return np.array([len(self.centre) - 1] if self.prior else [], int)

    def inputs(self) -> pd.DataFrame:
        """Describe the columns: ``source``, ``name`` and ``kind`` (module, component, burden, covariate or prior)."""
        rows = [
            (layer, name, "module" if name in features.modules_ else "component")
            for layer, features in self.layers.items()
            for name in features.names_
        ]
        for source, name in zip(self.covariates.sources_, self.covariates.names_, strict=True):
            rows.append((source, name, "burden" if source in self.burdens else "covariate"))
        if self.prior:
            rows.append((PRIOR, PRIOR, "prior"))
        return pd.DataFrame(rows, columns=["source", "name", "kind"])

    def is_clinical(self) -> np.ndarray:
        """Mark the columns of the clinical covariates."""
        return (self.inputs()["kind"] == "covariate").to_numpy()

    def eligible(self, cohort: Cohort) -> Eligible:
        """Read new patients as the training patients were read, and check each one alone."""
        check_cohort(cohort)
        cohort = self.readings.covariates_like(cohort, self.covariates)
        found = Eligible(cohort, pd.Series("", cohort.patients, name="reason"))
        for name, features in self.layers.items():
            found = with_layer(found, self.readings, name, features.columns)
            found = found.failing(features.reasons(name, found.cohort.layers[name]))
        direct = _direct_columns(cohort, self.burdens, self.logged)
        found = found.failing(self.covariates.reasons(direct, self.burdens))
        if self.layers and not self.covariates.levels_:
            unmeasured = ~found.cohort.coverage()[list(self.layers)].any(axis=1)
            found = found.failing(marked(unmeasured, "Every layer of the model is missing."))
        return found

    def matrix(self, cohort: Cohort) -> np.ndarray:
        """Return the inputs (patients, columns) of patients from the training files, or of `eligible` ones."""
        columns = _direct_columns(cohort, self.burdens, self.logged)
        parts = [
            each.inputs(each.standardiser_.align(cohort.layers[name])) for name, each in self.layers.items()
        ]
        x = _joined(parts, self.covariates, columns, _prior_column(self.prior, self.layers, cohort))
        return (x - self.centre) / self.scale

    def share(self, cohort: Cohort, x: np.ndarray, group: Group) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns of ``x`` that a group feeds, and how much of them it accounts for.

        Every step from clipped genes to inputs is linear, so shuffling or removing that share is exactly what
        passing shuffled or average genes through the pipeline gives. That includes their part of the prior score.
        """
        if not group.is_layer:
            is_own = np.array(self.covariates.sources_, dtype=object) == group.source
            columns = self.prior_span if group.source == PRIOR else self.span(None)[is_own]
            return columns, x[:, columns]
        columns, features = self.span(group.source), self.layers[group.source]
        prior = self.prior if self.prior and self.prior.layer == group.source else None
        if prior:
            columns = np.r_[columns, self.prior_span]
        if group.members is None:
            return columns, x[:, columns]
        kept = features.columns.get_indexer(group.members)
        kept = kept[kept >= 0]
        if features.loadings_ is None:
            return columns[kept], x[:, columns[kept]]
        table = cohort.layers[group.source].reindex(columns=features.columns[kept])
        share = features.project(table.to_numpy(), kept)
        if prior:
            share = np.c_[share, prior.score(features, table, kept)]
        return columns, share / self.scale[columns]

    def standardised_on(self, cohort: Cohort) -> Design:
        """Return a copy that standardises each gene by this cohort's own mean and standard deviation."""
        check_cohort(cohort)
        design, own = copy.deepcopy(self), Readings.of(cohort, self.layers)
        design.readings = replace(self.readings, layers=own.layers, recorded=True)
        for name, features in design.layers.items():
            table, _ = own.layer(cohort, name, features.columns)
            old = features.standardiser_.applied
            features.standardiser_ = features.standardiser_.relearnt(name, table, features.kind)
            new = features.standardiser_.applied
            if features.loadings_ is None:
                # These inputs keep their units, so the design's own scaling moves.
                columns = self.span(name)
                stretch = np.where(np.isfinite(new.scale + old.scale), new.scale, 0) / old.scale
                design.centre[columns] = new.mean + (self.centre[columns] - old.mean) * stretch
                design.scale[columns] *= np.where(stretch > 0, stretch, np.inf)
        return design


def fit_designs(
    recipe: Recipe, cohort: Cohort, trains: Sequence[np.ndarray], cache: Cache | None = None
) -> list[tuple[Design, np.ndarray]]:
    """Fit a design on each training set. Each comes with its matrix for all the cohort's patients."""
    readings = Readings.of(cohort, recipe.layers)
    by_layer = {
        name: fit_layer(features, cohort, name, trains, recipe.device, cache)
        for name, features in recipe.layers.items()
    }
    burdens, logged = list(recipe.burdens), list(recipe.logged)
    available = _direct_columns(cohort, burdens, logged)
    columns = {name: available[name] for name in (*burdens, *recipe.clinical)}

    by_train = [{name: fits[k][0] for name, fits in by_layer.items()} for k in range(len(trains))]
    scores = thread_map(lambda layers: _prior_column(recipe.prior, layers, cohort), by_train)

    designs = []
    for k, (train, layers) in enumerate(zip(trains, by_train, strict=True)):
        parts = [fits[k][1] for fits in by_layer.values()]
        covariates = CovariateEncoder().fit(columns, train)
        x = _joined(parts, covariates, columns, scores[k])
        centre, scale = centre_and_scale(x[train], recipe.scaling)
        x -= centre
        x /= scale
        designs.append(
            (Design(layers, covariates, burdens, logged, centre, scale, readings, recipe.prior), x)
        )
    return designs


def fit_layer(
    features: LayerFeatures,
    cohort: Cohort,
    name: str,
    trains: Sequence[np.ndarray],
    device: str = "cpu",
    cache: Cache | None = None,
) -> list[tuple[LayerFeatures, np.ndarray]]:
    """Fit one layer on each training set, and project all the patients. Models can share this by a cache."""
    table = cohort.layers[name]
    fit = partial(_fit_layer, features, table.to_numpy(), table.columns, device)
    if features.kind == "eigengenes":  # Too little work to share out or to store.
        return [fit(train) for train in trains]
    if cache := cache_in_use(cache):
        fit = partial(_cached, cache, content_hash(table, repr(features), device), fit)
    return parallel_map(fit, trains)


def _cached(cache: Cache, key: str, fit: partial, train: np.ndarray) -> tuple[LayerFeatures, np.ndarray]:
    return cache.get("layer", [key, train.astype(np.int64).tobytes()], lambda: fit(train))


def _fit_layer(
    features: LayerFeatures, values: np.ndarray, columns: pd.Index, device: str, train: np.ndarray
) -> tuple[LayerFeatures, np.ndarray]:
    fitted = replace(features).fit(values[train], columns, device)
    if len(fitted.columns) < len(columns):
        values = values[:, columns.get_indexer(fitted.columns)]
    return fitted, fitted.inputs(values)


def _prior_column(prior: Prior | None, layers: Mapping[str, LayerFeatures], cohort: Cohort) -> np.ndarray:
    """Return the prior score as one column, or no column."""
    if prior is None or prior.layer is None:
        return np.zeros((len(cohort), 0))
    return prior.score(layers[prior.layer], cohort.layers[prior.layer])[:, None]


def _joined(
    parts: list[np.ndarray], covariates: CovariateEncoder, columns: dict[str, Column], prior: np.ndarray
) -> np.ndarray:
    direct = [covariates.transform(columns)] if covariates.names_ else []
    return np.hstack([*parts, *direct, prior])


def _direct_columns(cohort: Cohort, burdens: Sequence[str], logged: Sequence[str]) -> dict[str, Column]:
    """Return the covariates and burdens, which go to a model without passing through modules."""
    columns = as_columns(cohort.clinical) | as_columns(cohort.burdens.filter(items=burdens))
    for name in columns.keys() & logged:
        columns[name] = Column(np.log2(columns[name].values + 1))
    return columns


def with_layer(found: Eligible, readings: Readings, name: str, needed: pd.Index) -> Eligible:
    """Read one layer of the patients as a model does, and fail those whose values will not do."""
    table, reasons = readings.layer(found.cohort, name, needed)
    cohort = copy.copy(found.cohort)
    cohort.layers = cohort.layers | {name: table}
    return found._replace(cohort=cohort).failing(reasons)

"""What the risk classifier is given: a clinical model's log-odds, the covariates and NCA's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone

from salmonlib.core.cache import Cache, recalled
from salmonlib.core.parallel import parallel_map
from salmonlib.core.storable import Storable
from salmonlib.data.cohort import Cohort
from salmonlib.data.frames import content_hash
from salmonlib.features.design import with_layer
from salmonlib.features.eligibility import Eligible
from salmonlib.features.rereading import Readings
from salmonlib.features.selection.late_integration import LateIntegration, LayerSelection
from salmonlib.features.standardiser import Standardiser
from salmonlib.models.clinical import ClinicalCox
from salmonlib.stats.curves import horizon_labels
from salmonlib.stats.splits import Split, inner_splits


class Inputs(NamedTuple):
    """Some patients' clinical log-odds, and their standardised covariates and features by layer."""

    offset: np.ndarray
    covariates: np.ndarray
    features: dict[str, np.ndarray]

    def matrix(self) -> np.ndarray:
        """Join the covariates and the layers, scaled so that one range of penalties suits any number."""
        x = np.hstack([self.covariates, *self.features.values()])
        return x / np.sqrt(x.shape[1])

    def of_rows(self, rows: np.ndarray) -> Inputs:
        """Return the inputs of the patients at these positions."""
        features = {name: values[rows] for name, values in self.features.items()}
        return Inputs(self.offset[rows], self.covariates[rows], features)


@dataclass
class ClassDesign(Storable):
    """The fitted way from a cohort to `Inputs`. ``scales`` knows each layer's candidates in training."""

    horizon: float
    clinical: ClinicalCox
    selection: LateIntegration
    scales: dict[str, Standardiser]
    readings: Readings

    def eligible(self, cohort: Cohort, layers: Sequence[str]) -> Eligible:
        """Read new patients as the training patients were read, and check each one alone."""
        found = self.clinical.design_.eligible(cohort)
        for name in layers:
            found = with_layer(found, self.readings, name, self.selection.layers_[name].weights.index)
            if name in self.scales:
                table = found.cohort.layers[name]
                found = found.failing(self.scales[name].gap_reasons(name, table))
                if cohort.kinds[name] != "mutation":
                    found = found.failing(self.scales[name].scale_reasons(name, table))
        return found

    def inputs(self, cohort: Cohort, layers: Sequence[str]) -> Inputs:
        """Return the inputs of patients from the training files, or of `eligible` ones."""
        covariates = self.clinical.design_.matrix(cohort)
        death = 1 - self.clinical.survival(covariates, np.array([self.horizon]))[:, 0]
        features = {name: self.selection.layers_[name].transform(cohort.layers[name]) for name in layers}
        return Inputs(logit(death.clip(1e-4, 1 - 1e-4)), covariates, features)


class ClassTraining(NamedTuple):
    """All that a network needs of one training set. The rows are its patients who have a label.

    Each inner fold has its own inputs, from features that were selected without its test rows: selected
    once, they would make the weakest penalty look the best.
    """

    design: ClassDesign
    inputs: Inputs
    label: np.ndarray
    weight: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray, Inputs]]


class _Labels(NamedTuple):
    """A training set's positions in the cohort, and which have a label. The rest is of those that do."""

    rows: np.ndarray
    known: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    inner: list[Split]


class _Selected(NamedTuple):
    """NCA's work on one layer of one training set, with the features that each inner fold selects."""

    selection: LayerSelection
    scale: Standardiser | None
    inner: list[np.ndarray]


def prepare_trainings(
    cohort: Cohort,
    trains: Sequence[np.ndarray],
    layers: Sequence[str],
    horizon: float,
    selector: LateIntegration,
    inner_folds: int,
    cache: Cache | None = None,
) -> list[ClassTraining]:
    """In each training set, label the patients at the horizon, fit the clinical model and select features."""
    labels = [_labels(cohort, rows, horizon, inner_folds, selector.seed) for rows in trains]
    readings = Readings.of(cohort, layers)
    by_layer = {name: _select_in_each(cohort, name, selector, labels, cache) for name in layers}
    clinical_models = ClinicalCox().fit_many(cohort, trains)

    trainings = []
    for k, (own, clinical) in enumerate(zip(labels, clinical_models, strict=True)):
        selected = {name: by_layer[name][k] for name in layers}
        selection = clone(selector)
        selection.layers_ = {name: layer.selection for name, layer in selected.items()}
        scales = {name: layer.scale for name, layer in selected.items() if layer.scale is not None}
        design = ClassDesign(horizon, clinical, selection, scales, readings)
        inputs = design.inputs(cohort, layers).of_rows(own.rows[own.known])
        folds = []
        for fold, (train, test) in enumerate(own.inner):
            features = {name: layer.inner[fold] for name, layer in selected.items()}
            folds.append((train, test, inputs._replace(features=features)))
        trainings.append(ClassTraining(design, inputs, own.label, own.weight, folds))
    return trainings


def _labels(cohort: Cohort, rows: np.ndarray, horizon: float, inner_folds: int, seed: int) -> _Labels:
    time, event = cohort.outcome()
    label, weight = horizon_labels(time[rows], event[rows], horizon)
    known = weight > 0
    label, weight = label[known], weight[known]
    rarer = label if label.mean() <= 0.5 else ~label
    return _Labels(rows, known, label, weight, inner_splits(rarer, inner_folds, seed))


def _select_in_each(
    cohort: Cohort, name: str, selector: LateIntegration, labels: list[_Labels], cache: Cache | None
) -> list[_Selected]:
    """This is the costly part of a fit. Classifiers that differ only in their network or layers share it."""
    table, kind = cohort.layers[name], cohort.kinds[name]
    select = partial(_select, table, kind, selector)

    def compute() -> list[_Selected]:
        # A single training set leaves the workers to its inner folds.
        return parallel_map(select, labels) if len(labels) > 1 else [select(labels[0])]

    return recalled("nca", [content_hash(table), kind, selector, labels], compute, cache)


def _select(table: pd.DataFrame, kind: str, selector: LateIntegration, labels: _Labels) -> _Selected:
    table, y = table.iloc[labels.rows], np.full(len(labels.rows), np.nan)
    y[labels.known] = labels.label
    selection = clone(selector).fit({"layer": table}, y).layers_["layer"]
    candidates = table[selection.weights.index]
    scale = Standardiser.of(candidates.to_numpy(), candidates.columns, kind) if candidates.size else None
    again = partial(_select_again, candidates[labels.known], labels.label, selector, selection.alpha)
    return _Selected(selection, scale, parallel_map(again, [train for train, _ in labels.inner]))


def _select_again(
    table: pd.DataFrame, label: np.ndarray, selector: LateIntegration, alpha: float, train: np.ndarray
) -> np.ndarray:
    """Select on the ``train`` rows, at the penalty that was tuned on all of them, and transform all."""
    inner = clone(selector).set_params(alpha=alpha * len(label) / len(train))
    return inner.fit({"layer": table.iloc[train]}, label[train]).layers_["layer"].transform(table)

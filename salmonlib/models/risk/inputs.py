"""What the risk classifier is given: a clinical model's log-odds, the covariates and NCA's features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone

from salmonlib.core.storable import Storable
from salmonlib.data.cohort import Cohort
from salmonlib.features.design import with_layer
from salmonlib.features.eligibility import Eligible
from salmonlib.features.rereading import Readings
from salmonlib.features.selection.late_integration import LateIntegration
from salmonlib.features.standardiser import Standardiser
from salmonlib.models.clinical import ClinicalCox
from salmonlib.stats.curves import horizon_labels
from salmonlib.stats.splits import inner_splits


class Inputs(NamedTuple):
    """Some patients' clinical log-odds, and their standardised covariates and features by layer."""

    offset: np.ndarray
    covariates: np.ndarray
    features: dict[str, np.ndarray]

    def matrix(self, layers: Sequence[str]) -> np.ndarray:
        """Join the covariates and these layers, scaled so that one range of penalties suits any number."""
        x = np.hstack([self.covariates, *(self.features[name] for name in layers)])
        return x / np.sqrt(x.shape[1])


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
    """All that a network needs of one training set. It is the costly part, so variants share it.

    The rows are the patients with a label. Each inner fold has its own inputs, from features that were
    selected without its test rows: selected once, they would make the weakest penalty look the best.
    """

    design: ClassDesign
    inputs: Inputs
    label: np.ndarray
    weight: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray, Inputs]]


def prepare_training(
    cohort: Cohort, layers: Sequence[str], horizon: float, selection: LateIntegration, inner_folds: int
) -> ClassTraining:
    """Label these patients at the horizon, fit the clinical model, and select features with ``selection``."""
    label, weight = horizon_labels(*cohort.outcome(), horizon)
    known, readings = weight > 0, Readings.of(cohort, layers)
    tables = {name: cohort.layers[name] for name in layers}
    selection = clone(selection).fit(tables, np.where(known, label, np.nan))
    candidates = {name: tables[name][layer.weights.index] for name, layer in selection.layers_.items()}
    scales = {
        name: Standardiser.of(t.to_numpy(), t.columns, cohort.kinds[name])
        for name, t in candidates.items()
        if t.size
    }
    design = ClassDesign(
        horizon, ClinicalCox().fit_many(cohort, [np.arange(len(cohort))])[0], selection, scales, readings
    )
    inputs = design.inputs(cohort.subset(cohort.patients[known]), layers)
    label, labelled = label[known], {name: table[known] for name, table in candidates.items()}
    rarer = label if label.mean() <= 0.5 else ~label
    folds = [
        (train, test, inputs._replace(features=_reselected(selection, labelled, label, train)))
        for train, test in inner_splits(rarer, inner_folds, selection.seed)
    ]
    return ClassTraining(design, inputs, label, weight[known], folds)


def _reselected(
    selection: LateIntegration, tables: Mapping[str, pd.DataFrame], label: np.ndarray, train: np.ndarray
) -> dict[str, np.ndarray]:
    """Select again on the ``train`` rows, at each layer's tuned penalty, and transform all the rows."""
    features = {}
    for name, table in tables.items():
        alpha = selection.layers_[name].alpha * len(label) / len(train)
        inner = clone(selection).set_params(alpha=alpha).fit({name: table.iloc[train]}, label[train])
        features[name] = inner.layers_[name].transform(table)
    return features

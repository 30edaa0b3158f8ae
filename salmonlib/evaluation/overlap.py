"""Finding a model's training patients in a cohort that is meant to be new."""

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Cohort
from salmonlib.features.filters import moments
from salmonlib.models.base import SurvivalModel
from salmonlib.models.case_mix import case_mix

IN_TRAINING = "The model was trained on this patient, under this id or another."
MAYBE_IN_TRAINING = (
    "The cohort overlaps the training one, and this patient has too few values to be told from those."
)


def training_patients(model: SurvivalModel, cohort: Cohort) -> tuple[pd.Series, bool]:
    """Return, by patient, why they do not count as new; and whether the model could look for them one by one."""
    known, told = np.zeros((2, len(cohort)), bool)
    for name, hashes in getattr(model, "fingerprints_", {}).items():
        if name not in cohort.layers:
            continue
        versions = [cohort.layers[name], model.design_.readings.layer(cohort, name, hashes.columns)[0]]
        for table in versions[: 1 if versions[0].equals(versions[1]) else 2]:
            recognised, enough = hashes.recognises(table)
            known, told = known | recognised, told | enough
    if not told.any():
        known[:] = _is_the_training_cohort(model, cohort)
    reasons = pd.Series(np.where(known, IN_TRAINING, MAYBE_IN_TRAINING), cohort.patients, object, "reason")
    return reasons[known | (~told & known.any())], bool(told.any())


def _is_the_training_cohort(model: SurvivalModel, cohort: Cohort) -> bool:
    """A model without hashes can still tell its whole training cohort, by the means of a layer or by its follow-up."""
    design = model.design_
    for name, features in design.layers.items():
        trained = features.standardiser_
        mean = moments(trained.align(design.readings.layer(cohort, name, features.columns)[0]))[1]
        if len(mean) and (np.abs(mean - trained.mean) < 1e-3 * trained.scale).all():
            return not model.standardised_
    # The number of patients and of events, and the spread of their times.
    return bool(len(design.centre) and model.case_mix_[:4].equals(case_mix(cohort)[:4]))

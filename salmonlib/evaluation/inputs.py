"""One model on fewer inputs, to see what each layer adds."""

from dataclasses import dataclass, field

import pandas as pd

from salmonlib.data.cohort import Cohort, check_cohort
from salmonlib.evaluation.within import enough_events, having
from salmonlib.models.base import OmicsModel, SurvivalModel

ALL_INPUTS = "all inputs"


@dataclass
class InputSet:
    """A model on some of its inputs, the patients who have those, and whether they can be scored apart."""

    model: SurvivalModel
    patients: pd.Index = field(repr=False)
    enough_events: bool


def input_sets(model: SurvivalModel, cohort: Cohort) -> dict[str, InputSet]:
    """Make copies of a model for each layer alone, for the layers together, and for those with the covariates.

    Parameters
    ----------
    model : model
        Its own layers, burdens and covariates are the ones that are divided up.
    cohort : Cohort
        The patients.

    Returns
    -------
    dict of InputSet
        By a name such as ``mrna + clinical``. Each has the unfitted ``model``, the ``patients`` who have its
        layers and burdens, and whether those have ``enough_events`` to be scored apart. The last, ``all inputs``,
        is the model as it was given, with every patient.

    Examples
    --------
    >>> list(sl.input_sets(sl.Salmon(layers=["mrna", "mirna"], burdens=False), cohort))
    ['mrna', 'mirna', 'all layers', 'mrna + clinical', 'mirna + clinical', 'all inputs']
    """
    check_cohort(cohort)
    sets = {}
    if isinstance(model, OmicsModel):
        recipe = model.recipe(cohort)
        layers, burdens, clinical = list(recipe.layers), list(recipe.burdens), list(recipe.clinical)
        for inputs in _subsets(layers, burdens, clinical):
            if any(inputs) and inputs != (layers, burdens, clinical):
                variant = model.unfitted().set_params(layers=inputs[0], burdens=inputs[1], clinical=inputs[2])
                patients = having(cohort, inputs[0], burdens=bool(inputs[1]))
                sets[_name(*inputs)] = InputSet(variant, patients, enough_events(cohort, patients))
    return sets | {ALL_INPUTS: InputSet(model.unfitted(), cohort.patients, enough_events=True)}


def _subsets(layers: list[str], burdens: list[str], clinical: list[str]) -> list[tuple[list[str], ...]]:
    subsets: list[tuple[list[str], ...]] = [([layer], [], []) for layer in layers]
    subsets += [(layers, [], []), (layers, burdens, [])]
    subsets += [([layer], [], clinical) for layer in layers]
    if burdens:
        subsets.append(([], burdens, clinical))
    return [*subsets, (layers, [], clinical)]


def _name(layers: list[str], burdens: list[str], clinical: list[str]) -> str:
    parts = ["all layers"] if len(layers) > 1 else list(layers)
    if burdens:
        parts.append("burdens")
    if clinical:
        parts.append("clinical")
    return " + ".join(parts)

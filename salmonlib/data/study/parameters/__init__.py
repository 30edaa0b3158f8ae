"""One model holds every parameter's name, type, range, default and help."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from salmonlib.core.errors import InputError, suggest
from salmonlib.data.study.parameters import groups


class Parameters(
    groups.RunParameters,
    groups.FoldParameters,
    groups.ModuleParameters,
    groups.NetworkParameters,
    groups.InterpretationParameters,
    groups.ClassParameters,
    groups.DrugParameters,
):
    """Every parameter of a study."""


def quick_values() -> dict[str, Any]:
    """Return the parameters that the ``quick`` preset changes."""
    extras: dict[str, Any] = {
        name: field.json_schema_extra for name, field in Parameters.model_fields.items()
    }
    return {name: extra["quick"] for name, extra in extras.items() if extra["quick"] is not None}


def resolve(*sources: Mapping[str, Any]) -> Parameters:
    """Merge and check parameters. A later source wins, and any given value wins over the preset."""
    given = {name: value for source in sources for name, value in source.items()}
    for name in given:
        if name not in Parameters.model_fields:
            raise InputError(f"There is no parameter {name!r}. {suggest(name, Parameters.model_fields)}")
    given = {name: value for name, value in given.items() if value is not None}
    try:
        parameters = Parameters(**(quick_values() if given.get("preset") == "quick" else {}) | given)
    except ValidationError as error:
        raise InputError(_explain(error, given)) from None
    if parameters.n_jobs == 0:
        raise InputError("Parameter n_jobs cannot be 0: give a number of cores, or -1 for all.")
    if parameters.min_set_size > parameters.max_set_size:
        raise InputError("Parameter min_set_size cannot be above max_set_size.")
    return parameters


def _explain(error: ValidationError, given: Mapping[str, Any]) -> str:
    # Of a union's complaints, the deepest is about the form that the user meant.
    name = str(error.errors()[0]["loc"][0])
    problem = max((e for e in error.errors() if e["loc"][0] == name), key=lambda e: len(e["loc"]))
    help_text = Parameters.model_fields[name].description
    return f"Parameter {name} cannot be {given[name]!r}. {problem['msg']}. ({help_text})"

"""What would make a chapter fail, found before any chapter starts."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.analysis.run import Run
from salmonlib.core.errors import InputError, UnavailableError, suggest
from salmonlib.data.cohort import Cohort
from salmonlib.data.datasets.cohorts import COHORTS
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.data.genes.signatures import BUILT_IN
from salmonlib.data.loading import load_cohort
from salmonlib.data.study.parameters import Parameters
from salmonlib.data.study.source import resolve_paths
from salmonlib.evaluation.folds import patient_splits
from salmonlib.stats.curves import usable_horizon


def problems(run: Run, chapters: Collection[str] = CHAPTERS) -> list[str]:
    """Return every reason why a build of these chapters would be refused, each with its remedy.

    A study whose files cannot be read raises `InputError` instead.
    """
    cohort, parameters = run.cohort, run.parameters
    checks = [partial(_check_layers, cohort), partial(_check_rivals, parameters), partial(_check_files, run)]
    for name in ("enrichment", "markers", "subgroups", "report"):
        if name in chapters:  # Only then are its libraries worth loading.
            checks.append(
                partial(import_module(f"salmonlib.analysis.chapters.{name}").check, cohort, parameters)
            )
    if "replication" in chapters:
        checks.append(partial(_check_other_cohorts, parameters))
    found = []
    if cohort.time is None:
        found.append("The study has no outcomes to learn from. Name `time` and `event` under `clinical:`.")
    else:
        checks += [partial(_check_folds, cohort, parameters), partial(_check_horizon, cohort, parameters)]
    for check in checks:
        try:
            check()
        except InputError as error:
            found.append(str(error))
    return found


def named_files(values: Mapping[str, Any], folder: Path) -> dict[str, list[Path]]:
    """Find the files and folders that parameters name, such as a GMT file. ``folder`` is where they start."""
    return {name: _paths(value) for name, value in resolve_paths(values, folder).items()}


def _paths(value: Any) -> list[Path]:
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list) else [value]
    return [Path(item) for item in items if isinstance(item, str) and Path(item).is_absolute()]


def _check_layers(cohort: Cohort) -> None:
    if not cohort.layers:
        raise InputError(
            "The study has no molecular layer, and the book is about what such layers add. Name one under "
            "`layers:` in the study file, such as `mrna: {path: expression.tsv}`."
        )


def _check_files(run: Run) -> None:
    for name, paths in named_files(run.study.parameters | run.overrides, Path.cwd()).items():
        for path in paths:
            if not path.exists():
                known = {"replicate": list(COHORTS), "signatures": list(BUILT_IN)}.get(name)
                advice = f" {suggest(path.name, known)}" if known and not path.suffix else ""
                raise InputError(
                    f"Parameter {name} names {path.name!r}, which is not built in, and there is no file "
                    f"{path}.{advice} ({Parameters.model_fields[name].description})"
                )
            if name in ("gene_sets", "pathway_sets"):
                load_gene_sets(path)


def _check_other_cohorts(parameters: Parameters) -> None:
    for source in filter(Path.is_file, map(Path, parameters.replicate)):
        try:
            with suppress(UnavailableError):  # The chapter goes on without that cohort.
                load_cohort(source).outcome()
        except InputError as error:
            raise InputError(f"In {source.name}, which `replicate` names: {error}") from None


def _check_rivals(parameters: Parameters) -> None:
    if parameters.rivals:
        from salmonlib.models.rivals import rival_names

        rival_names(parameters.rivals)


def _check_folds(cohort: Cohort, parameters: Parameters) -> None:
    patient_splits(cohort, parameters.folds, parameters.repeats, parameters.seed, parameters.split)


def _check_horizon(cohort: Cohort, parameters: Parameters) -> None:
    time, event = cohort.outcome()
    if not event.any():
        return  # The check of the folds says so.
    first = time[event].min()
    try:
        usable_horizon(time, event, first)
    except InputError:
        raise InputError(
            f"The first event is at {first:g} months, and {(time > first).sum()} of {len(time)} patients are followed "
            "for longer, so there is no time at which risks can be judged. Check that `time` names "
            "each patient's own time to the event or to last contact: a status at one fixed time is not enough."
        ) from None
    # The chapters pass the horizon on as a given one, so a default must meet the same limits.
    try:
        months = usable_horizon(time, event, parameters.horizon)
        usable_horizon(time, event, months)
    except InputError as error:
        raise InputError(f"{error} Set the parameter `horizon` within those limits.") from None

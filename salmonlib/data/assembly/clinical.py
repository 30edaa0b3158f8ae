"""From the clinical tables to one row per patient: outcome, covariates and annotations."""

from dataclasses import dataclass, replace

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly import follow_up, outcomes
from salmonlib.data.assembly.clinical_tables import ClinicalTables, PatientRows, holds_patients
from salmonlib.data.assembly.codes import check_columns_for_codes
from salmonlib.data.assembly.covariates import (
    DAYS_PER_YEAR,
    are_ages_in_days,
    is_age,
    to_annotation,
    to_covariate,
    unit_of,
)
from salmonlib.data.assembly.leaks import refuse_later
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import PATIENT_COLUMNS, source_sites
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.cohort import Endpoint
from salmonlib.data.study.schema import ClinicalSpec, DatesSpec
from salmonlib.data.tables.quantities import parse_quantities
from salmonlib.data.tables.values import has_name, name_key, parse_numbers, to_categories, to_text


@dataclass
class Clinical:
    """Tables that share one index of patients. ``outcome`` has the columns time, event and contradicted, or none."""

    outcome: pd.DataFrame
    covariates: pd.DataFrame
    annotations: pd.DataFrame
    endpoint: Endpoint
    known_at_baseline: list[str]
    categorical: list[str]
    #: The values of the event's column that mean the event.
    event_values: list[str]
    #: Where the ids are not those of the table's column of patients, that column.
    owners: pd.Series | None


def read_clinical(tables: ClinicalTables, spec: ClinicalSpec, report: LoadReport) -> Clinical:
    """Apply the rules for outcomes, covariates and annotations."""
    patients = tables.patients
    outcome, endpoint, event_values = pd.DataFrame(index=patients), Endpoint(), list[str]()
    if spec.event:
        _check_for_codes(tables, spec)
        outcome, endpoint, event_values = _outcome(tables, spec, spec.event, report)

    covariates = pd.DataFrame(index=patients)
    known_at_baseline = []
    for name, column in spec.covariates.items():
        written = report.covariates[name] = _covariate(name, tables.rows_with(column), patients, spec, report)
        covariates[name] = written.result
        if has_name(spec.known_at_baseline, name) or has_name(spec.known_at_baseline, column):
            known_at_baseline.append(name)
        elif spec.event:
            refuse_later(column)  # a new name must not hide it
    categorical = [name for name, column in spec.covariates.items() if has_name(spec.categorical, column)]
    annotations, owners = _annotations(tables, spec), _owners(tables.parts[0])
    return Clinical(
        outcome, covariates, annotations, endpoint, known_at_baseline, categorical, event_values, owners
    )


def _annotations(tables: ClinicalTables, spec: ClinicalSpec) -> pd.DataFrame:
    annotations = pd.DataFrame(index=tables.patients)
    sites = source_sites(tables.patients)
    wants_sites = not spec.batch or (name_key(spec.batch) in ("site", "tss") and not tables.has(spec.batch))
    if wants_sites and sites is not None:
        annotations["batch"] = sites
    elif spec.batch:
        rows = tables.rows_with(spec.batch)
        annotations["batch"] = rows.per_patient(to_categories(rows.table.text(spec.batch)), spec.batch)
    for name, column in spec.annotations.items():
        if name not in annotations:
            rows = tables.rows_with(column)
            typed = to_annotation(rows.table.column(column).rename(name), rows.table.source, rows.table.mark)
            annotations[name] = rows.per_patient(typed, column)
    return annotations


def _owners(rows: PatientRows) -> pd.Series | None:
    table = rows.table
    named = next((name for name in table.cells.columns if name_key(name) in PATIENT_COLUMNS), None)
    if named and named != rows.ids.name and holds_patients(table, named):
        return table.text(named).groupby(rows.ids).first()
    return None


def _covariate(
    name: str, rows: PatientRows, patients: pd.Index, spec: ClinicalSpec, report: LoadReport
) -> Written:
    """Type a covariate and keep it with its cells. GDC's ages in days are converted."""
    table, column = rows.table, spec.covariates[name]
    cells = table.column(column)
    if is_age(name) and not is_age(column):
        cells = cells.rename(f"{cells.name} ({name})")
    typed = to_covariate(cells, table.source, table.mark, has_name(spec.categorical, column))
    reading = Reading(missing=tuple(spec.codes(column)))
    if is_number := pd.api.types.is_numeric_dtype(typed):
        cells, unit = _plain_numbers(name, cells, typed, table.mark, report)
        reading = replace(reading, unit=unit)
    by_gap = typed.isna().sort_values(kind="stable").index  # Of a patient's rows, one that has the value.
    cells = cells[by_gap].groupby(rows.ids).first().reindex(patients)
    typed = rows.per_patient(typed, column).reindex(patients)
    if is_number and are_ages_in_days(name, typed):
        report.notes.append(f"{name} was read as days, and converted to years.")
        return Written(cells, replace(reading, scale="days"), typed / DAYS_PER_YEAR)
    if is_number and is_age(name) and spec.event:
        _refuse_coded_ages(typed.rename(column), table.source)
    return Written(cells, reading, typed)


def _plain_numbers(
    name: str, cells: pd.Series, numbers: pd.Series, mark: str | None, report: LoadReport
) -> tuple[pd.Series, str | None]:
    """Put numbers in the cells that have no unit, which then need no decimal mark. Return them, and the unit.

    How bounds and units were read is noted.
    """
    text = to_text(cells)
    quantities = parse_quantities(text, mark)
    unit = unit_of(quantities, cells.name)
    is_bound, has_unit = quantities["bound"].notna(), quantities["unit"].notna()
    if is_bound.any():
        readings = dict.fromkeys(
            f"{cell} as {number:g}" for cell, number in zip(text[is_bound], numbers[is_bound], strict=True)
        )
        report.notes.append(f"{name}: bounds were read as numbers: {some(readings, 4)}.")
    if unit:
        report.notes.append(f"{name}: cells with a unit were read in {unit}.")
    return cells.mask(numbers.notna() & ~has_unit, numbers), unit


def _check_for_codes(tables: ClinicalTables, spec: ClinicalSpec) -> None:
    """Stop once for all the times and covariates."""
    times = [] if isinstance(spec.time, DatesSpec) else spec.time
    numbers, sources = {}, []
    for name in (*times, *spec.covariates.values()):
        table = tables.rows_with(name).table
        if not (spec.settles_codes(name) or has_name(spec.categorical, name)):
            values = parse_numbers(table.text(name), table.mark)
            # A patient with a negative time is dropped, whatever it stands for.
            numbers[name] = values[values >= 0] if name in times else values
            sources.append(table.source)
    check_columns_for_codes(numbers, some(dict.fromkeys(sources)))


def _refuse_coded_ages(ages: pd.Series, source: str) -> None:
    """Refuse codes such as -99 among ages in years."""
    coded = ages[(ages < 0) | (ages == 999)]
    if len(coded) and 2 * (ages > 10).sum() > ages.count():
        raise InputError(
            f"{source}: patient {coded.index[0]} has {coded.iloc[0]:g} for {ages.name!r}, which is no age. If that "
            f"is a code for missing, add `missing: {{{ages.name}: [{coded.iloc[0]:g}]}}` under `clinical:`."
        )


def _outcome(
    tables: ClinicalTables, spec: ClinicalSpec, event: str, report: LoadReport
) -> tuple[pd.DataFrame, Endpoint, list[str]]:
    """Return the outcome by patient, its endpoint, and the values of the ``event`` column that mean the event."""
    rows = tables.rows_with(event)
    table = rows.table
    if isinstance(spec.time, DatesSpec) and has_name(spec.time.to, event):
        dated = rows.ids[table.text(event).notna()]
        events = pd.Series(tables.patients.isin(dated), tables.patients, float)
        event_values, censored_values = ["any date"], list[str]()
    else:
        by_row, censored_values = outcomes.read_events(table, event, spec.event_value)
        events = rows.per_patient(by_row, event).reindex(tables.patients)
        event_values = sorted(table.text(event)[by_row == 1].unique())
    endpoint = outcomes.choose_endpoint(table, spec, censored_values)
    columns = follow_up.time_columns(tables, spec, endpoint)
    months, contradicted = follow_up.read_months(tables, spec, columns, events, endpoint)
    if not spec.event_value:
        outcomes.check_not_reversed(table, event, events, months)
    for name in spec.covariates.values():
        if has_name([*columns, event], name):
            raise InputError(
                f"{table.source}: the covariate {name!r} is the outcome itself, so it would leak the answer. "
                "Remove it from `covariates`."
            )
    if spec.event_value and len(censored_values) > 1:
        report.notes.append(f"These values of {event} count as censored: {some(censored_values, 8)}.")
    if months.max() < 12:
        report.notes.append("The longest follow-up is under a year. If that is wrong, so is `time_unit`.")
    outcome = pd.DataFrame({"event": events, "time": months, "contradicted": contradicted})
    return outcome, endpoint, event_values

"""From the clinical table to one row per patient: outcome, covariates and annotations."""

from dataclasses import dataclass, replace

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly import outcomes
from salmonlib.data.assembly.codes import check_columns_for_codes, without_codes
from salmonlib.data.assembly.covariates import to_annotation, to_covariate
from salmonlib.data.assembly.leaks import refuse_later
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import PATIENT_COLUMNS, SAMPLE_COLUMNS, patient_id, source_sites
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.cohort import Endpoint
from salmonlib.data.study.schema import ClinicalSpec
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import has_name, name_key, parse_numbers, to_categories, to_text

#: Above any age in years or months.
OLDEST = 1500
DAYS_PER_YEAR = 365.25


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


def wanted_columns(spec: ClinicalSpec) -> list[str]:
    """Return every column that the study file names."""
    names = [spec.id, *spec.time, spec.event, *spec.covariates.values(), *spec.annotations, spec.batch]
    return [name for name in names if name]


def with_patients_in_rows(table: Table, spec: ClinicalSpec) -> Table:
    """Turn a table round if its patients are in columns, as Firehose's are."""
    wanted = {name_key(name) for name in wanted_columns(spec) if name != spec.id}
    in_header = wanted.intersection(map(name_key, table.cells.columns))
    in_first_column = wanted.intersection(map(name_key, table.cells.iloc[:, 0]))
    return transposed(table) if in_first_column and not in_header else table


def transposed(table: Table) -> Table:
    """Exchange a table's rows and columns."""
    rows = table.cells.T.reset_index()
    cells = rows.iloc[1:].set_axis([str(name).strip() for name in rows.iloc[0]], axis=1)
    return Table(cells, table.source, table.mark, table.notes)


def id_column(table: Table) -> str | None:
    """Find the column of ids by its usual names. A first column with no name holds row names."""
    found = table.find(*PATIENT_COLUMNS, "id", *SAMPLE_COLUMNS, "hybridization_ref", "")
    return "Unnamed: 0" if found is None and table.find("Unnamed: 0") else found


def patient_ids(table: Table, spec: ClinicalSpec) -> pd.Series:
    """Return each row's patient, or NaN."""
    name = id_column(table) if spec.id is None else spec.id
    if name is None:
        raise InputError(
            f"{table.source}: say with `id:` which of {some(table.cells, 8)} names the patients."
        )
    if table.find(name) is None and table.cells.columns[0] in ("", "Unnamed: 0"):
        table.notes.append(f"{table.source} has no column {name!r}, so its row names were taken as the ids.")
        name = table.cells.columns[0]
    ids = table.text(name).map(patient_id, na_action="ignore")
    if ids.isna().all():
        raise InputError(f"{table.source}, column {name!r} is empty. Name the column of ids with `id:`.")
    check_limit(table.source, "patients", ids.nunique())
    return ids


def read_clinical(
    table: Table, spec: ClinicalSpec, report: LoadReport, samples: tuple[Table, pd.Series] | None = None
) -> Clinical:
    """Apply the rules for outcomes and covariates. ``samples`` is a sample table, with each row's patient.

    A covariate or annotation that the clinical table lacks may come from the sample table.
    """
    ids = patient_ids(table, spec)
    report.notes += table.notes
    report.drop("patient", [f"row {row}" for row in ids.index[ids.isna()]], "clinical", "has no id")
    table = _without_codes(replace(table, cells=table.cells[ids.notna()]), spec)
    ids = ids.dropna()
    patients = pd.Index(ids.unique(), name="patient")
    if samples:
        samples = (_without_codes(samples[0], spec), samples[1])

    def table_with(column: str) -> tuple[Table, pd.Series]:
        """Return the table that has a column, and the patient of each of its rows."""
        if samples and not table.find(column) and samples[0].find(column):
            return samples
        return table, ids

    def annotation(column: str, is_batch: bool = False) -> pd.Series:
        found, row_ids = table_with(column)
        cells = found.column(column)[row_ids.index]
        typed = to_categories(to_text(cells)) if is_batch else to_annotation(cells, found.source, found.mark)
        return _per_patient(typed, row_ids, found.source, column).reindex(patients)

    outcome, endpoint, event_values = pd.DataFrame(index=patients), Endpoint(), list[str]()
    if spec.event:
        numbers = [*spec.time, *spec.covariates.values()]
        _check_for_codes({name: table_with(name)[0] for name in numbers}, spec)
        outcome, endpoint, event_values = _outcome(table, spec, spec.event, ids, report)

    covariates = pd.DataFrame(index=patients)
    known_at_baseline = []
    for name, column in spec.covariates.items():
        written = report.covariates[name] = _covariate(name, *table_with(column), patients, spec)
        covariates[name] = written.result
        if written.reading.scale == "days":
            report.notes.append(f"{name} was read as days, and converted to years.")
        if has_name(spec.known_at_baseline, name) or has_name(spec.known_at_baseline, column):
            known_at_baseline.append(name)
        elif spec.event:
            refuse_later(column)  # a new name must not hide it
    categorical = [name for name, column in spec.covariates.items() if has_name(spec.categorical, column)]

    annotations = pd.DataFrame(index=patients)
    sites = source_sites(patients)
    wants_sites = not spec.batch or (name_key(spec.batch) in ("site", "tss") and not table.find(spec.batch))
    if wants_sites and sites is not None:
        annotations["batch"] = sites
    elif spec.batch:
        annotations["batch"] = annotation(spec.batch, is_batch=True)
    for name in spec.annotations:
        if name not in annotations:
            annotations[name] = annotation(name)

    named = next((name for name in table.cells.columns if name_key(name) in PATIENT_COLUMNS), None)
    owners = table.text(named).groupby(ids).first() if named and named != ids.name else None
    return Clinical(
        outcome, covariates, annotations, endpoint, known_at_baseline, categorical, event_values, owners
    )


def _covariate(name: str, table: Table, ids: pd.Series, patients: pd.Index, spec: ClinicalSpec) -> Written:
    """Type a covariate and keep it with its cells. GDC's ages in days are converted."""
    column = spec.covariates[name]
    cells = table.column(column)[ids.index]
    typed = to_covariate(cells, table.source, table.mark, has_name(spec.categorical, column))
    typed = _per_patient(typed, ids, table.source, column).reindex(patients)
    cells = cells.groupby(ids).first().reindex(patients)
    reading = Reading(missing=tuple(spec.codes(column)))
    if not pd.api.types.is_numeric_dtype(typed):
        return Written(cells, reading, typed)
    cells = cells.mask(typed.notna(), typed)  # Numbers then need no decimal mark.
    if is_age(name) and 2 * (typed > OLDEST).sum() > typed.count():
        return Written(cells, replace(reading, scale="days"), typed / DAYS_PER_YEAR)
    if is_age(name) and spec.event:
        _refuse_coded_ages(typed.rename(column), table.source)
    return Written(cells, reading, typed)


def _without_codes(table: Table, spec: ClinicalSpec) -> Table:
    """Empty the cells that the study file calls missing, in the columns that it uses."""
    wanted = [*wanted_columns(spec), *outcomes.DEATH_DAYS, *outcomes.CONTACT_DAYS]
    used = set(map(name_key, wanted)) - {name_key(spec.id)}
    cells = table.cells.copy() if spec.missing else table.cells
    for position, name in enumerate(cells.columns):
        if spec.codes(name) and name_key(name) in used:
            cells.isetitem(position, without_codes(cells.iloc[:, position], spec.codes(name), table.mark))
    return Table(cells, table.source, table.mark)


def _check_for_codes(tables: dict[str, Table], spec: ClinicalSpec) -> None:
    """Stop once for all the times and covariates. ``tables`` gives each one's table."""
    numbers = {}
    for name, table in tables.items():
        if not (spec.settles_codes(name) or has_name(spec.categorical, name)):
            values = parse_numbers(table.text(name), table.mark)
            # A patient with a negative time is dropped, whatever it stands for.
            numbers[name] = values[values >= 0] if name in spec.time else values
    check_columns_for_codes(numbers, some(dict.fromkeys(table.source for table in tables.values())))


def is_age(name: object) -> bool:
    """Tell from its name whether a column is the patient's age."""
    return "age" in name_key(name).split("_")


def _refuse_coded_ages(ages: pd.Series, source: str) -> None:
    """Refuse codes such as -99 among ages in years."""
    coded = ages[(ages < 0) | (ages == 999)]
    if len(coded) and 2 * (ages > 10).sum() > ages.count():
        raise InputError(
            f"{source}: patient {coded.index[0]} has {coded.iloc[0]:g} for {ages.name!r}, which is no age. If that "
            f"is a code for missing, add `missing: {{{ages.name}: [{coded.iloc[0]:g}]}}` under `clinical:`."
        )


def _outcome(
    table: Table, spec: ClinicalSpec, event: str, ids: pd.Series, report: LoadReport
) -> tuple[pd.DataFrame, Endpoint, list[str]]:
    """Return the outcome by patient, its endpoint, and the values of the ``event`` column that mean the event."""
    events, censored_values = outcomes.read_events(table, event, spec.event_value)
    endpoint = outcomes.choose_endpoint(table, spec, censored_values)
    columns = outcomes.time_columns(table, spec.time, endpoint)
    months, contradicted = outcomes.read_months(table, columns, spec.time_unit, events, endpoint)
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
    outcome = pd.DataFrame(
        {
            "event": _per_patient(events, ids, table.source, event),
            "time": _per_patient(months, ids, table.source, some(columns)),
            "contradicted": contradicted.groupby(ids, sort=False).any(),
        }
    )
    return outcome, endpoint, sorted(table.text(event)[events == 1].unique())


def _per_patient(values: pd.Series, ids: pd.Series, source: str, name: str) -> pd.Series:
    """Keep one value for each patient, where all of the patient's rows agree."""
    distinct = pd.DataFrame({"patient": ids, "value": values}).drop_duplicates()
    if len(clash := distinct[distinct.duplicated("patient", keep=False)]):
        patient = clash["patient"].iloc[0]
        raise InputError(
            f"{source} has patient {patient} more than once, in rows {some(ids.index[ids == patient])}, "
            f"and they differ in {name!r}. Keep the row that is right."
        )
    return distinct.set_index("patient")["value"]

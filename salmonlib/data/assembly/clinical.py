"""From the clinical table to one row per patient: outcome, covariates and annotations."""

from dataclasses import dataclass, replace

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly import outcomes
from salmonlib.data.assembly.codes import ask_about_columns, without_codes
from salmonlib.data.assembly.covariates import to_annotation, to_covariate
from salmonlib.data.assembly.leaks import refuse_later
from salmonlib.data.assembly.ledger import Ledger
from salmonlib.data.assembly.patients import PATIENT_COLUMNS, SAMPLE_COLUMNS, patient_id, source_sites
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.cohort import Endpoint
from salmonlib.data.study.schema import ClinicalSpec
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import name_key, parse_numbers, to_categories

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


def upright(table: Table, spec: ClinicalSpec) -> Table:
    """Turn a table round if its patients are in columns, as Firehose's are."""
    wanted = {name_key(name) for name in wanted_columns(spec) if name != spec.id}
    if wanted & set(map(name_key, table.cells.columns)) or not wanted & set(
        map(name_key, table.cells.iloc[:, 0])
    ):
        return table
    return turned(table)


def turned(table: Table) -> Table:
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
    table: Table, spec: ClinicalSpec, ledger: Ledger, samples: tuple[Table, pd.Series] | None = None
) -> Clinical:
    """Apply the rules for outcomes and covariates. ``samples`` is a sample table, with each row's patient.

    A covariate or annotation that the clinical table lacks may come from the sample table.
    """
    ids = patient_ids(table, spec)
    ledger.notes += table.notes
    ledger.drop("patient", [f"row {row}" for row in ids.index[ids.isna()]], "clinical", "has no id")
    table = _without_codes(Table(table.cells[ids.notna()], table.source, table.mark), spec)
    samples = samples and (_without_codes(samples[0], spec), samples[1])
    ids = ids.dropna()
    patients = pd.Index(ids.unique(), name="patient")

    def home_of(name: str) -> tuple[Table, pd.Series]:
        return samples if samples and not table.find(name) and samples[0].find(name) else (table, ids)

    def by_patient(name: str, role: str) -> pd.Series:
        home, owners = home_of(name)
        column = home.column(name)[owners.index]
        if role == "batch":
            typed = to_categories(home.text(name)[owners.index])
        elif role == "annotation":
            typed = to_annotation(column, home.source, home.mark)
        else:
            typed = to_covariate(column, home.source, home.mark, _listed(name, spec.categorical))
        return _one_each(typed, owners, home.source, name).reindex(patients)

    if spec.event:
        _ask_about_codes({name: home_of(name)[0] for name in (*spec.time, *spec.covariates.values())}, spec)
    outcome, endpoint, event_values = _outcome(table, spec, ids, ledger)
    covariates = pd.DataFrame(index=patients)
    for name, column in spec.covariates.items():
        home, owners = home_of(column)
        cells = home.column(column)[owners.index].groupby(owners).first().reindex(patients)
        written = ledger.covariates[name] = _covariate(
            name, cells, by_patient(column, "covariate"), home.source, spec
        )
        covariates[name] = written.result
        if written.reading.scale == "days":
            ledger.notes.append(f"{name} was read as days, and converted to years.")
    batch = source_sites(patients)
    means_barcodes = (
        batch is not None and name_key(spec.batch) in ("site", "tss") and not table.find(str(spec.batch))
    )
    if spec.batch and not means_barcodes:
        batch = by_patient(spec.batch, "batch")
    annotations = {} if batch is None else {"batch": batch}
    annotations |= {
        name: by_patient(name, "annotation") for name in spec.annotations if name not in annotations
    }
    declared = []
    for name, column in spec.covariates.items():
        if _listed(name, spec.known_at_baseline) or _listed(column, spec.known_at_baseline):
            declared.append(name)
        elif spec.event:
            refuse_later(column)  # a new name must not hide it
    categorical = [name for name, column in spec.covariates.items() if _listed(column, spec.categorical)]
    named = next((name for name in table.cells.columns if name_key(name) in PATIENT_COLUMNS), None)
    owners = table.text(named).groupby(ids).first() if named and named != ids.name else None
    described = pd.DataFrame(annotations, patients)
    return Clinical(outcome, covariates, described, endpoint, declared, categorical, event_values, owners)


def _covariate(name: str, cells: pd.Series, typed: pd.Series, source: str, spec: ClinicalSpec) -> Written:
    """Keep a covariate with its cells, and convert GDC's ages in days."""
    column = spec.covariates[name]
    reading = Reading(missing=tuple(spec.codes(column)))
    if not pd.api.types.is_numeric_dtype(typed):
        return Written(cells, reading, typed)
    cells = cells.mask(typed.notna(), typed)  # Numbers then need no decimal mark.
    if is_age(name) and 2 * (typed > OLDEST).sum() > typed.count():
        return Written(cells, replace(reading, scale="days"), typed / DAYS_PER_YEAR)
    if is_age(name) and spec.event:
        _refuse_coded_ages(typed.rename(column), source)
    return Written(cells, reading, typed)


def _without_codes(table: Table, spec: ClinicalSpec) -> Table:
    """Empty the cells that the study file calls missing, in the columns that it uses."""
    wanted = {
        name_key(name) for name in (*wanted_columns(spec), *outcomes.DEATH_DAYS, *outcomes.CONTACT_DAYS)
    }
    cells = table.cells.copy() if spec.missing else table.cells
    for position, name in enumerate(cells.columns):
        if spec.codes(name) and name_key(name) in wanted - {name_key(spec.id)}:
            cells.isetitem(position, without_codes(cells.iloc[:, position], spec.codes(name), table.mark))
    return Table(cells, table.source, table.mark)


def _ask_about_codes(homes: dict[str, Table], spec: ClinicalSpec) -> None:
    """Ask once about all the times and covariates. ``homes`` gives each one's table."""
    numbers = {}
    for name, home in homes.items():
        if not (spec.settles_codes(name) or _listed(name, spec.categorical)):
            values = parse_numbers(home.text(name), home.mark)
            # A patient with a negative time is dropped, whatever it stands for.
            numbers[name] = values[values >= 0] if name in spec.time else values
    ask_about_columns(numbers, some(dict.fromkeys(home.source for home in homes.values())))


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


def _listed(name: str, names: list[str]) -> bool:
    return name_key(name) in map(name_key, names)


def _outcome(
    table: Table, spec: ClinicalSpec, ids: pd.Series, ledger: Ledger
) -> tuple[pd.DataFrame, Endpoint, list[str]]:
    if not spec.event:
        return pd.DataFrame(index=pd.Index(ids.unique(), name="patient")), Endpoint(), []
    events, censored_values = outcomes.read_events(table, spec.event, spec.event_value)
    endpoint = outcomes.choose_endpoint(table, spec, censored_values)
    columns = outcomes.time_columns(table, spec.time, endpoint)
    months, contradicted = outcomes.read_months(table, columns, spec.time_unit, events, endpoint)
    if not spec.event_value:
        outcomes.ask_if_reversed(table, spec.event, events, months)
    for name in spec.covariates.values():
        if _listed(name, [*columns, spec.event]):
            raise InputError(
                f"{table.source}: the covariate {name!r} is the outcome itself, so it would leak the answer. "
                "Remove it from `covariates`."
            )
    if spec.event_value and len(censored_values) > 1:
        ledger.notes.append(f"These values of {spec.event} count as censored: {some(censored_values, 8)}.")
    if months.max() < 12:
        ledger.notes.append("The longest follow-up is under a year. If that is wrong, so is `time_unit`.")
    outcome = pd.DataFrame(
        {
            "event": _one_each(events, ids, table.source, spec.event),
            "time": _one_each(months, ids, table.source, some(columns)),
            "contradicted": contradicted.groupby(ids, sort=False).any(),
        }
    )
    return outcome, endpoint, sorted(table.text(spec.event)[events == 1].unique())


def _one_each(values: pd.Series, ids: pd.Series, source: str, name: str) -> pd.Series:
    """Keep one value for each patient, where all of the patient's rows agree."""
    distinct = pd.DataFrame({"patient": ids, "value": values}).drop_duplicates()
    if len(clash := distinct[distinct.duplicated("patient", keep=False)]):
        patient = clash["patient"].iloc[0]
        raise InputError(
            f"{source} has patient {patient} more than once, in rows {some(ids.index[ids == patient])}, "
            f"and they differ in {name!r}. Keep the row that is right."
        )
    return distinct.set_index("patient")["value"]

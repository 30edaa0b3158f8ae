"""The tables that describe the patients: the clinical table, those joined to it, and the table of samples."""

from dataclasses import dataclass, field, replace

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.assembly.codes import without_codes
from salmonlib.data.assembly.patients import PATIENT_COLUMNS, SAMPLE_COLUMNS, SampleMap, patient_id
from salmonlib.data.study.schema import ClinicalSpec
from salmonlib.data.tables.geo_records import ACCESSION
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import category_key, name_key, to_text


@dataclass
class PatientRows:
    """The rows of a table that belong to the study's patients. A patient may have several, or none."""

    table: Table
    #: The patient of each row.
    ids: pd.Series
    #: The ids that each row gives its sample, if it describes one.
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)

    def only(self, kept: pd.Series) -> PatientRows:
        """Keep the rows that are marked True."""
        return replace(self, table=replace(self.table, cells=self.table.cells[kept]), ids=self.ids[kept])

    def per_patient(self, values: pd.Series, name: str) -> pd.Series:
        """Keep one value for each patient who has any. One row may fill another's gap, but not contradict it."""
        distinct = pd.DataFrame({"patient": self.ids, "value": values}).dropna().drop_duplicates()
        if len(clash := distinct[distinct.duplicated("patient", keep=False)]):
            patient = clash["patient"].iloc[0]
            rows = some(clash.index[clash["patient"] == patient])
            raise InputError(
                f"{self.table.source} has patient {patient} more than once, in rows {rows}, and they differ in "
                f"{name!r}. Keep the row that is right, or choose rows with `where:`."
            )
        return distinct.set_index("patient")["value"]


@dataclass
class ClinicalTables:
    """A column is taken from the first of the ``parts`` that has it. The clinical table comes first."""

    parts: list[PatientRows]

    @property
    def patients(self) -> pd.Index:
        """The patients, in the clinical table's order."""
        return pd.Index(self.parts[0].ids.unique(), name="patient")

    def has(self, column: str) -> bool:
        """Tell whether any of the tables has a column."""
        return any(part.table.find(column) for part in self.parts)

    def rows_with(self, column: str) -> PatientRows:
        """Return the table that has a column."""
        for part in self.parts:
            if part.table.find(column) is not None:
                return part
        columns = [name for part in self.parts for name in part.table.cells.columns]
        raise InputError(f"{self.parts[0].table.source} has no column {column!r}. {suggest(column, columns)}")


def named_rows(table: Table, column: str | None) -> PatientRows:
    """Return a table's rows with the patient that each names in ``column``, by default the usual one, or NaN."""
    name = id_column(table) if column is None else column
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
    return PatientRows(table, ids)


def joined_rows(table: Table, column: str | None, sample_map: SampleMap) -> PatientRows:
    """Return the rows of a further table that name one of the patients, or one of their samples."""
    named = named_rows(table, column).ids
    ids = sample_map.patients_of(named)
    if ids.isna().all():
        raise InputError(
            f"{table.source} has none of the patients. Its ids are {some(named.dropna().unique())}; the clinical "
            f"table has {some(sample_map.patients)}. Name the column that has those with `id:`."
        )
    return PatientRows(table, ids).only(ids.notna())


def id_column(table: Table) -> str | None:
    """Find the column of ids by its usual names. A first column with no name holds row names."""
    usual = (*PATIENT_COLUMNS, ACCESSION, "id", *SAMPLE_COLUMNS, "hybridization_ref", "", "Unnamed: 0")
    found = (name for name in map(table.find, usual) if name is not None)
    first = next(found, None)
    if first is None or holds_patients(table, first):
        return first
    return next((name for name in found if holds_patients(table, name)), first)


def holds_patients(table: Table, column: str) -> bool:
    """Tell whether a column can name the patients, whatever it is called."""
    ids = table.text(column)
    # GEO's submitters use `patient` and `case` for groups too, or fill them in for a few.
    if table.find(ACCESSION):
        return 2 * ids.count() > len(ids) and 4 * ids.nunique() > len(ids)
    # In TCGA's own forms, `patient_id` is just the barcode's last four characters.
    barcodes = table.find("submitter_id", "submitter_id_samples", "_patient", "sampleid")
    if barcodes and name_key(column) == "patient_id":
        return not (table.text(barcodes).astype(str).str.split("-").str[2] == ids).any()
    return bool(ids.count())


def with_patients_in_rows(table: Table, wanted: list[str]) -> Table:
    """Turn a table round if its first column has the ``wanted`` names, as Firehose's does."""
    keys = set(map(name_key, wanted))
    in_header = keys.intersection(map(name_key, table.cells.columns))
    in_first_column = keys.intersection(map(name_key, table.cells.iloc[:, 0]))
    return transposed(table) if in_first_column and not in_header else table


def transposed(table: Table) -> Table:
    """Exchange a table's rows and columns."""
    rows = table.cells.T.reset_index()
    cells = rows.iloc[1:].set_axis([str(name).strip() for name in rows.iloc[0]], axis=1)
    return Table(cells, table.source, table.mark, table.notes)


def recoded(rows: PatientRows, spec: ClinicalSpec, also: tuple[str, ...] = ()) -> PatientRows:
    """Apply `missing` and `recode` to the columns that the study file uses, and to those in ``also``."""
    if not (spec.missing or spec.recode):
        return rows
    table, used = rows.table, set(map(name_key, [*spec.columns, *also]))
    new_values = {name_key(spec.column_of(name)): values for name, values in spec.recode.items()}
    cells = table.cells.copy()
    for position, name in enumerate(cells.columns):
        if name_key(name) in used:
            column = without_codes(cells.iloc[:, position], spec.codes(name), table.mark)
            cells.isetitem(position, _replaced(column, new_values.get(name_key(name), {}), table.mark))
    return replace(rows, table=replace(table, cells=cells))


def _replaced(cells: pd.Series, new_values: dict[str, str], mark: str | None) -> pd.Series:
    replaced = cells.copy()
    for old, new in new_values.items():
        replaced[equals(cells, old, mark)] = new
    return replaced


def equals(cells: pd.Series, value: str, mark: str | None) -> pd.Series:
    """Mark the cells that hold a value of the study file, as the same number or the same category."""
    text = to_text(cells)
    same_number = text.notna() & without_codes(cells, [value], mark).isna()
    return same_number | (text.map(category_key, na_action="ignore") == category_key(value))

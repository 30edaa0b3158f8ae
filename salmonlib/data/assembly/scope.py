"""`where`: which of a table's patients the study is about. The others are not its patients, and not dropped."""

import json
import re
from collections.abc import Collection

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.assembly.clinical_tables import ClinicalTables, PatientRows, equals
from salmonlib.data.assembly.covariates import (
    DAYS_PER_YEAR,
    OLDEST_IN_YEARS,
    are_ages_in_days,
    ranks_among,
    to_measurements,
)
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.usual_columns import cancer_column, columns_for
from salmonlib.data.study.schema import ClinicalSpec, RangeSpec
from salmonlib.data.tables.dates import looks_like_dates, to_days
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import parse_numbers

_MOST_SHOWN = 6


def narrowed(tables: ClinicalTables, spec: ClinicalSpec, report: LoadReport) -> ClinicalTables:
    """Return the rows that are in scope, and report how many patients each condition leaves.

    A patient needs a row that meets each condition. A row that has another value is left out, and so is its sample.
    """
    whole = tables
    if spec.where:
        report.scope.append(("In the files", len(tables.patients)))
    for name, condition in (spec.where or {}).items():
        column = _column(tables, spec.column_of(name))
        rows, everybody = tables.rows_with(column), whole.rows_with(column)
        if isinstance(condition, RangeSpec):
            meets, words = _in_range(rows.table, column, condition), _range_in_words(condition)
        else:
            meets = _among(everybody.table, column, condition, to_score=not spec.event)[rows.ids.index]
            words = _values_in_words(everybody, column, condition)
        patients = rows.ids[meets]
        if unknown := len(tables.patients) - rows.ids[meets | _is_known(rows.table.text(column))].nunique():
            report.notes.append(
                f"{name} is missing or unclear for {unknown:,} of the patients, who are outside the scope."
            )
        agreeing = rows.only(meets | rows.table.text(column).isna())
        parts = [agreeing if part is rows else part for part in tables.parts]
        tables = ClinicalTables([part.only(part.ids.isin(patients)) for part in parts])
        if tables.patients.empty:
            raise InputError(
                f"No patient is left once {name} is {words}. Correct that condition under `where:`."
            )
        report.scope.append((f"{name} is {words}", len(tables.patients)))
    return tables


def _is_known(text: pd.Series) -> pd.Series:
    level = ranks_among(text, "I")
    return (level[0] if level else text).notna()


def _column(tables: ClinicalTables, name: str) -> str:
    """Let age, sex, stage and grade stand for whatever the tables call them."""
    if tables.has(name):
        return name
    usual = (
        column
        for part in tables.parts
        for column in columns_for(name, part.table)
        if part.table.text(column).count()
    )
    return next(usual, name)


def _among(table: Table, column: str, values: list[str], to_score: bool) -> pd.Series:
    """Mark the rows with one of the values. A stage includes its substages."""
    text = table.text(column)
    if len(values) == 1 and not equals(text, values[0], table.mark).any():
        values = [value.strip() for value in values[0].split(",")]
    meets = pd.Series(False, text.index)
    for value in values:
        found, level = equals(text, value, table.mark), ranks_among(text, value)
        if level:
            ranks, rank, has_substage = level
            found |= (ranks == rank) & has_substage
        elif not (found.any() or to_score):
            raise InputError(
                f"{table.source}, column {text.name!r} never holds {value!r}, which `where:` asks for. "
                f"{suggest(value, sorted(text.dropna().unique()))} For a range, write `{{min: ..., max: ...}}`."
            )
        meets |= found
    return meets


def _in_range(table: Table, column: str, limits: RangeSpec) -> pd.Series:
    meets = table.text(column).notna()
    for limit, compare in ((limits.min, pd.Series.ge), (limits.max, pd.Series.le)):
        if limit is not None:
            meets &= compare(*_comparable(table, column, limit))
    return meets


def _comparable(table: Table, column: str, limit: str) -> tuple[pd.Series, float]:
    """Return a column of stages, dates or numbers and a limit on it, as numbers."""
    text, written = table.text(column), pd.Series([limit], dtype=object)
    if level := ranks_among(text, limit):
        ranks, rank, has_substage = level
        if not has_substage.all():
            raise InputError(
                f"`where:` cannot have the substage {limit!r} as a limit. List the stages instead."
            )
        return ranks, rank
    if looks_like_dates(text) and re.fullmatch(r"\d{4}-\d\d-\d\d", limit):
        days = to_days({column: text}, table.source)[column]
        return days, to_days({column: written}, "where")[column].iloc[0]
    number = parse_numbers(written).iloc[0]
    if pd.isna(number):
        raise InputError(
            f"`where:` has the limit {limit!r} for {column!r}. Give a number, a stage, or a date as 2021-03-28."
        )
    numbers = to_measurements(table.column(column), table.source, table.mark)
    if are_ages_in_days(column, numbers) and number < OLDEST_IN_YEARS:
        return numbers / DAYS_PER_YEAR, number
    return numbers, number


def _range_in_words(limits: RangeSpec) -> str:
    if limits.min is None:
        return f"at most {limits.max}"
    return f"at least {limits.min}" if limits.max is None else f"from {limits.min} to {limits.max}"


def _values_in_words(rows: PatientRows, column: str, values: list[str]) -> str:
    """These words are published, so values that single out patients, as ids do, are only counted."""
    text = rows.table.text(column)
    singles_out = 2 * text.nunique() > rows.ids.nunique() and not ranks_among(text, values[0])
    if len(values) > _MOST_SHOWN or singles_out:
        return f"one of {len(values):,} listed" if len(values) > 1 else "as listed"
    return " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))


def measured_cancers(rows: PatientRows, measured: Collection[str]) -> tuple[str, list[str]] | None:
    """Return a table's column of cancers and those of the ``measured`` patients, if most rows are of others."""
    if not (column := cancer_column(rows.table)):
        return None
    cancers = rows.table.text(column)
    found = sorted(cancers[rows.ids.isin(measured)].dropna().unique())
    is_minority = 2 * rows.ids[cancers.isin(found)].nunique() < rows.ids[cancers.notna()].nunique()
    return (column, found) if found and is_minority else None


def ask_for_scope(tables: ClinicalTables, measured: Collection[str]) -> None:
    """Stop where the clinical table is of many cancers, and the layers are of a few."""
    rows = tables.parts[0]
    if found := measured_cancers(rows, measured):
        column, cancers = found
        raise InputError(
            f"{rows.table.source} has {len(tables.patients):,} patients of {rows.table.text(column).nunique()} "
            f"cancers, and the layers have only {some(cancers)}. Which patients is the study about? Under "
            f"`clinical:`, add `where: {json.dumps({column: cancers}, ensure_ascii=False)}`, or `where: {{}}` for all."
        )

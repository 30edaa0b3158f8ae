"""Each patient's follow-up in months: from one column of times, from a pair of them, or from dates."""

import re

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.clinical_tables import ClinicalTables
from salmonlib.data.cohort import Endpoint
from salmonlib.data.study.schema import ClinicalSpec, DatesSpec
from salmonlib.data.tables.dates import looks_like_dates, to_days
from salmonlib.data.tables.quantities import MONTHS_PER, in_unit, named_time_unit, parse_quantities
from salmonlib.data.tables.values import name_key, parse_numbers, refuse_text

#: The pair of columns in GDC's old and new layouts, TCGA's own forms, and Xena's.
DEATH_DAYS = (
    *("days_to_death", "death_days_to", "demographic_days_to_death"),
    *("days_to_death_demographic", "days_to_death_diagnoses"),
)
CONTACT_DAYS = (
    *("days_to_last_follow_up", "days_to_last_followup", "last_contact_days_to"),
    *("diagnoses_days_to_last_follow_up", "days_to_last_follow_up_diagnoses"),
)
_LONGEST_MONTHS = 1200


def time_columns(tables: ClinicalTables, spec: ClinicalSpec, endpoint: Endpoint) -> list[str]:
    """Return the one column that ends follow-up, or those for events and then the one for the censored.

    Either of GDC's two columns stands for the pair, since neither alone times all the patients.
    """
    names = spec.time.to if isinstance(spec.time, DatesSpec) else spec.time
    key = name_key(names[0])
    if len(names) == 1 and key in (*DEATH_DAYS, *CONTACT_DAYS) and endpoint.event.startswith("death"):
        table = tables.rows_with(names[0]).table
        partner = table.find(*(CONTACT_DAYS if key in DEATH_DAYS else DEATH_DAYS))
        names = [*names, partner] if partner else names
    return sorted(names, key=lambda name: bool(re.search("follow|contact|alive|censor|seen", name_key(name))))


def read_months(
    tables: ClinicalTables, spec: ClinicalSpec, columns: list[str], events: pd.Series, endpoint: Endpoint
) -> tuple[pd.Series, pd.Series]:
    """Return follow-up in months, with NaN where it is missing, and who is censored although their event has a time."""
    if isinstance(spec.time, DatesSpec):
        times = _between(tables, spec.time, columns, spec.time_unit)
    else:
        times = [_duration(tables, name, spec.time_unit, events) for name in columns]
    source = tables.rows_with(columns[0]).table.source
    months, contradicted = times[0], pd.Series(False, events.index)
    if len(times) > 1:
        first_event = pd.concat(times[:-1], axis=1).min(axis=1)
        months, contradicted = _from_pair(
            first_event, times[-1], events, endpoint, f"{source}: {' and '.join(columns)}"
        )
    for value, who in ((1, "had the event"), (0, "are censored")):
        if (events == value).sum() >= 5 and months[events == value].isna().all():
            raise InputError(
                f"{source}: {some(columns)} gives no time for the patients who {who}. "
                "Name a column that times everybody, or two, as in `time: [to_event, to_last_contact]`."
            )
    return months, contradicted


def _duration(tables: ClinicalTables, name: str, unit: str | None, events: pd.Series) -> pd.Series:
    """Read one column of times. A cell may have a unit of its own, or be a bound that its outcome allows."""
    rows = tables.rows_with(name)
    table, text, named = rows.table, rows.table.text(name), named_time_unit(name)
    where = f"{table.source}, column {name!r}"
    quantities = parse_quantities(text, table.mark)
    if quantities["number"].count() < text.count() and looks_like_dates(text):
        raise InputError(
            f"{where} holds dates. Name where follow-up begins too, as in `time: {{from: ..., to: ...}}`."
        )
    if unit and named and unit != named:
        raise InputError(
            f"{where} is in {named} by its name, but `time_unit` is {unit}. Correct one of them."
        )
    if not (unit or named) and quantities["unit"].count() < quantities["number"].count():
        raise InputError(f"{where} has no unit in its name. Add `time_unit:` with days, months or years.")
    used = unit or named or "months"
    months = in_unit(quantities, used) * MONTHS_PER[used]
    refuse_text(text, months, table.source)
    if len(bad := text[quantities["bound"].isin([">", "≥"]) & (rows.ids.map(events) == 1)]):
        raise InputError(
            f"{where}, row {bad.index[0]}: the event came at {bad.iloc[0]!r}, which is no time. Give the time, or "
            "mark the patient as censored there."
        )
    if months.max() > _LONGEST_MONTHS:
        raise InputError(
            f"{where}, row {months.idxmax()}: read as {used}, this is a follow-up of "
            f"{months.max() / 12:,.0f} years, over a century. Correct `time_unit`, or that value."
        )
    return rows.per_patient(months, name).reindex(events.index)


def _between(tables: ClinicalTables, dates: DatesSpec, ends: list[str], unit: str | None) -> list[pd.Series]:
    """Return the months from the start to each of the ``ends``, which are dates, or numbers such as entry and exit."""
    points: dict[str, pd.Series] = {}
    for rows in tables.parts:
        table = rows.table
        texts = {name: table.text(name) for name in (dates.start, *ends) if tables.rows_with(name) is rows}
        if not texts:
            continue
        numbers = {name: parse_numbers(text, table.mark) for name, text in texts.items()}
        are_numbers = all((numbers[name] < 10_000).sum() == text.count() for name, text in texts.items())
        used = unit or named_time_unit(ends[0])
        if are_numbers and used:
            months = {name: each * MONTHS_PER[used] for name, each in numbers.items()}
        else:
            days = to_days(texts, table.source, dates.day_first)
            months = {name: each * MONTHS_PER["days"] for name, each in days.items()}
        points |= {
            name: rows.per_patient(each, name).reindex(tables.patients) for name, each in months.items()
        }
    times = [(points[name] - points[dates.start]).round(9) for name in ends]
    for name, months in zip(ends, times, strict=True):
        if months.max() > _LONGEST_MONTHS:
            raise InputError(
                f"{tables.rows_with(name).table.source}: for patient {months.idxmax()}, {name!r} is "
                f"{months.max() / 12:,.0f} years after {dates.start!r}. Correct it, or list it under `missing:`."
            )
    return times


def _from_pair(
    to_event: pd.Series, to_contact: pd.Series, events: pd.Series, endpoint: Endpoint, columns: str
) -> tuple[pd.Series, pd.Series]:
    """Time the events by the first column and the censored by the second, if that is what they hold."""
    censored = events == 0
    timed = censored & (to_event > 0)
    # The first column may time everybody, or hold one filler for all the censored.
    if (to_event[timed] == to_contact[timed]).sum() > censored.sum() / 2:
        timed &= to_event != to_contact
    elif to_event[timed].nunique() == 1 and timed.sum() == censored.sum() > 2:
        timed[:] = False
    had_event = events == 1
    one_time = had_event.sum() > 2 and to_event[had_event].nunique() == 1 < to_contact[had_event].nunique()
    most = 0.9 if endpoint.cause_specific else 0.5
    if one_time or timed.sum() > max(2, most * censored.sum()):
        raise InputError(
            f"{columns} are not the time of the event and the time of the last contact: the first is "
            f"{'the same for every event' if one_time else 'filled in for the censored too'}. If they are entry and "
            "exit, write `time: {from: entry, to: exit}`."
        )
    months = to_event.where(had_event, to_contact)
    if endpoint.cause_specific:  # Those are the deaths from other causes, which end the follow-up.
        return months.mask(timed, to_event), pd.Series(False, events.index)
    return months, timed

"""Writing a commented study file for the files in a folder."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.clinical_tables import PatientRows, id_column
from salmonlib.data.assembly.patients import MOST_COLUMNS
from salmonlib.data.assembly.scope import measured_cancers
from salmonlib.data.assembly.usual_columns import cancer_column
from salmonlib.data.cancers import barcode_cancers
from salmonlib.data.cohort import KINDS
from salmonlib.data.portals.finds import UNREAD, UNUSED, Find
from salmonlib.data.portals.planning import Plan, plan_study
from salmonlib.data.portals.proposal import (
    propose_batch,
    propose_covariates,
    propose_outcomes,
    propose_unit,
    reads_as_events,
)
from salmonlib.data.portals.survey import survey
from salmonlib.data.study.defaults import FOLDS
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import to_text

#: Begins every comment on something that only the user can decide.
MARK = "DECIDE"
_EXAMPLE_KEYS = (
    "id: patient",
    "time: os_months",
    "time_unit: months",
    "event: os_status",
    "covariates: [age]",
)
_BURDENS = {"segments": "gives copy-number burden", "mutations": "gives mutation burden"}
_PARAMETERS = """\
parameters:
  folds: {folds}
  repeats: 3
  seed: 0
  # preset: quick  # a fast first look"""


@dataclass
class _Draft:
    folder: Path
    #: The way from the study file's folder to the data's.
    prefix: Path
    lines: list[str] = field(default_factory=list)

    def add(self, depth: int, text: str, comment: str = "") -> None:
        remark = " ".join("".join(c if c.isprintable() else " " for c in comment).split())
        self.lines.append("  " * depth + "  ".join(filter(None, [text, remark and f"# {remark}"])))

    def key(self, depth: int, key: str, value: Any, comment: str = "", off: bool = False) -> None:
        """Write a key with its value, as a comment if it is ``off``."""
        self.add(depth, f"{'# ' if off else ''}{key}: {self._yaml(value)}", comment)

    def entry(self, found: Find, **more: Any) -> dict[str, Any]:
        return {"path": (self.prefix / found.path(self.folder)).as_posix(), **found.keys, **more}

    def _yaml(self, value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{', '.join(f'{self._yaml(key)}: {self._yaml(each)}' for key, each in value.items())}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._yaml, value))}]"
        if isinstance(value, Path):
            value = (self.prefix / value.relative_to(self.folder)).as_posix()
        plain = re.fullmatch(r"[A-Za-z_][\w./-]*( [\w./-]+)*", value) and value.casefold() != "null"
        return value if plain else json.dumps(value, ensure_ascii=False)


def draft_study(folder: Path, home: Path | None = None) -> str:
    """Return the text of a study file for ``folder``. Its paths start from ``home``, by default the folder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the study's files.")
    folder, home = folder.resolve(), (home or folder).resolve()
    draft = _Draft(folder, Path(os.path.relpath(folder, home)) if folder.drive == home.drive else folder)
    plan = plan_study(survey(folder))
    draft.add(0, "", f"Settle any line marked {MARK}, then run `salmonlib check` on this file.")
    draft.key(0, "title", folder.name or "My study")
    draft.add(0, "cohort:")
    if not plan.clinical or barcode_cancers(pd.Index(plan.clinical[1].ids.dropna())).isna().any():
        draft.key(
            1,
            "cancer",
            "CODE",
            "TCGA's code, such as KIRC, or `other`: turns on the pan-cancer prior",
            off=True,
        )
    draft.add(1, "clinical:")
    if plan.clinical:
        _clinical(draft, plan, *plan.clinical)
    else:
        draft.add(2, "path: clinical.csv", f"{MARK}: no table of patients was found; name it and its columns")
        for line in _EXAMPLE_KEYS:
            draft.add(2, line)
    _samples(draft, plan)
    _layers(draft, [each for each in plan.others if each.role in KINDS])
    for role, gives in _BURDENS.items():
        for number, found in enumerate(each for each in plan.others if each.role == role):
            draft.key(
                1, role, draft.entry(found), "instead of the one above" if number else gives, off=number > 0
            )
    draft.lines.append(_PARAMETERS.format(folds=FOLDS))
    for found in plan.others:
        if found.role == UNUSED and found.remark:
            sheet = f", sheet {found.keys['sheet']}" if "sheet" in found.keys else ""
            draft.add(0, "", f"Not used, since {found.remark}: {found.path(folder)}{sheet}")
        elif found.role == UNREAD:
            draft.add(0, "", f"{MARK}: not read: {found.remark}")
    return "\n".join(draft.lines) + "\n"


def _clinical(draft: _Draft, plan: Plan, found: Find, rows: PatientRows) -> None:
    entry = draft.entry(found)
    for key in ("path", "sheet"):
        if key in entry:
            draft.key(2, key, entry[key])
    is_guess = id_column(rows.table) is None
    remark = "the rows' names" if rows.ids.name == "" else ""
    draft.key(2, "id", rows.ids.name, f"{MARK}: is this the patient's id?" if is_guess else remark)
    rows = _scope(draft, plan, rows)
    _outcome(draft, rows.table, found.keys)
    further = [*([plan.samples] if plan.samples else []), *plan.joinable]
    tables = {each: part.only(part.ids.isin(rows.ids)).table for each, part in further}
    covariates, refused = propose_covariates([rows.table, *tables.values()])
    joins = []
    for each, part in plan.joinable:
        if any(table is tables[each] for table, _ in covariates):
            sheet = {"sheet": each.keys["sheet"]} if "sheet" in each.keys else {}
            joins.append({"path": draft.entry(each)["path"], **sheet, "id": part.ids.name})
        elif not any(other.files == each.files for other in plan.others):
            plan.others.append(Find(each.files, UNUSED, each.keys, "it has no further baseline covariate"))
    if joins:
        draft.key(2, "join", joins, "more columns for the same patients")
    draft.key(2, "covariates", [name for _, name in covariates], "only what was known when follow-up began")
    for reason in refused:
        draft.add(2, "", f"{MARK}: left out of the covariates: {reason}")
    if batch := propose_batch(rows.table):
        draft.key(2, "batch", batch, "the centre or batch; no model sees it")
    filled = [
        name
        for name, cells in rows.table.cells.iloc[:, :MOST_COLUMNS].items()
        if name and to_text(cells).count()
    ]
    draft.add(2, "", f"The table's columns: {some(filled, 40)}")


def _scope(draft: _Draft, plan: Plan, rows: PatientRows) -> PatientRows:
    """Offer `where` for a table of many cancers. Return the rows that the study will then have."""
    measured = plan.sample_map.patients_of(pd.Series(plan.measured, dtype=object))
    if found := measured_cancers(rows, set(measured)):
        column, cancers = found
        question = f"{MARK}: the table has other cancers too, and the layers only these. Are they the study?"
        draft.key(2, "where", {column: cancers}, question, off=True)
        return rows.only(rows.table.text(column).isin(cancers))
    for part in (rows, *(plan.samples or ())[1:]):
        if several := cancer_column(part.table):
            cancers = list(part.table.text(several).value_counts().index)
            remark = f"to study just one of {some(cancers, 8)}"
            draft.key(2, "where", {several: cancers[:1]}, remark, off=True)
            break
    return rows


def _outcome(draft: _Draft, table: Table, documented: dict[str, Any]) -> None:
    offers = propose_outcomes(table)
    if "event" in documented:
        offers[:1] = [documented]
    if not offers:
        draft.add(
            2, "", f"{MARK}: no outcome was found. Add these, unless the patients are only to be scored:"
        )
        for line in ("time: COLUMN", "time_unit: months", "event: COLUMN"):
            draft.add(2, f"# {line}")
        return
    time, event = offers[0]["time"], offers[0]["event"]
    if isinstance(time, dict):
        draft.key(2, "time", time, "check that follow-up begins there")
    else:
        draft.key(2, "time", time)
        unit, longest = propose_unit(table, time[0] if isinstance(time, list) else time)
        if "time_unit" in documented:
            draft.key(2, "time_unit", documented["time_unit"])
        elif unit:
            guess = "" if longest is None else f"{MARK}: guessed from the longest time, {longest:,.0f}"
            draft.key(2, "time_unit", unit, guess)
    draft.key(2, "event", event)
    if not (reads_as_events(table, event) or (isinstance(time, dict) and event in time["to"])):
        values = some(sorted(table.text(event).dropna().unique()), 6)
        draft.add(2, "# event_value: VALUE", f"{MARK}: which of {values} is the event?")
    for other in offers[1:]:
        draft.add(2, "", f"Another endpoint: time: {other['time']}, event: {other['event']}")


def _samples(draft: _Draft, plan: Plan) -> None:
    if plan.samples:
        draft.key(1, "samples", draft.entry(plan.samples[0]), "says whose each sample is")
    elif plan.clinical and plan.measured and not plan.sample_map.count(plan.measured):
        remark = (
            f"{MARK}: no sample is named like a patient. For GDC's files, download the cart's sample sheet"
        )
        draft.key(1, "samples", "gdc_sample_sheet.tsv", remark, off=True)
    if others := plan.sample_map.mostly_other_tumours(plan.measured):
        question = (
            f"{MARK}: most patients have only a {' or '.join(others)} sample. Use those, or just [primary]?"
        )
        draft.key(1, "sample_types", ["primary", *others], question, off=True)


def _layers(draft: _Draft, layers: list[Find]) -> None:
    """Write one layer of each kind, and offer the others."""
    draft.add(1, "layers:", "" if layers else f"{MARK}: none was found")
    used: dict[str | None, Find] = {}
    for layer in sorted(layers, key=lambda each: KINDS.index(str(each.role))):
        first = used.setdefault(layer.role, layer)
        if layer.role == "other":
            question = f"{MARK}: which kind of layer is this?"
            draft.key(
                2,
                "other",
                draft.entry(layer, kind="other"),
                question,
                off=len(used) > 1 or first is not layer,
            )
        elif first is layer:
            draft.key(2, str(layer.role), draft.entry(layer), layer.remark)
        else:
            remark = (
                f"{MARK}: this, or the one above?" if layer.rank == first.rank else "instead of the one above"
            )
            draft.key(2, str(layer.role), draft.entry(layer), remark, off=True)
    if not layers:
        draft.add(2, "# mrna: {path: expression.tsv}")

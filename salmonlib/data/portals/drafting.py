"""Writing a commented study file for the files in a folder."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly import burdens, outcomes
from salmonlib.data.assembly.clinical import id_column, transposed
from salmonlib.data.assembly.patients import PATIENT_COLUMNS, SAMPLE_COLUMNS, SampleMap, patient_id
from salmonlib.data.portals.proposal import propose_batch, propose_covariates, propose_outcomes
from salmonlib.data.portals.survey import FoundTable, genes_among, layer_kind, preference, survey
from salmonlib.data.study.schema import SamplesSpec
from salmonlib.data.tables.reader import Table, read_table
from salmonlib.data.tables.values import parse_numbers

#: Begins every comment on something that only the user can decide.
MARK = "DECIDE"
_FEWEST_GENES = 20
_SEGMENT_PARTS = ("chromosome", "start", "end", "mean")
_EXAMPLE_KEYS = (
    "id: patient",
    "time: os_months",
    "time_unit: months",
    "event: os_status",
    "covariates: [age]",
)
_PARAMETERS = """\
parameters:
  folds: 5
  repeats: 3
  seed: 0
  # preset: quick  # a fast first look"""


def _quoted(text: str) -> str:
    plain = re.fullmatch(r"[A-Za-z][\w./-]*( [\w./-]+)*", text) and text.casefold() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _listed(names: list[str]) -> str:
    return f"[{', '.join(map(_quoted, names))}]"


@dataclass
class _Draft:
    #: The way from the study file's folder to the data's.
    prefix: Path
    lines: list[str] = field(default_factory=list)

    def add(self, depth: int, text: str, comment: str = "") -> None:
        remark = " ".join("".join(c if c.isprintable() else " " for c in comment).split())
        self.lines.append("  " * depth + "  ".join(filter(None, [text, remark and f"# {remark}"])))

    def path(self, table: FoundTable) -> str:
        return _quoted((self.prefix / table.path).as_posix())

    def file(self, table: FoundTable, extra: str = "") -> str:
        sheet = f", sheet: {_quoted(table.sheet)}" if table.sheet else ""
        return f"{{path: {self.path(table)}{sheet}{extra}}}"


def draft_study(folder: Path, home: Path | None = None) -> str:
    """Return the text of a study file for ``folder``. Its paths start from ``home``, by default the folder."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the study's files.")
    folder, home = folder.resolve(), (home or folder).resolve()
    draft = _Draft(Path(os.path.relpath(folder, home)) if folder.drive == home.drive else folder)
    tables, unread = survey(folder)
    segments = [table for table in tables if burdens.has_columns(table.columns, *_SEGMENT_PARTS)]
    mutations = [table for table in tables if burdens.lists_mutations(table.columns)]
    tables = [table for table in tables if not any(table is other for other in segments + mutations)]
    draft.add(0, "", f"Settle any line marked {MARK}, then run `salmonlib check` on this file.")
    draft.add(0, f"title: {_quoted(folder.name or 'My study')}")
    draft.add(0, "cohort:")
    sample_map, unused = _patients(draft, tables)
    unused = _layers(draft, unused, sample_map)
    for key, listings, gives in (("segments", segments, "copy-number"), ("mutations", mutations, "mutation")):
        for i, table in enumerate(listings):
            draft.add(1, f"{'# ' if i else ''}{key}: {draft.file(table)}", f"gives {gives} burden")
    draft.lines.append(_PARAMETERS)
    for table in unused:
        draft.add(0, "", f"Not used, since it holds no measurements under the patients' ids: {table.label}")
    for reason in unread:
        draft.add(0, "", f"{MARK}: not read: {reason}")
    return "\n".join(draft.lines) + "\n"


def _whole(table: FoundTable) -> Table:
    whole = read_table(table.file, table.sheet)
    return transposed(whole) if _is_transposed(table.top) else whole


def _is_transposed(top: Table) -> bool:
    return top.cells.iloc[:, 0].astype(str).str.fullmatch("(?i)vital_status|os_status").any()


def _clinical_rank(table: FoundTable) -> tuple[bool, bool, bool]:
    top = transposed(table.top) if _is_transposed(table.top) else table.top
    try:
        offers = bool(propose_outcomes(top))
        baseline = bool(propose_covariates([top])[0])
    except InputError:
        offers = baseline = False
    return offers, bool(re.search("clinic|patient|pheno|surviv", table.label.casefold())), baseline


def _patients(draft: _Draft, tables: list[FoundTable]) -> tuple[SampleMap, list[FoundTable]]:
    """Write the clinical and sample tables. Return the patients, and the tables that are left."""
    draft.add(1, "clinical:")
    ranks = [_clinical_rank(table) for table in tables]
    if not any(map(any, ranks)):
        draft.add(2, "path: clinical.csv", f"{MARK}: no table of patients was found; name it and its columns")
        for line in _EXAMPLE_KEYS:
            draft.add(2, line)
        return SampleMap([]), tables
    found = tables[ranks.index(max(ranks))]
    table = _whole(found)
    draft.add(2, f"path: {draft.path(found)}")
    if found.sheet:
        draft.add(2, f"sheet: {_quoted(found.sheet)}")
    named = id_column(table)
    ids = table.cells.columns[0] if named is None else named
    draft.add(2, f"id: {_quoted(ids)}", f"{MARK}: is this the patient's id?" if named is None else "")
    patients = table.text(ids).map(patient_id, na_action="ignore")
    sample_map = SampleMap(patients.dropna().unique())
    _outcome(draft, table)
    others = [other for other in tables if other is not found]
    samples = _sample_table(others, sample_map)
    if not samples:
        sample_map.add_clinical(table, patients)
    covariates, refused = propose_covariates([table, samples[1]] if samples else [table])
    draft.add(2, f"covariates: {_listed(covariates)}", "only what was known when follow-up began")
    for reason in refused:
        draft.add(2, "", f"{MARK}: left out of the covariates: {reason}")
    if batch := propose_batch(table):
        draft.add(2, f"batch: {_quoted(batch)}", "the centre or batch; no model sees it")
    draft.add(2, "", f"The table's columns: {some(table.cells.columns, 40)}")
    if samples:
        draft.add(1, f"samples: {draft.file(samples[0])}", "says whose each sample is")
    # One spreadsheet can hold the outcome and the genes side by side.
    wide = [found] if len(genes_among(table.cells.columns)) >= _FEWEST_GENES else []
    return sample_map, wide + [other for other in others if not samples or other is not samples[0]]


def _sample_table(tables: list[FoundTable], sample_map: SampleMap) -> tuple[FoundTable, Table] | None:
    def rank(found: FoundTable) -> tuple[bool, bool]:
        return not found.top.find("file_name"), "sample" not in found.label.casefold()

    for found in sorted(tables, key=rank):
        try:
            described = found.top.find(*PATIENT_COLUMNS) or propose_covariates([found.top])[0]
            names_samples = found.top.find(*SAMPLE_COLUMNS) and described
            if names_samples and layer_kind(found, sample_map) in (None, "other"):
                table = read_table(found.file, found.sheet)
                if sample_map.count(sample_map.add_samples(table, SamplesSpec(path=found.path))):
                    return found, table
        except InputError:
            continue  # it is listed as not used
    return None


def _outcome(draft: _Draft, table: Table) -> None:
    offers = propose_outcomes(table)
    if not offers:
        draft.add(
            2, "", f"{MARK}: no outcome was found. Add these, unless the patients are only to be scored:"
        )
        for line in ("time: COLUMN", "time_unit: months", "event: COLUMN"):
            draft.add(2, f"# {line}")
        return
    time, event = offers[0]
    draft.add(2, f"time: {_quoted(time[0]) if len(time) == 1 else _listed(time)}")
    if unit := outcomes.named_unit(time[0]):
        draft.add(2, f"time_unit: {unit}")
    else:
        longest = parse_numbers(table.text(time[0]), table.mark).max()
        unit = "months" if longest > 25 else "years"
        if longest > 400:
            unit = "days"
        draft.add(2, f"time_unit: {unit}", f"{MARK}: guessed from the longest time, {longest:,.0f}")
    draft.add(2, f"event: {_quoted(event)}")
    try:
        outcomes.read_events(table, event, [])
    except InputError:
        values = some(sorted(table.text(event).dropna().unique()), 6)
        draft.add(2, "# event_value: VALUE", f"{MARK}: which of {values} is the event?")
    for other_time, other_event in offers[1:]:
        draft.add(2, "", f"Another endpoint: time: {other_time[0]}, event: {other_event}")


def _layers(draft: _Draft, tables: list[FoundTable], sample_map: SampleMap) -> list[FoundTable]:
    """Write one layer of each kind, and offer the others. Return the tables that are no layers."""
    kinds = [(table, layer_kind(table, sample_map)) for table in sorted(tables, key=preference)]
    draft.add(1, "layers:", "" if any(kind for _, kind in kinds) else f"{MARK}: none was found")
    known = {kind for _, kind in kinds} - {None, "other"}
    taken = set()
    for table, kind in sorted(kinds, key=lambda pair: pair[1] != "mrna"):
        if kind == "other":
            off = "# " if known or kind in taken else ""
            entry = draft.file(table, ", kind: other")
            draft.add(2, f"{off}other: {entry}", f"{MARK}: which kind of layer is this?")
        elif kind and kind in taken:
            draft.add(2, f"# {kind}: {draft.file(table)}", "instead of the one above")
        elif kind:
            _, holds_z_scores, _ = preference(table)
            remark = "z-scores, for want of the values" if holds_z_scores else ""
            draft.add(2, f"{kind}: {draft.file(table)}", remark)
        taken.add(kind)
    if not any(taken):
        draft.add(2, "# mrna: {path: expression.tsv}")
    return [table for table, kind in kinds if kind is None]

"""Fitting a folder's finds together: which table lists the patients, and what each of the others adds."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from salmonlib.core.errors import InputError
from salmonlib.data.assembly.clinical_tables import (
    PatientRows,
    id_column,
    joined_rows,
    named_rows,
    transposed,
)
from salmonlib.data.assembly.patients import MOST_COLUMNS, PATIENT_COLUMNS, SAMPLE_COLUMNS, SampleMap
from salmonlib.data.cohort import KINDS
from salmonlib.data.genes.symbols import are_genes
from salmonlib.data.portals import loose
from salmonlib.data.portals.finds import UNUSED, Find
from salmonlib.data.portals.proposal import propose_covariates, propose_outcomes
from salmonlib.data.portals.reading import as_documented
from salmonlib.data.portals.sample_files import sample_of
from salmonlib.data.study.schema import SamplesSpec
from salmonlib.data.tables.reader import Table


@dataclass
class Plan:
    """The parts of a study file."""

    #: The clinical table and its rows, unless there is none.
    clinical: tuple[Find, PatientRows] | None = None
    sample_map: SampleMap = field(default_factory=lambda: SampleMap([]))
    samples: tuple[Find, PatientRows] | None = None
    #: Other tables about the same patients, from which covariates could be joined.
    joinable: list[tuple[Find, PatientRows]] = field(default_factory=list)
    #: Layers, burdens, and what is unused or unread, the preferred first.
    others: list[Find] = field(default_factory=list)
    #: The samples in the layers that are used, as far as a glance shows.
    measured: list[str] = field(default_factory=list)


def plan_study(finds: list[Find]) -> Plan:
    """Give each find its place."""
    plan = Plan()
    tables = [each for each in finds if each.role in ("clinical", "samples", None)]
    others = [each for each in finds if each not in tables and each.role != "platform"]
    ranks = [_clinical_rank(each) for each in tables]
    if any(ranks):
        found = tables[ranks.index(max(ranks))]
        tables = [each for each in tables if not _is_same_table(each, found)]
        rows = _rows(found, _whole(found))
        if found.role is None:
            rows = _under_shared_ids(rows, tables)
        plan.clinical, plan.sample_map = (found, rows), SampleMap(rows.ids.unique())
        plan.samples = _sample_table(tables, plan.sample_map)
        if plan.samples:
            tables = [each for each in tables if not _is_same_table(each, plan.samples[0])]
        else:
            plan.sample_map.add_clinical(rows.table, rows.ids)
        # One sheet can hold the outcome and the genes side by side.
        if found.role is None and _is_wide(found):
            others += loose.layers_in(found, plan.sample_map)
    for each in tables:
        layers = [] if each.role else loose.layers_in(each, plan.sample_map)
        if (not layers or layers[0].role == "other") and (joined := _joined(each, plan.sample_map)):
            plan.joinable.append((each, joined))
        else:
            others += layers or [
                replace(each, role=UNUSED, remark="it holds no measurements under the patients' ids")
            ]
    own = plan.clinical[0].files if plan.clinical else []  # Of a GEO series' platforms, that of the patients.
    plan.others = sorted(others, key=lambda each: (each.rank, each.files != own))
    _add_platform(plan.others, [each for each in finds if each.role == "platform"])
    used = {each.role: each for each in reversed(plan.others) if each.role in KINDS}
    plan.measured = [name for layer in used.values() for name in _samples_in(layer, plan)]
    return plan


def _is_same_table(one: Find, other: Find) -> bool:
    return (one.files, one.keys.get("sheet")) == (other.files, other.keys.get("sheet"))


def _is_transposed(top: Table) -> bool:
    return bool(top.cells.iloc[:, 0].astype(str).str.fullmatch("(?i)vital_status|os_status").any())


def _is_wide(found: Find) -> bool:
    return len(loose.genes_among(name.partition("_")[0] for name in found.columns)) >= loose.FEWEST_GENES


def _prepared(found: Find, table: Table) -> Table:
    return transposed(table) if _is_transposed(found.top) else as_documented(table, found.files[0])


def _whole(found: Find) -> Table:
    return _prepared(found, found.whole)


def _rows(found: Find, table: Table) -> PatientRows:
    column = found.keys["id"] if found.role == "clinical" and "id" in found.keys else id_column(table)
    if column is None:
        column = table.cells.columns[0]
    rows = named_rows(table, column)
    return rows.only(rows.ids.notna())


def _under_shared_ids(rows: PatientRows, others: list[Find]) -> PatientRows:
    """Name the patients by another column, if only that one has the ids that head a table of measurements."""
    headers = [
        each.columns for each in others if each.role is None and len(each.columns) > loose.FEWEST_GENES
    ]
    sample_map = SampleMap(rows.ids.unique())
    sample_map.add_clinical(rows.table, rows.ids)
    if not any(map(sample_map.count, headers)):
        names = {name for header in headers for name in header if not name.isdecimal()}
        for name, cells in rows.table.cells.iloc[:, :MOST_COLUMNS].items():
            if cells.is_unique and 2 * cells.isin(names).sum() > len(cells):
                return named_rows(rows.table, str(name))
    return rows


def _clinical_rank(found: Find) -> tuple[bool | int, ...]:
    """Score a table as that of the patients, or return () if nothing speaks for it.

    It should have an outcome. Of several, a portal's own comes first, and a table of genes last.
    """
    title = f"{found.files[0].name} {found.keys.get('sheet', '')}".casefold()
    is_named, is_documented = bool(re.search("clinic|patient|pheno|surviv", title)), found.role == "clinical"
    try:
        top = _prepared(found, found.top)
        offers = "event" in found.keys or bool(propose_outcomes(top))
        baseline = bool(propose_covariates([top])[0])
    except InputError:
        return (False, is_documented) if is_documented or is_named else ()
    if not (offers or baseline or is_named or (is_documented and len(top.cells.columns) > 1)):
        return ()
    return offers, is_documented, -found.rank, not _is_wide(found), is_named, baseline


def _sample_table(tables: list[Find], sample_map: SampleMap) -> tuple[Find, PatientRows] | None:
    def rank(found: Find) -> tuple[bool, bool, bool]:
        return (
            found.role != "samples",
            not found.top.find("file_name"),
            "sample" not in found.files[0].name.casefold(),
        )

    for found in sorted(tables, key=rank):
        with suppress(InputError):  # It is then listed as not used.
            if found.role == "samples" or (found.role is None and _describes_samples(found, sample_map)):
                table = _whole(found)
                samples = sample_map.add_samples(table, SamplesSpec(path="", **found.keys))
                if (ids := sample_map.patients_of(samples)).count():
                    return found, PatientRows(table, ids).only(ids.notna())
    return None


def _describes_samples(found: Find, sample_map: SampleMap) -> bool:
    described = found.top.find(*PATIENT_COLUMNS) or propose_covariates([found.top])[0]
    if not (described and found.top.find(*SAMPLE_COLUMNS)):
        return False
    return all(layer.role == "other" for layer in loose.layers_in(found, sample_map))


def _joined(found: Find, sample_map: SampleMap) -> PatientRows | None:
    """Return a table's rows if it has baseline covariates of the same patients."""
    with suppress(InputError):
        if found.role == "clinical" or propose_covariates([_prepared(found, found.top)])[0]:
            table = _whole(found)
            return joined_rows(table, _rows(found, table).ids.name, sample_map)
    return None


def _add_platform(layers: list[Find], platforms: list[Find]) -> None:
    """Give a lone platform's table to a loose layer of probes. A series matrix has found its own."""
    free = [
        each for each in platforms if not any(layer.keys.get("platform") in each.files for layer in layers)
    ]
    for layer in layers:
        is_loose_table = layer.rank == loose.RANK and not layer.pattern and "features" not in layer.keys
        if len(free) == 1 and layer.role == "mrna" and is_loose_table and not _names_genes(layer):
            layer.keys["platform"] = free.pop().files[0]
    layers += [replace(each, role=UNUSED, remark="no layer needs this platform's table") for each in free]


def _names_genes(layer: Find) -> bool:
    return are_genes(layer.columns) or are_genes(layer.top.cells.iloc[:, 0])


def _samples_in(layer: Find, plan: Plan) -> list[str]:
    if layer.pattern:
        return [sample_of(path, plan.sample_map) for path in layer.files]
    if plan.clinical is None or layer.files == plan.clinical[0].files:
        return plan.sample_map.patients
    with suppress(InputError):  # Reading the study will say why.
        if plan.sample_map.count(layer.columns):
            return layer.columns
        return max(layer.row_names, key=plan.sample_map.count)
    return []

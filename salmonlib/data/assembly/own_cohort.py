"""From a study file's description of a cohort to the cohort."""

import os
from pathlib import Path

import pandas as pd

from salmonlib.core.cache import Cache
from salmonlib.core.parallel import thread_map
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.clinical import read_clinical
from salmonlib.data.assembly.clinical_tables import (
    ClinicalTables,
    PatientRows,
    joined_rows,
    named_rows,
    recoded,
    with_patients_in_rows,
)
from salmonlib.data.assembly.follow_up import CONTACT_DAYS, DEATH_DAYS
from salmonlib.data.assembly.joining import Parts, assemble
from salmonlib.data.assembly.layers import to_layer
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.assembly.scope import ask_for_scope, narrowed
from salmonlib.data.cohort import Cohort
from salmonlib.data.genes.probes import read_platform
from salmonlib.data.portals import gdc, reading
from salmonlib.data.portals.sample_files import expand
from salmonlib.data.study.schema import CohortSpec
from salmonlib.data.tables.files import CACHED_FROM_BYTES, sha256
from salmonlib.data.tables.reader import read_table


def load_own(spec: CohortSpec, folder: Path, title: str, description: str = "") -> Cohort:
    """Return the cohort. Large files are parsed once, and found again by their contents."""
    paths = reading.files_read(spec, folder)
    listed = list(zip((_label(path, folder) for path in paths), thread_map(sha256, paths), strict=True))

    def read() -> Cohort:
        return assemble(
            read_parts(spec, folder), spec, name=title, description=description, hashes=dict(listed)
        )

    if sum(path.stat().st_size for path in paths) < CACHED_FROM_BYTES:
        return read()
    return Cache().get("cohort", repr([spec.model_dump_json(), title, description, listed]), read)


def _label(path: Path, folder: Path) -> str:
    """Name a file without saying where on the machine it is."""
    path = Path(os.path.normpath(path))
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    return Path(*path.parts[-2:]).as_posix()


def read_parts(spec: CohortSpec, folder: Path) -> Parts:
    """Read the patients, their layers and their burdens."""
    report = LoadReport()
    tables, sample_map = _patients(spec, folder, report)
    clinical = read_clinical(tables, spec.clinical, report)
    layers = {name: _layer(spec, name, folder, sample_map, report, clinical.outcome) for name in spec.layers}
    if spec.clinical.event and spec.clinical.where is None and not spec.require:
        ask_for_scope(tables, {patient for layer in layers.values() for patient in layer.index})
    found = {}
    if spec.segments:
        segments = reading.read_listing(spec.segments, "segments", folder, sample_map, report)
        found["CNB"] = burdens.copy_number_burden(segments, sample_map, report)
    if spec.mutations:
        mutations = reading.read_listing(spec.mutations, "mutations", folder, sample_map, report)
        found["TMB"] = burdens.mutation_burden(mutations, sample_map, report, spec.mutations.count)
    return Parts(clinical, layers, found, report)


def _patients(spec: CohortSpec, folder: Path, report: LoadReport) -> tuple[ClinicalTables, SampleMap]:
    """Read the tables that describe the patients, and keep the rows that are in the study's scope."""
    clinical = spec.clinical
    table = reading.read_patients(clinical, folder, [*filter(None, [clinical.id]), *clinical.columns])
    rows = named_rows(with_patients_in_rows(table, clinical.columns), clinical.id)
    report.drop("patient", [f"row {row}" for row in rows.ids.index[rows.ids.isna()]], "clinical", "has no id")
    rows = rows.only(rows.ids.notna())
    sample_map = SampleMap(rows.ids.unique(), spec.sample_types)
    by_sample = []
    if spec.samples:
        table = reading.read_patients(spec.samples, folder, [])
        samples = sample_map.add_samples(table, spec.samples)
        owners = sample_map.patients_of(samples)
        by_sample.append(PatientRows(table, owners, samples.to_frame()).only(owners.notna()))
    else:
        rows.samples = sample_map.add_clinical(rows.table, rows.ids)
    joined = []
    for join in clinical.join:
        table = reading.read_patients(join, folder, [*filter(None, [join.id]), *clinical.columns])
        joined.append(joined_rows(with_patients_in_rows(table, clinical.columns), join.id, sample_map))
    report.notes += [note for part in (rows, *joined) for note in part.table.notes]
    everybody = ClinicalTables(
        [recoded(part, clinical, DEATH_DAYS + CONTACT_DAYS) for part in (rows, *joined, *by_sample)]
    )
    tables = narrowed(everybody, clinical, report)
    sample_map.out_of_scope = _names(everybody) - _names(tables)
    for part in tables.parts[1 : 1 + len(joined)]:
        if lacking := len(tables.patients) - part.ids.nunique():
            report.notes.append(f"{part.table.source} has no row for {lacking:,} of the patients.")
    if by_sample:
        tables.parts[-1] = _of_used_samples(tables.parts[-1], sample_map)
    return tables, sample_map


def _of_used_samples(rows: PatientRows, sample_map: SampleMap) -> PatientRows:
    """What the sample table says of a patient is what it says of the sample that is used."""
    numbers = rows.ids.index.to_series()
    chosen = sample_map.choose(rows.samples.iloc[:, 0][numbers].to_list(), "samples", LoadReport())
    return rows.only(numbers.isin(numbers.iloc[chosen.to_numpy()]))


def _names(tables: ClinicalTables) -> set[str]:
    """Return the ids of the patients and of their samples."""
    samples = (part.samples.reindex(part.ids.index).stack() for part in tables.parts)
    return set(tables.patients).union(*samples)


def _layer(
    spec: CohortSpec,
    name: str,
    folder: Path,
    sample_map: SampleMap,
    report: LoadReport,
    outcome: pd.DataFrame,
) -> pd.DataFrame:
    layer, kind, clinical = spec.layers[name], spec.kinds[name], spec.clinical
    if kind == "mutation" and not layer.features:
        first = gdc.files_for("mutations", expand(folder, layer.path))[0]
        if burdens.lists_mutations(read_table(first, layer.sheet, rows=1, may_be_empty=True).cells.columns):
            mutations = reading.read_listing(layer, "mutations", folder, sample_map, report)
            return burdens.mutation_layer(mutations, name, sample_map, report, to_score=not clinical.event)
    matrix = reading.read_layer(layer, kind, folder, sample_map)
    clinical_tables = [(each.path, each.sheet) for each in (clinical, *clinical.join)]
    if matrix.platform or matrix.annotation:  # GEO and Bioconductor keep the clinical columns apart.
        not_features = []
    elif (layer.path, layer.sheet) in clinical_tables:
        not_features = [*filter(None, [clinical.id]), *clinical.columns]
    else:  # In another table, a gene may well share its name with a covariate, as AR and PGR do.
        not_features = [*clinical.time_columns, clinical.event or "event", "batch"]
    platform = None
    if layer.platform:
        platform = read_platform(reading.one_file(layer.platform, folder), layer.platform, matrix.platform)
    return to_layer(matrix, name, kind, sample_map, report, layer, not_features, outcome, platform)

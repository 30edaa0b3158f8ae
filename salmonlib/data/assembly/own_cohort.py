"""Reading the files that a study file names."""

import os
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.clinical import patient_ids, read_clinical, wanted_columns, with_patients_in_rows
from salmonlib.data.assembly.joining import assemble
from salmonlib.data.assembly.layers import to_layer
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.cohort import Cohort
from salmonlib.data.portals.sample_files import expand, read_samples, sample_of
from salmonlib.data.study.schema import CohortSpec, FileSpec
from salmonlib.data.tables.files import sha256
from salmonlib.data.tables.reader import Table, read_table
from salmonlib.data.tables.values import name_key

#: Smaller inputs are read again faster than the cache would answer.
_CACHED_FROM_BYTES = 2_000_000


def load_own(spec: CohortSpec, folder: Path, title: str) -> Cohort:
    """Return the cohort. Large files are parsed once, and found again by their contents."""
    paths = [path for table in spec.files for path in expand(folder, table.path)]
    listed = [(_label(path, folder), sha256(path)) for path in paths]
    hashes = dict(listed)
    if sum(path.stat().st_size for path in paths) < _CACHED_FROM_BYTES:
        return _read(spec, folder, title, hashes)
    from salmonlib.core.cache import Cache

    key = [spec.model_dump_json(), title, listed]
    return Cache().get("cohort", repr(key), lambda: _read(spec, folder, title, hashes))


def _label(path: Path, folder: Path) -> str:
    """Name a file without saying where on the machine it is."""
    path = Path(os.path.normpath(path))
    if path.is_relative_to(folder):
        return path.relative_to(folder).as_posix()
    return Path(*path.parts[-2:]).as_posix()


def _one_table(spec: FileSpec, folder: Path, expect: list[str]) -> Table:
    path, *others = expand(folder, spec.path)
    if others:
        raise InputError(f"{spec.path!r} matches {len(others) + 1} files. Name one.")
    return read_table(path, spec.sheet, expect, decimal=spec.mark)


def _long_table(spec: FileSpec, folder: Path, sample_map: SampleMap, report: LoadReport) -> Table:
    """Read segments or mutations, from one file or from one for each sample."""

    def is_needed(column: str) -> bool:
        return name_key(column) in burdens.COLUMN_NAMES

    tables = []
    for path in expand(folder, spec.path):
        table = read_table(path, spec.sheet, burdens.COLUMN_NAMES, is_needed, spec.mark)
        column = table.find(*burdens.COLUMNS["sample"])
        # GDC's segment files name the sample by a UUID, which only the sample sheet explains.
        ids = table.text(column) if column else None
        is_unexplained = ids is None or (ids.nunique() == 1 and not sample_map.count(ids[:1]))
        if is_unexplained and sample_map.count([sample := sample_of(path, sample_map)]):
            table.cells[column or "sample"] = sample
        tables.append(table)
    if len(tables) == 1:
        report.notes += table.notes
        return tables[0]
    cells = pd.concat([table.cells.rename(columns=name_key) for table in tables], ignore_index=True)
    return Table(cells, spec.path, tables[0].mark)


def _layer(
    spec: CohortSpec,
    name: str,
    folder: Path,
    sample_map: SampleMap,
    report: LoadReport,
    outcome: pd.DataFrame,
) -> pd.DataFrame:
    layer, kind, clinical = spec.layers[name], spec.kinds[name], spec.clinical
    paths = expand(folder, layer.path)
    columns = read_table(paths[0], layer.sheet, rows=1).cells.columns if kind == "mutation" else []
    if burdens.lists_mutations(columns):
        mutations = _long_table(layer, folder, sample_map, report)
        return burdens.mutation_layer(mutations, name, sample_map, report, to_score=not clinical.event)
    if (layer.path, layer.sheet) == (clinical.path, clinical.sheet):
        not_features = wanted_columns(clinical)
    else:  # In another table, a gene may well share its name with a covariate, as AR and PGR do.
        not_features = [*clinical.time, clinical.event or "event", "batch"]
    matrix = read_samples(paths, layer, sample_map)
    return to_layer(matrix, name, kind, sample_map, report, layer, not_features, outcome)


def _read(spec: CohortSpec, folder: Path, title: str, hashes: dict[str, str]) -> Cohort:
    report = LoadReport()
    wanted = wanted_columns(spec.clinical)
    table = with_patients_in_rows(_one_table(spec.clinical, folder, wanted), spec.clinical)
    ids = patient_ids(table, spec.clinical)
    sample_map = SampleMap(ids.dropna().unique(), spec.sample_types)
    by_sample = None
    if spec.samples:
        sample_table = _one_table(spec.samples, folder, [])
        samples = sample_map.add_samples(sample_table, spec.samples)
        if any(sample_table.find(name) and not table.find(name) for name in wanted):
            chosen = sample_map.choose(samples.to_list(), "samples", LoadReport())
            by_sample = (sample_table, pd.Series(chosen.index, sample_table.cells.index[chosen.to_numpy()]))
    else:
        sample_map.add_clinical(table, ids)
    clinical = read_clinical(table, spec.clinical, report, by_sample)
    layers = {name: _layer(spec, name, folder, sample_map, report, clinical.outcome) for name in spec.layers}
    found = {}
    if spec.segments:
        segments = _long_table(spec.segments, folder, sample_map, report)
        found["CNB"] = burdens.copy_number_burden(segments, sample_map, report)
    if spec.mutations:
        mutations = _long_table(spec.mutations, folder, sample_map, report)
        found["TMB"] = burdens.mutation_burden(mutations, sample_map, report, spec.mutations.count)
    filtered = [name for name, layer in spec.layers.items() if layer.filtered]
    known = {"name": title, "hashes": hashes, "tmb_counts": spec.mutations and spec.mutations.count}
    return assemble(clinical, layers, report, found, spec.kinds, filtered, **known)

"""Reading the files that a study file names."""

import os
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.clinical import patient_ids, read_clinical, upright, wanted_columns
from salmonlib.data.assembly.joining import assemble
from salmonlib.data.assembly.layers import to_layer
from salmonlib.data.assembly.ledger import Ledger
from salmonlib.data.assembly.patients import Roster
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
    hashes = {_label(path, folder): sha256(path) for path in paths}
    if sum(path.stat().st_size for path in paths) < _CACHED_FROM_BYTES:
        return _read(spec, folder, title, hashes)
    from salmonlib.core.cache import Cache

    key = [
        spec.model_dump_json(),
        title,
        [(_label(path, folder), hashes[_label(path, folder)]) for path in paths],
    ]
    return Cache().get("cohort", repr(key), lambda: _read(spec, folder, title, hashes))


def _label(path: Path, folder: Path) -> str:
    """Name a file without saying where on the machine it is."""
    inside = Path(os.path.normpath(path))
    return (
        inside.relative_to(folder) if inside.is_relative_to(folder) else Path(*inside.parts[-2:])
    ).as_posix()


def _one_table(spec: FileSpec, folder: Path, expect: list[str]) -> Table:
    path, *others = expand(folder, spec.path)
    if others:
        raise InputError(f"{spec.path!r} matches {len(others) + 1} files. Name one.")
    return read_table(path, spec.sheet, expect, decimal=spec.mark)


def _listing(spec: FileSpec, folder: Path, roster: Roster, ledger: Ledger) -> Table:
    """Read segments or mutations, from one file or from one for each sample."""
    tables = []
    for path in expand(folder, spec.path):
        table = read_table(
            path,
            spec.sheet,
            burdens.COLUMN_NAMES,
            lambda name: name_key(name) in burdens.COLUMN_NAMES,
            spec.mark,
        )
        column = table.find(*burdens.COLUMNS["sample"])
        # GDC's segment files name the sample by a UUID, which only the sample sheet explains.
        named_by_file = column is None or (
            table.text(column).nunique() == 1 and not roster.count(table.text(column)[:1])
        )
        if named_by_file and roster.count([sample := sample_of(path, roster)]):
            table.cells[column or "sample"] = sample
        tables.append(table)
    if len(tables) == 1:
        ledger.notes += table.notes
        return tables[0]
    cells = pd.concat([table.cells.rename(columns=name_key) for table in tables], ignore_index=True)
    return Table(cells, spec.path, tables[0].mark)


def _layer(
    spec: CohortSpec, name: str, folder: Path, roster: Roster, ledger: Ledger, outcome: pd.DataFrame
) -> pd.DataFrame:
    layer, kind, clinical = spec.layers[name], spec.kinds[name], spec.clinical
    paths = expand(folder, layer.path)
    if kind == "mutation" and burdens.lists_mutations(
        read_table(paths[0], layer.sheet, rows=1).cells.columns
    ):
        listing = _listing(layer, folder, roster, ledger)
        return burdens.mutation_layer(listing, name, roster, ledger, to_score=not clinical.event)
    # In another table, a gene may well share its name with a covariate, as AR and PGR do.
    shared = (layer.path, layer.sheet) == (clinical.path, clinical.sheet)
    not_features = (
        wanted_columns(clinical) if shared else [*clinical.time, clinical.event or "event", "batch"]
    )
    return to_layer(
        read_samples(paths, layer, roster), name, kind, roster, ledger, layer, not_features, outcome
    )


def _read(spec: CohortSpec, folder: Path, title: str, hashes: dict[str, str]) -> Cohort:
    ledger = Ledger()
    table = upright(_one_table(spec.clinical, folder, wanted_columns(spec.clinical)), spec.clinical)
    ids = patient_ids(table, spec.clinical)
    roster = Roster(ids.dropna().unique(), spec.sample_types)
    by_sample = None
    if spec.samples:
        sample_table = _one_table(spec.samples, folder, [])
        samples = roster.add_samples(sample_table, spec.samples)
        if any(sample_table.find(name) and not table.find(name) for name in wanted_columns(spec.clinical)):
            chosen = roster.choose(samples.to_list(), "samples", Ledger())
            by_sample = (sample_table, pd.Series(chosen.index, sample_table.cells.index[chosen.to_numpy()]))
    else:
        roster.add_clinical(table, ids)
    clinical = read_clinical(table, spec.clinical, ledger, by_sample)
    layers = {name: _layer(spec, name, folder, roster, ledger, clinical.outcome) for name in spec.layers}
    found = {}
    if spec.segments:
        found["CNB"] = burdens.copy_number_burden(
            _listing(spec.segments, folder, roster, ledger), roster, ledger
        )
    if spec.mutations:
        listing = _listing(spec.mutations, folder, roster, ledger)
        found["TMB"] = burdens.mutation_burden(listing, roster, ledger, spec.mutations.count)
    filtered = [name for name, layer in spec.layers.items() if layer.filtered]
    known = {"name": title, "hashes": hashes, "tmb_counts": spec.mutations and spec.mutations.count}
    return assemble(clinical, layers, ledger, found, spec.kinds, filtered, **known)

"""Reading each file that a study names, by the rules of the source that it comes from."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.assays import ask_which_assay, matching
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.portals import cbioportal, gdc
from salmonlib.data.portals.sample_files import expand, read_samples, sample_of, value_columns
from salmonlib.data.study.schema import CohortSpec, FileSpec, LayerSpec
from salmonlib.data.tables.geo_records import with_characteristics
from salmonlib.data.tables.matrices import Matrix, matrix_from_frame, read_matrix
from salmonlib.data.tables.reader import Table, columns_among, read_table
from salmonlib.data.tables.values import has_name, name_key, parse_numbers, to_text

#: What a table of genes says of one that is not mutated, and of one that was not sequenced.
_WILD_TYPE = r"wt|wild.?type|no(ne| mutation)?|n|false|neg(ative)?"
_NOT_SEQUENCED = r"n[sp]|not (profiled|sequenced)"
#: How many columns from the left may name the patients there.
_ID_COLUMNS = 10


def files_read(spec: CohortSpec, folder: Path) -> list[Path]:
    """Return every file that the cohort depends on: those that are named, and those that a portal puts beside them."""
    paths = [path for table in spec.files for path in expand(folder, table.path)]
    paths += gdc.follow_up_files(one_file(spec.clinical, folder))
    layers = [spec.layers[name] for name, kind in spec.kinds.items() if kind == "mutation"]
    for listing in filter(None, [spec.mutations, *layers]):
        paths += cbioportal.sequenced_lists(expand(folder, listing.path)[0])
    return list(dict.fromkeys(paths))


def one_file(spec: FileSpec, folder: Path) -> Path:
    """Return the file of a table that cannot be a family of files."""
    path, *others = expand(folder, spec.path)
    if others:
        raise InputError(f"{spec.path!r} matches {len(others) + 1} files. Name one.")
    return path


def read_patients(spec: FileSpec, folder: Path, expect: list[str]) -> Table:
    """Read a table of patients or of samples."""
    path = one_file(spec, folder)
    return as_documented(read_table(path, spec.sheet, expect, decimal=spec.mark), path)


def as_documented(table: Table, path: Path) -> Table:
    """Apply what GDC and GEO say of their tables of patients. Any other table stays as it is."""
    return gdc.by_case(replace(table, cells=with_characteristics(table.cells)), path)


def read_listing(spec: FileSpec, role: str, folder: Path, sample_map: SampleMap, report: LoadReport) -> Table:
    """Read ``segments`` or ``mutations``, from one file or from one for each sample.

    A sample that was sequenced and has no mutation gets a row with nothing but its id.
    """
    paths = gdc.files_for(role, expand(folder, spec.path))
    tables = []
    for path in paths:
        is_per_sample = role == "mutations" and (len(paths) > 1 or gdc.file_type(path) is not None)
        keep = columns_among(burdens.COLUMN_NAMES)
        table = read_table(
            path, spec.sheet, burdens.COLUMN_NAMES, keep, spec.mark, may_be_empty=is_per_sample
        )
        column = table.find(*burdens.COLUMNS["sample"]) or "sample"
        # GDC's segment files name the sample by a UUID, which only the sample sheet explains.
        ids = table.text(column) if column in table.cells else pd.Series(dtype=object)
        sample, sequenced = sample_of(path, sample_map), []
        if table.cells.empty:
            sequenced = _named_in_preamble(table, sample_map) or [sample]
        elif ids.nunique() <= 1 and not sample_map.count(ids[:1]) and sample_map.count([sample]):
            table.cells[column] = sample
        if role == "mutations" and len(paths) == 1:
            sequenced += cbioportal.sequenced_samples(path, table)
        if sequenced:
            rows = pd.DataFrame({column: sequenced}, range(-len(sequenced), 0))
            rows = rows.reindex(columns=table.cells.columns.union([column])).astype(object)
            table.cells = pd.concat([table.cells, rows])
        tables.append(table)
    if len(tables) == 1:
        report.notes += table.notes
        return tables[0]
    cells = pd.concat([table.cells.rename(columns=name_key) for table in tables], ignore_index=True)
    return Table(cells, spec.path, tables[0].mark)


def _named_in_preamble(table: Table, sample_map: SampleMap) -> list[str]:
    """GDC's MAF files name their tumour above the header."""
    named = re.findall(r"#tumor\.aliquot\.submitter_id +(\S+)", "\n".join(table.preamble))
    return named if sample_map.count(named) else []


def read_layer(spec: LayerSpec, kind: str, folder: Path, sample_map: SampleMap) -> Matrix:
    """Read a layer's one table, or gather its files of one sample each."""
    path, *others = paths = gdc.files_for(kind, expand(folder, spec.path))
    if others or spec.column or gdc.file_type(path):
        return read_samples(paths, spec, sample_map)

    def keep(header: list[str]) -> list[str]:
        """Spare the other assays of a wide table, which need not even be numbers."""
        if not spec.features:
            ask_which_assay(header, kind, path.name)
        if not spec.features or _has_samples_in_columns(header, sample_map):
            return header
        return [header[position] for position in matching(header, spec.features)] or header

    if kind == "mutation" and spec.features and (marks := _mutation_marks(path, spec, sample_map)):
        return marks
    dtype = np.float64 if kind == "eigengenes" else np.float32  # Those are few, and are used as they are.
    matrix = read_matrix(path, spec.sheet, spec.mark, dtype, keep)
    is_one_sample = any(has_name(matrix.columns, name) for name in value_columns(path, spec))
    return read_samples(paths, spec, sample_map, matrix) if is_one_sample else matrix


def _has_samples_in_columns(header: list[str], sample_map: SampleMap) -> bool:
    return 10 * sample_map.count(header) > min(len(header), len(sample_map.patients))


def _mutation_marks(path: Path, spec: LayerSpec, sample_map: SampleMap) -> Matrix | None:
    """Read a column for each gene, in which a mutation may be spelt out, as in ``R175H``. None if genes are in rows."""
    genes: list[str] = []

    def keep(header: list[str]) -> list[str]:
        if not _has_samples_in_columns(header, sample_map):
            genes.extend(header[position] for position in matching(header, spec.features))
        return header[:_ID_COLUMNS] + genes

    table = read_table(path, spec.sheet, keep=keep, decimal=spec.mark)
    labels = [to_text(column) for name, column in table.cells.items() if name not in genes]
    if not (genes and labels):
        return None
    cells = table.cells.loc[:, table.cells.columns.isin(genes)]
    text = to_text(pd.Series(cells.to_numpy().ravel())).str.casefold()
    is_mutated = ~text.str.fullmatch(_WILD_TYPE, na=False)
    spelt = is_mutated.astype(float).mask(text.str.fullmatch(_NOT_SEQUENCED, na=True))
    marks = parse_numbers(text, table.mark).fillna(spelt).to_numpy().reshape(cells.shape)
    ids = pd.Index(max(labels, key=sample_map.count), name="id")
    return matrix_from_frame(pd.DataFrame(marks, ids, cells.columns), path.name)

"""Inputs that come as one file for each sample, as GDC's do."""

import itertools
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from salmonlib.core.errors import InputError, some
from salmonlib.core.parallel import thread_map
from salmonlib.data.assembly.layers import row_names
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.cancers import BARCODE
from salmonlib.data.genes.symbols import are_genes
from salmonlib.data.portals import gdc
from salmonlib.data.study.schema import LayerSpec
from salmonlib.data.tables.files import require_file, unpacked
from salmonlib.data.tables.layout import is_text
from salmonlib.data.tables.limits import LIMITS, check_limit
from salmonlib.data.tables.matrices import Matrix, read_matrix
from salmonlib.data.tables.values import has_name, name_key, parse_numbers, to_text

#: The column of values in STAR's, GDC's miRNA, Salmon's and RSEM's files.
COUNT_COLUMNS = ("unstranded", "read_count", "numreads", "expected_count")
_COMPANIONS = ("manifest", "annotations.txt", "readme")


def is_data_file(path: Path) -> bool:
    """Pass over hidden files, Excel's lock files and what GDC's client adds to a download."""
    added = path.name.casefold().startswith((".", "~$", *_COMPANIONS)) or path.suffix == ".parcel"
    return path.is_file() and not added


def expand(folder: Path, written: str) -> list[Path]:
    """Return the file that a study file's path names, or all the files in a folder or a pattern."""
    path = folder / Path(written.replace("\\", "/")).expanduser()
    if path.is_dir():
        found = path.rglob("*")
    elif "*" in written and not path.exists():
        fixed = next(parent for parent in path.parents if "*" not in str(parent))
        found = fixed.glob(re.sub(r"\*\*+(?!/)", "*", path.relative_to(fixed).as_posix()))
    else:
        require_file(path)
        return [path]
    wanted = (each for each in found if is_data_file(each) and "sample_sheet" not in each.name)
    files = sorted(itertools.islice(wanted, LIMITS["files"] + 1))
    check_limit(written, "files", len(files))
    if not files:
        raise InputError(f"No file matches {written!r} in {folder}. Correct the path.")
    return files


def sample_of(path: Path, sample_map: SampleMap) -> str:
    """Name a file's sample by the sample sheet, or else by the name of the file or of its folder."""
    name = path.name.removesuffix(".gz")
    keys = (path.parent.name, name, f"{name}.gz")  # GDC names each folder by its file's id.
    listed = next(filter(None, map(sample_map.files.get, keys)), None)
    barcode = BARCODE.search(path.name)
    stem = path.name.split(".")[0]
    from_barcode = path.name[barcode.start() :] if barcode else None
    guesses = [listed, from_barcode, stem, stem.split("_")[0], path.parent.name]
    return next((guess for guess in guesses if guess and sample_map.count([guess])), None) or listed or stem


def value_columns(path: Path, spec: LayerSpec) -> list[str]:
    """Return the names that the column of values may have in a file of one sample."""
    documented = gdc.file_type(path)
    named = spec.column or (documented and documented.values)
    return [named] if named else list(COUNT_COLUMNS)


def read_samples(
    paths: list[Path], spec: LayerSpec, sample_map: SampleMap, first: Matrix | None = None
) -> Matrix:
    """Gather files of one sample each into a table. ``first`` is the first file, if that has been read."""
    one = _one_sample(paths[0], spec, sample_map, first)
    features = pd.Index(row_names(one.labels))
    check_limit(spec.path, "values in one table", len(paths) * len(features))
    shortcut = _Shortcut.like(paths[0], one)
    values = np.empty((len(paths), len(features)), np.float32)
    is_shared = np.ones(len(features), bool)

    def read(position: int) -> str:
        path = paths[position]
        if shortcut and (same_layout := shortcut.read(path)) is not None:
            values[position] = same_layout
            return sample_of(path, sample_map)
        sample = _one_sample(path, spec, sample_map)
        column = _in_order(sample, features, paths[0], path)
        values[position] = column.reindex(features) if len(column) != len(features) else column
        is_shared[:] &= features.isin(column.index)
        return sample.columns[0] if sample_map.count(sample.columns) else sample_of(path, sample_map)

    samples = thread_map(read, range(len(paths)))
    notes = _absent_files(paths, sample_map)
    if not is_shared.all():
        notes.append(
            f"{spec.path}: the files are of several arrays, and the {is_shared.sum():,} probes on all were kept."
        )
        values, features = values[:, is_shared], features[is_shared]
    labels = pd.DataFrame({"feature": features})
    is_gdc = gdc.file_type(paths[0]) is not None
    return Matrix(
        values.T, samples, labels, spec.path, notes, holds_counts=one.holds_counts, may_hold_codes=not is_gdc
    )


def _one_sample(path: Path, spec: LayerSpec, sample_map: SampleMap, matrix: Matrix | None = None) -> Matrix:
    """Return a file's one column of values."""
    usual, documented = value_columns(path, spec), gdc.file_type(path)

    def keep(header: list[str]) -> list[str]:
        return [name for name in header if has_name(usual, name)] or header

    matrix = matrix or read_matrix(path, spec.sheet, spec.mark, keep=keep)
    keys = [name_key(column) for column in matrix.columns]
    position = next((keys.index(name) for name in map(name_key, usual) if name in keys), None)
    if position is None and (spec.column or len(keys) > 1):
        raise InputError(
            f"{path.name} is read as one sample's file, and has the columns {some(matrix.columns, 8)}. "
            "Name the one with the values in `column:`."
        )
    position = position or 0
    holds_counts = keys[position] in COUNT_COLUMNS or bool(documented and documented.holds_counts)
    matrix = replace(
        matrix,
        values=matrix.values[:, [position]],
        columns=[matrix.columns[position]],
        holds_counts=holds_counts,
    )
    if documented and documented.names in matrix.labels:
        matrix.labels = matrix.labels[[documented.names]]
    first_row = str(matrix.labels.columns[0]), matrix.columns[0]
    is_data = documented or are_genes(first_row[:1]) or not sample_map.count(first_row[1:])
    return _with_header_as_row(matrix) if is_data and not is_text(first_row[1]) else matrix


def _with_header_as_row(matrix: Matrix) -> Matrix:
    """GDC's methylation files and HTSeq's counts have no header, so what was taken for one is a feature."""
    value = parse_numbers(to_text(pd.Series(matrix.columns, dtype=object))).to_numpy(np.float32)
    names = [matrix.labels.columns[0], *matrix.labels.iloc[:, 0]]
    labels = pd.DataFrame({"": names}, [matrix.labels.index[0] - 1, *matrix.labels.index])
    return replace(matrix, values=np.vstack([value, matrix.values]), columns=[""], labels=labels)


def _in_order(sample: Matrix, features: pd.Index, first: Path, path: Path) -> pd.Series:
    """Return a sample's values in the order of the first file's features."""
    column = pd.Series(sample.values[:, 0], row_names(sample.labels))
    if column.index.equals(features):
        return column
    is_unique = column.index.is_unique and features.is_unique
    if is_unique and set(features) == set(column.index):
        return column[features]
    # GDC mixes methylation arrays in one project. A file that is the beginning of another has been cut off.
    shorter, longer = sorted((features, column.index), key=len)
    documented = gdc.file_type(path)
    if (
        is_unique
        and documented
        and documented.role == "methylation"
        and not longer[: len(shorter) - 1].equals(shorter[:-1])
    ):
        return column[features.intersection(column.index, sort=False)]
    raise InputError(
        f"{path.name} and {first.name} list different features, {len(column):,} and {len(features):,}. "
        "Download any file that is cut off again, and use files of one release."
    )


def _absent_files(paths: list[Path], sample_map: SampleMap) -> list[str]:
    """Note an incomplete download: files of this type that the sample sheet lists, and the folder lacks."""
    if not (documented := gdc.file_type(paths[0])):
        return []
    listed = {
        name.removesuffix(".gz") for name in sample_map.files if gdc.file_type(Path(name)) == documented
    }
    absent = len(listed - {path.name.removesuffix(".gz") for path in paths})
    return (
        [f"The sample sheet lists {absent:,} more {documented.role} files than were found."] if absent else []
    )


@dataclass
class _Shortcut:
    """Reads only two columns, with Arrow, from files that list the first file's features in the same order.

    The general reader splits every column, and is kept for whatever does not fit.
    """

    options: tuple[csv.ReadOptions, csv.ParseOptions, csv.ConvertOptions]
    names: pa.ChunkedArray

    @classmethod
    def like(cls, path: Path, first: Matrix) -> _Shortcut | None:
        """Return the shortcut, if it reads the first file as the general reader did."""
        name, value = str(first.labels.columns[0]), first.columns[0]
        skipped = int(first.labels.index[0]) - 1
        if value:
            layout = csv.ReadOptions(use_threads=False, skip_rows=max(skipped - 1, 0))
        else:
            name, value = "name", "value"
            layout = csv.ReadOptions(use_threads=False, skip_rows=skipped, column_names=[name, value])
        names = pa.chunked_array([first.labels.iloc[:, 0].fillna("").to_list()], pa.string())
        for number in (pa.int64(), pa.float32()):  # Among whole numbers, 1.234 has a thousands mark.
            columns = csv.ConvertOptions(
                include_columns=[name, value], column_types={name: pa.string(), value: number}
            )
            shortcut = cls((layout, csv.ParseOptions(delimiter="\t"), columns), names)
            values = shortcut.read(path)
            if values is not None and np.array_equal(values, first.values[:, 0], equal_nan=True):
                return shortcut
        return None

    def read(self, path: Path) -> np.ndarray | None:
        """Return a file's values, or None if it is laid out in another way."""
        with unpacked(path) as (plain, _):
            try:
                with plain.open("rb") as file:
                    table = csv.read_csv(file, *self.options)
            except pa.ArrowException:
                return None
        values = table[1].to_numpy().astype(np.float32)
        return values if table[0].equals(self.names) and not np.isinf(values).any() else None

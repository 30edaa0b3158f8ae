"""Inputs that come as one file for each sample, as GDC's do."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.layers import row_names
from salmonlib.data.assembly.patients import BARCODE, SampleMap
from salmonlib.data.study.schema import LayerSpec
from salmonlib.data.tables.files import require_file
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.matrices import Matrix, read_matrix
from salmonlib.data.tables.values import name_key

#: The column of values in STAR's, GDC's miRNA, Salmon's and RSEM's files.
VALUE_COLUMNS = ("unstranded", "read_count", "numreads", "expected_count")
_COMPANIONS = ("manifest", "annotations.txt", "readme")


def is_data_file(path: Path) -> bool:
    """Pass over hidden files, Excel's lock files and what GDC's client adds to a download."""
    added = path.name.casefold().startswith((".", "~$", *_COMPANIONS)) or path.suffix == ".parcel"
    return path.is_file() and not added


def expand(folder: Path, written: str) -> list[Path]:
    """Return the file that a study file's path names, or all the files in a folder or a pattern."""
    path = folder / Path(written.replace("\\", "/")).expanduser()
    if path.is_dir():
        found = list(path.rglob("*"))
    elif "*" in written and not path.exists():
        fixed = next(parent for parent in path.parents if "*" not in str(parent))
        found = list(fixed.glob(re.sub(r"\*\*+(?!/)", "*", path.relative_to(fixed).as_posix())))
    else:
        require_file(path)
        return [path]
    files = sorted(each for each in found if is_data_file(each) and "sample_sheet" not in each.name)
    if not files:
        raise InputError(f"No file matches {written!r} in {folder}. Correct the path.")
    return files


def sample_of(path: Path, sample_map: SampleMap) -> str:
    """Name a file's sample by the sample sheet, or else by the name of the file or of its folder."""
    listed = sample_map.files.get(path.name) or sample_map.files.get(path.name.removesuffix(".gz"))
    listed = listed or sample_map.files.get(f"{path.name}.gz")
    barcode = BARCODE.search(path.name)
    stem = path.name.split(".")[0]
    from_barcode = path.name[barcode.start() :] if barcode else None
    guesses = [listed, from_barcode, stem, stem.split("_")[0], path.parent.name]
    return next((guess for guess in guesses if guess and sample_map.count([guess])), None) or listed or stem


def read_samples(paths: list[Path], spec: LayerSpec, sample_map: SampleMap) -> Matrix:
    """Read a layer's one table, or gather its files of one sample each into a table."""
    columns: list[pd.Series] = []
    for path in paths:
        matrix = read_matrix(path, spec.sheet, spec.mark)
        keys = [name_key(column) for column in matrix.columns]
        usual = [name_key(spec.column)] if spec.column else VALUE_COLUMNS
        position = next((keys.index(name) for name in usual if name in keys), None)
        if position is None and len(paths) == 1 and not spec.column:
            return matrix
        if position is None and (spec.column or len(keys) > 1):
            raise InputError(
                f"{path.name} is read as one sample's file, and has the columns {some(matrix.columns, 8)}. "
                "Name the one with the values in `column:`."
            )
        sample = matrix.columns[0] if sample_map.count(matrix.columns[:1]) else sample_of(path, sample_map)
        features = pd.Index(row_names(matrix.labels))
        if columns and not features.equals(columns[0].index):
            if features.has_duplicates or set(features) != set(columns[0].index):
                raise InputError(
                    f"{path.name} and {paths[0].name} list different features. Use files of one release."
                )
            order = features.get_indexer(columns[0].index)
            matrix.values = matrix.values[order]
        index = columns[0].index if columns else features
        columns.append(pd.Series(matrix.values[:, position or 0].copy(), index, name=sample))
        check_limit(spec.path, "values in one table", len(columns) * len(index))
    labels = pd.DataFrame({"feature": columns[0].index})
    samples, holds_counts = [str(column.name) for column in columns], keys[position or 0] in VALUE_COLUMNS
    return Matrix(np.column_stack(columns), samples, labels, spec.path, holds_counts=holds_counts)

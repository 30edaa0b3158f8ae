"""Loading a drug screen: GDSC by name, or a user's tables."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.assembly.layers import row_names, to_layer
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.datasets.gdsc import SCREENS, load_gdsc
from salmonlib.data.screen import DrugScreen, join_keys, wide_response
from salmonlib.data.tables.matrices import Matrix, read_matrix
from salmonlib.data.tables.reader import Table, read_table
from salmonlib.data.tables.values import to_categories

_LINE = ("cell_line_name", "cell_line", "line")
_DRUG = ("drug_name", "drug", "compound")
_TISSUE = ("tissue", "tcga_desc")
_TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".h5ad"}
#: No ln IC50 is this large, in any unit of concentration.
_LARGEST_LOG = 30


def load_drug_screen(
    source: str | Path = "gdsc1",
    layers: Mapping[str, str | Path] | None = None,
    tissue: str | Path | None = None,
) -> DrugScreen:
    """Load a screen of drugs on cell lines: GDSC by its name, or your own tables.

    Parameters
    ----------
    source : str or Path, default "gdsc1"
        ``gdsc1`` or ``gdsc2``, downloaded on first use; a table of responses; or a folder. In a folder,
        the file with ``response`` in its name holds the responses, ``tissue.*`` the tissues, and every
        other table is a layer that is named after its file.
    layers : dict, optional
        For a table of responses, each layer's file. Lines may be in rows or in columns.
    tissue : str or Path, optional
        A table of each ``line`` and its ``tissue``.

    Returns
    -------
    DrugScreen
        The lines that have a layer, with ln IC50 as lines by drugs. Repeats of a line and drug are averaged.
        ``origin.dropped`` lists what was left out, and why.

    Examples
    --------
    >>> lines = pd.Index(["MCF7", "T47D", "A549"], name="line")
    >>> pd.DataFrame({"Tamoxifen": [1.2, 1.9, 3.8], "Erlotinib": [3.1, 2.6, 1.4]}, lines).to_csv("ic50.csv")
    >>> pd.DataFrame({"ESR1": [9.1, 8.7, 2.2], "EGFR": [3.0, 4.5, 8.4]}, lines).to_csv("expression.csv")
    >>> sl.load_drug_screen("ic50.csv", layers={"mrna": "expression.csv"})
    <DrugScreen: 3 lines, 2 drugs; layers: mrna (2)>
    """
    if str(source).casefold() in SCREENS:
        if layers or tissue:
            raise InputError(
                f"{source} comes with its own layers and tissues. Use DrugScreen to change them."
            )
        return load_gdsc(str(source).casefold())
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{path.name!r} is no screen, file or folder. {suggest(path.name, SCREENS)}")
    if path.is_dir():
        path, found = _in_folder(path)
        tissue = tissue or found.get("tissue")
        layers = layers or {name: file for name, file in found.items() if name != "tissue"}
    if not layers:
        raise InputError(f"{path.name} needs a layer: give `layers`, or a folder with the layers' tables.")
    return _read(path, {name: Path(file) for name, file in layers.items()}, tissue)


def _in_folder(folder: Path) -> tuple[Path, dict[str, Path]]:
    files: dict[str, Path] = {}
    for file in sorted(folder.iterdir()):
        name = file.name.split(".")[0].casefold()
        if name and not name.startswith(("~", "readme")) and _TABLES & {s.lower() for s in file.suffixes}:
            name = "response" if "response" in name else name
            if (other := files.setdefault(name, file)) != file:
                raise InputError(f"{other.name} and {file.name} would both be the screen's {name}. Keep one.")
    if "response" not in files:
        raise InputError(f"The folder {folder.name} has no table with `response` in its name. Add one.")
    return files.pop("response"), files


def _read(path: Path, files: Mapping[str, Path], tissue_file: str | Path | None) -> DrugScreen:
    matrices = {name: _frame(read_matrix(file)) for name, file in files.items()}
    table = read_table(path)
    if table.find(*_LINE) and table.find(*_DRUG):
        response = wide_response(table.text(*_LINE), table.text(*_DRUG), _ln_ic50(table))
    else:
        first = next(iter(matrices.values()))
        response = _frame(read_matrix(path, dtype=np.float64))
        response = _lines_in_rows(response, first.index.append(first.columns), path.name)
    if (largest := response.abs().max(axis=None)) > _LARGEST_LOG:
        raise InputError(
            f"{path.name} has a response of {largest:g}, which cannot be a ln IC50. Take natural logarithms, "
            "or give one row per measurement under the columns line, drug and IC50."
        )
    layers, report = {}, LoadReport()
    for name, matrix in matrices.items():
        rows = _named_as(_lines_in_rows(matrix, response.index, files[name].name), response.index)
        # Genes, duplicates and counts follow the same rules as in a cohort's layer of this name.
        labels = rows.index.to_frame(index=False, name="line")
        numbers = Matrix(rows.to_numpy(), list(rows), labels, files[name].name)
        layers[name] = to_layer(numbers, name, name, SampleMap(rows.index.unique()), report)
    tissue = None
    if tissue_file:
        tissue = _tissue(read_table(tissue_file), response.index)
    elif table.find(*_TISSUE):
        tissue = _tissue(table, response.index)
    whole = DrugScreen(layers, response, tissue)
    profiled = whole.profiled(layers)
    report.drop("line", whole.lines[~profiled], "response", "in no layer")
    whole.origin = report.origin(name="your screen")
    return whole.subset(whole.lines[profiled])


def _frame(matrix: Matrix) -> pd.DataFrame:
    return pd.DataFrame(matrix.values, row_names(matrix.labels), matrix.columns, copy=False)


def _ln_ic50(table: Table) -> pd.Series:
    if table.find("ln_ic50") or not table.find("ic50"):
        return table.numbers("ln_ic50")
    values = table.numbers("ic50")
    if len(bad := values[values <= 0]):
        raise InputError(
            f"{table.source}, row {bad.index[0]}: an IC50 cannot be {bad.iloc[0]:g}. "
            "If these are natural logarithms, name the column ln_IC50."
        )
    return np.log(values)


def _lines_in_rows(table: pd.DataFrame, lines: Iterable[object], source: str) -> pd.DataFrame:
    known = join_keys(lines)
    rows, columns = (join_keys(axis).isin(known).sum() for axis in table.axes)
    if min(rows, columns) >= max(rows, columns) / 2:
        raise InputError(
            f"Cannot tell where the cell lines are in {source}: its rows are {some(table.index)}, its "
            f"columns are {some(table.columns)}, and the other table has {some(lines)}. "
            "Use the same names in both."
        )
    table = table if rows > columns else table.T
    return table.loc[table.index != "", table.columns != ""]


def _named_as(table: pd.DataFrame, lines: pd.Index) -> pd.DataFrame:
    """Keep the rows of these lines. A name that differs in case or punctuation fits if no other does."""
    keys, own = join_keys(lines), join_keys(table.index)
    uses = Counter([*keys, *own])
    loose = {key: line for key, line in zip(keys, lines, strict=True) if uses[key] == 2}
    names = pd.Index([n if n in lines else loose.get(key) for n, key in zip(table.index, own, strict=True)])
    return table.set_axis(names)[names.notna()]


def _tissue(table: Table, lines: pd.Index) -> pd.Series:
    tissues = to_categories(table.text(*_TISSUE)).astype(object)
    pairs = pd.DataFrame({"line": table.text(*_LINE), "tissue": tissues}).dropna().drop_duplicates()
    if len(twice := pairs.loc[pairs["line"].duplicated(), "line"]):
        raise InputError(f"{table.source} gives two tissues for {some(twice)}. Keep one for each line.")
    return _named_as(pairs.set_index("line"), lines)["tissue"]

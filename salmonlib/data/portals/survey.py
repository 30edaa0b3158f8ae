"""Looking at the top of each file in a folder to tell what it is."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.leaks import is_known_later
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.portals.sample_files import VALUE_COLUMNS, is_data_file
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.layout import is_text
from salmonlib.data.tables.matrices import read_matrix
from salmonlib.data.tables.reader import Table, from_frame, read_table
from salmonlib.data.tables.rows import TOP_ROWS, sheet_names
from salmonlib.data.tables.values import name_key

_NOT_TABLES = re.compile(
    r"(^|/)(meta_|case_lists/|licen[cs]e|data_(timeline|sv|fusions|gene_panel|resource)|_build/|results/)"
    r"|\.(ya?ml|md|json|xml|html?|pdf|png|jpe?g|svg|docx?|pptx?|py|r|ipynb|gmt|log|md5)$"
)
#: The first that fits a file's name wins, so "mirna_expression" is miRNA.
_KIND_WORDS = {
    "mirna": r"mi_?rna|micro_?rna|(^|_)mirs?(_|$)",
    "methylation": r"meth",
    "protein": r"rppa|prote",
    "cnv": r"cnv|(^|_|log2)cna(_|$)|copy_?number|gistic",
    "mutation": r"mutat|(^|_)mut(_|$)",
    "mrna": r"rna|expr|transcript|tpm|fpkm|rsem|counts|hiseq|(^|_)genes?(_|$)",
}
_MOST_FILES = 50_000


@dataclass
class FoundTable:
    """A table, or a family of files with one sample each."""

    #: As a study file in the folder would write it.
    path: str
    sheet: str | None
    #: The first file, and its first rows.
    file: Path
    top: Table

    @property
    def label(self) -> str:
        """The file and sheet, for comments."""
        return f"{self.path}, sheet {self.sheet}" if self.sheet else self.path

    @property
    def columns(self) -> list[str]:
        """The names of the table's columns."""
        return list(self.top.cells.columns)

    @property
    def is_per_sample(self) -> bool:
        """Whether each file holds the counts of one sample."""
        return any(name_key(name) in VALUE_COLUMNS for name in self.columns)


def survey(folder: Path) -> tuple[list[FoundTable], list[str]]:
    """Return the tables under ``folder``, and why each other data file could not be read."""
    families: dict[str, list[Path]] = {}
    for path in sorted(filter(is_data_file, itertools.islice(folder.rglob("*"), _MOST_FILES))):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in relative.parts)
        if is_hidden or _NOT_TABLES.search(relative.as_posix().casefold()):
            continue
        # GDC puts each file in a folder of its own, and ends the names of one sort alike.
        ending = re.sub(r"^(.*[0-9a-f]{12}|TCGA[-\w]*|[^._]*)", "", path.name)
        pattern = "*/" * (len(relative.parts) - 1) + f"*{ending}"
        families.setdefault(pattern, []).append(path)
    found, unread = [], []
    for pattern, paths in families.items():
        for path in paths:
            try:
                tables = _tables_in(path, path.relative_to(folder).as_posix())
            except InputError as error:
                unread.append(str(error))
                continue
            if len(paths) > 1 and len(tables) == 1 and _is_one_of_many(tables[0]):
                parents = {each.parent for each in paths}
                inside = (path.parent.relative_to(folder) / Path(pattern).name).as_posix()
                found.append(FoundTable(inside if len(parents) == 1 else pattern, None, path, tables[0].top))
                break
            found += tables
    return found, unread


def _is_one_of_many(table: FoundTable) -> bool:
    if table.is_per_sample:
        return True
    lists_segments = burdens.has_columns(table.columns, "sample", "start", "end", "mean")
    is_long = lists_segments or burdens.lists_mutations(table.columns)
    return is_long and table.top.text(*burdens.COLUMNS["sample"]).nunique() == 1


def _tables_in(path: Path, written: str) -> list[FoundTable]:
    with unpacked(path) as (plain, form):
        sheets = sheet_names(plain, path.name) if form == "xlsx" else []
    if form == "h5ad":  # two tables in one: the measurements, and what is known of the samples
        tops = [
            from_frame(read_matrix(path).to_frame().iloc[:TOP_ROWS, :TOP_ROWS], path.name),
            read_table(path, rows=TOP_ROWS),
        ]
        return [FoundTable(written, None, path, top) for top in tops if top.cells.shape[1] > 1]
    if len(sheets) < 2:
        return [FoundTable(written, None, path, read_table(path, rows=TOP_ROWS))]
    found = []
    for sheet in sheets:
        try:
            found.append(FoundTable(written, sheet, path, read_table(path, sheet, rows=TOP_ROWS)))
        except InputError:
            continue  # notes, charts and empty sheets
    return found


def layer_kind(table: FoundTable, sample_map: SampleMap) -> str | None:
    """Guess the kind of a table of the patients' measurements. Return None for any other table."""
    cells = table.top.cells
    names = [str(name) for name in cells.iloc[:, 0]]
    if not table.is_per_sample:
        values = cells.iloc[:20, min(2, cells.shape[1] - 1) :].iloc[:, -50:].to_numpy().ravel()
        if not len(values) or 5 * sum(is_text(str(value)) for value in values) > len(values):
            return None
        if not sample_map.count(cells.columns):
            first_columns = cells.iloc[:, :2].to_numpy().ravel()
            if not sample_map.count(str(cell).strip() for cell in first_columns):
                return None
            names = list(cells.columns[1:TOP_ROWS])
    if 2 * sum(name.casefold().startswith("hsa") for name in names) > len(names):
        return "mirna"
    if 2 * sum(bool(re.fullmatch(r"cg\d{8}", name)) for name in names) > len(names):
        return "methylation"
    for words in map(name_key, (table.sheet or "", Path(table.path).name, table.path)):
        if kind := next((kind for kind, pattern in _KIND_WORDS.items() if re.search(pattern, words)), None):
            return kind
    if 2 * len(genes_among(names)) > len(names):
        return "mrna"
    return None if any(map(is_known_later, names)) else "other"


def genes_among(names: Iterable[str]) -> list[str]:
    """Return the names that are human genes, in any style."""
    lowered = [name.casefold() for name in names]
    return [old for old, new in zip(lowered, to_symbols(lowered), strict=True) if new != old]


def preference(table: FoundTable) -> tuple[bool, bool, int]:
    """Rank tables of one kind: tumours before normal tissue, values before z-scores, then the larger."""
    words = name_key(table.label)
    return "normal_" in f"{words}_", bool(re.search(r"z_?score", words)), -table.file.stat().st_size

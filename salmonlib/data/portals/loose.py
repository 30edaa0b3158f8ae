"""Files that no portal's rules explain, which are told by their names and their first rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly import burdens
from salmonlib.data.assembly.assays import assay_patterns, matching
from salmonlib.data.assembly.leaks import is_known_later
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.portals.finds import ID_COLUMNS, UNREAD, Find
from salmonlib.data.portals.sample_files import COUNT_COLUMNS
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.layout import is_text
from salmonlib.data.tables.rows import TOP_ROWS, sheet_names
from salmonlib.data.tables.values import name_key

#: The first that fits a file's name wins, so "mirna_expression" is miRNA.
_KIND_WORDS = {
    "mirna": r"mi_?rna|micro_?rna|(^|_)mirs?(_|$)",
    "methylation": r"meth",
    "protein": r"rppa|prote",
    "cnv": r"cnv|(^|_|log2)cna(_|$)|copy_?number|gistic",
    "mutation": r"mutat|(^|_)mut(_|$)",
    "mrna": r"rna|expr|transcript|tpm|fpkm|rsem|counts|hiseq|(^|_)genes?(_|$)",
}
#: A table with this many genes among its columns is a layer, whatever else it holds.
FEWEST_GENES = 20
#: A loose layer ranks after any that a portal describes.
RANK = 50


def find(files: list[Path]) -> Iterator[Find]:
    """Yield each table, and each family of files that hold one sample each."""
    families: dict[tuple[int, str], list[Path]] = {}
    for path in files:
        ending = re.sub(r"^(.*[0-9a-f]{12}|TCGA[-\w]*|[^._]*)", "", path.name)
        # GEO's supplementary files have each sample's title after its accession.
        if path.name.startswith("GSM"):
            ending = path.name[path.name.find(".") :]
        families.setdefault((len(path.parts), f"*{ending}"), []).append(path)
    for (_, pattern), paths in families.items():
        for path in paths:
            try:
                tables = _tables_in(path)
            except InputError as error:
                yield Find([path], UNREAD, remark=str(error))
                continue
            if len(paths) > 1 and len(tables) == 1 and _is_one_of_many(tables[0], paths):
                yield replace(
                    tables[0], files=[path, *(each for each in paths if each != path)], pattern=pattern
                )
                break
            yield from tables


def _tables_in(path: Path) -> list[Find]:
    with unpacked(path) as (plain, form):
        sheets = sheet_names(plain, path.name) if form == "xlsx" else []
    if len(sheets) < 2:
        return [with_listing_role(Find([path], None))]
    found = []
    for sheet in sheets:
        try:
            found.append(with_listing_role(Find([path], None, {"sheet": sheet})))
        except InputError:
            continue  # notes, charts and empty sheets
    return found


def with_listing_role(found: Find) -> Find:
    """Mark a list of segments or of mutations as such."""
    if burdens.has_columns(found.columns, "chromosome", "start", "end", "mean"):
        found.role = "segments"
    elif burdens.lists_mutations(found.columns):
        found.role = "mutations"
    return found


def _is_one_of_many(found: Find, family: list[Path]) -> bool:
    if found.role:
        return (
            bool(found.top.find(*burdens.COLUMNS["sample"]))
            and found.top.text(*burdens.COLUMNS["sample"]).nunique() == 1
        )
    if _holds_counts(found):
        return True
    is_narrow = len(found.columns) == 2 and not any(is_text(str(cell)) for cell in found.top.cells.iloc[:, 1])
    return is_narrow and len(family) > 4 and kind_of(found.top.cells.iloc[:, 0], []) is not None


def _holds_counts(found: Find) -> bool:
    return any(name_key(name) in COUNT_COLUMNS for name in found.columns)


def layers_in(found: Find, sample_map: SampleMap) -> list[Find]:
    """Return the layers in a table of the patients' measurements, and none for any other table."""
    cells = found.top.cells
    names = [str(name) for name in cells.iloc[:, 0]]
    if not (found.pattern or _holds_counts(found)):
        values = cells.iloc[:20, min(2, cells.shape[1] - 1) :].iloc[:, -50:].to_numpy().ravel()
        is_numeric = len(values) and 5 * sum(is_text(str(value)) for value in values) <= len(values)
        if not sample_map.count(cells.columns):
            at_top = sample_map.count(
                str(cell).strip() for cell in cells.iloc[:, :ID_COLUMNS].to_numpy().ravel()
            )
            # A wide table's first rows may be of other patients.
            is_wide = is_numeric and len(cells.columns) > FEWEST_GENES
            if not (at_top or (is_wide and any(map(sample_map.count, found.row_names)))):
                return []
            if assays := _assays(found):
                return assays
            names = list(cells.columns[1:TOP_ROWS])
        if not (is_numeric or len(genes_among(names)) >= FEWEST_GENES):
            return []
    titles = [found.keys.get("sheet", ""), found.files[0].name, *found.files[0].parent.parts[-1:]]
    kind = kind_of(names, titles[:2]) or kind_of(names, titles)
    if kind is None and any(map(is_known_later, names)):
        return []
    words = name_key(" ".join(titles[:2]))
    holds_z_scores = bool(re.search(r"z_?score", words))
    rank = RANK + 10 * holds_z_scores + 20 * ("normal_" in f"{words}_")
    remark = "z-scores, for want of the values" if holds_z_scores else ""
    return [replace(found, role=kind or "other", rank=rank, remark=remark, keys=dict(found.keys))]


def _assays(found: Find) -> list[Find]:
    """Cut a wide table into its assays. Genes that no word marks are taken for expression."""
    patterns: dict[str, object] = dict(assay_patterns(found.columns))
    marked = matching(found.columns, list(map(str, patterns.values())))
    rest = [name for position, name in enumerate(found.columns) if position not in marked]
    if patterns and "mrna" not in patterns and len(genes := genes_among(rest)) >= FEWEST_GENES:
        patterns["mrna"] = {"from": genes[0], "to": genes[-1]}
    return [
        replace(found, role=kind, rank=RANK, keys=found.keys | {"features": each})
        for kind, each in patterns.items()
    ]


def kind_of(features: Iterable[object], titles: list[str]) -> str | None:
    """Guess a layer's kind from its features, and from what its sheet, file or folder is called."""
    names = pd.Series(list(map(str, features)), dtype=object)
    for kind, pattern in (("mirna", r"hsa|MIMAT\d"), ("methylation", r"cg\d{8}$")):
        if 2 * names.str.match(pattern, case=False).sum() > len(names):
            return kind
    for words in map(name_key, titles):
        if named := next((kind for kind, pattern in _KIND_WORDS.items() if re.search(pattern, words)), None):
            return named
    are_probes = 2 * names.str.fullmatch(r"\w+_at|ILMN_\d+|A_\d\d_P\d+").sum() > len(names)
    return "mrna" if are_probes or 2 * len(genes_among(names)) > len(names) else None


def genes_among(names: Iterable[str]) -> list[str]:
    """Return the names that are human genes, in any style."""
    given = list(names)
    lowered = [name.casefold() for name in given]
    return [name for name, old, new in zip(given, lowered, to_symbols(lowered), strict=True) if new != old]

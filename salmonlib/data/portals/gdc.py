"""The Genomic Data Commons: its clinical tables, its sample sheet, and a file for each sample and assay.

See https://docs.gdc.cancer.gov/Data/ for the files, and its Data Dictionary for the clinical fields.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.portals.finds import UNREAD, UNUSED, Find
from salmonlib.data.tables.reader import Table, columns_among, read_table

_CASE = ("cases_submitter_id", "case_submitter_id")
_LAST_CONTACT = ("diagnoses_days_to_last_follow_up", "days_to_last_follow_up")
_VISIT = ("follow_ups_days_to_follow_up", "days_to_follow_up")
#: The other tables in the clinical and biospecimen downloads.
_OTHER_TABLES = re.compile(
    r"(follow_up|exposure|family_history|pathology_detail|sample|aliquot|analyte|portion|slide)\.tsv"
)
_ARCHIVE = re.compile(r"(gdc_download_|clinical\.(cart|project|cohort)|biospecimen\.).*\.tar(\.gz)?")


@dataclass(frozen=True)
class FileType:
    """One sort of per-sample file, known by the end of its name."""

    ending: str
    role: str
    #: The column of values and that of the features' names, where the usual rules would not find them.
    values: str | None = None
    names: str | None = None
    holds_counts: bool = False
    remark: str = ""


_NO_RATIOS = "they hold copy numbers, and the burden needs the Masked Copy Number Segments"
#: A file is of the first type that fits it, and of each role the first type that is present is used.
_TYPES = (
    FileType("star_gene_counts.tsv", "mrna"),
    FileType(".htseq.counts", "mrna", holds_counts=True),
    FileType(".FPKM-UQ.txt", "mrna"),
    FileType(".FPKM.txt", "mrna"),
    FileType("mirnas.quantification.txt", "mirna"),
    FileType(
        "isoforms.quantification.txt",
        UNUSED,
        remark="they hold isoforms, and the layer needs the `mirnas` files",
    ),
    FileType(".level3betas.txt", "methylation"),
    FileType("_RPPA_data.tsv", "protein", "protein_expression", "peptide_target"),
    FileType(".ascat3.gene_level_copy_number.v36.tsv", "cnv", "copy_number"),
    FileType(".absolute_liftover.gene_level_copy_number.v36.tsv", "cnv", "copy_number"),
    FileType(".gene_level_copy_number.v36.tsv", "cnv", "copy_number"),
    FileType(".gene_level.copy_number_variation.tsv", "cnv", "copy_number"),
    FileType(".nocnv_grch38.seg.v2.txt", "segments"),  # Germline variation is masked in these.
    FileType(".grch38.seg.v2.txt", "segments"),
    FileType(".cr.igv.reheader.seg.txt", "segments"),
    FileType("allelic_specific.seg.txt", UNUSED, remark=_NO_RATIOS),
    FileType("copy_number_variation.seg.txt", UNUSED, remark=_NO_RATIOS),
    FileType(".aliquot_ensemble_masked.maf", "mutations"),
)


def file_type(path: Path) -> FileType | None:
    """Tell from its name which of GDC's files this is."""
    name = path.name.removesuffix(".gz")
    return next((each for each in _TYPES if name.endswith(each.ending)), None)


def files_for(role: str, paths: list[Path]) -> list[Path]:
    """Of a folder with several types of GDC's files, return those of the best type for a layer or a burden."""
    types = {path: file_type(path) for path in paths}
    best = next((each for each in _TYPES if each.role == role and each in types.values()), None)
    return [path for path in paths if types[path] == best] if best else paths


def find(files: list[Path]) -> Iterator[Find]:
    """Yield each type of per-sample file, the sample sheet, and the clinical table."""
    families: dict[FileType, list[Path]] = {}
    for path in files:
        if found := file_type(path):
            families.setdefault(found, []).append(path)
        elif path.name.startswith("gdc_sample_sheet"):
            yield Find([path], "samples")
        elif path.name.startswith("gdc_manifest"):
            yield Find.unused([path])
        elif path.name == "clinical.tsv" and (keys := _clinical_keys(path)):
            yield Find([path], "clinical", keys)
            yield Find.unused(
                [each for each in files if each.parent == path.parent and _OTHER_TABLES.match(each.name)]
            )
    has_clinical = any(path.name == "clinical.tsv" for path in files)
    for path in files:
        if _ARCHIVE.fullmatch(path.name):
            is_unpacked = bool(families) if path.name.startswith("gdc") else has_clinical
            yield (
                Find.unused([path])
                if is_unpacked
                else Find([path], UNREAD, remark=f"unpack {path.name} here.")
            )
    for each, paths in families.items():
        packed = {path.suffix == ".gz" for path in paths}
        pattern = f"*{each.ending}{'*' if len(packed) > 1 else '.gz' if all(packed) else ''}"
        yield Find(paths, each.role, {}, each.remark, _TYPES.index(each), pattern)


def _clinical_keys(path: Path) -> dict[str, object]:
    try:
        table = read_table(path, rows=1)
    except InputError:
        return {}  # It is reported with the loose files.
    case, status = table.find(*_CASE), table.find("demographic_vital_status", "vital_status")
    time = [table.find("demographic_days_to_death", "days_to_death"), table.find(*_LAST_CONTACT)]
    return (
        {"id": case, "time": time, "time_unit": "days", "event": status} if all([case, status, *time]) else {}
    )


def follow_up_files(clinical: Path) -> list[Path]:
    """Return the table of visits that lies beside a clinical table, if there is one."""
    return [path for path in clinical.parent.glob("follow_up.tsv*") if path.stat().st_size]


def by_case(table: Table, path: Path) -> Table:
    """Keep the rows of each case's primary disease, with the case's longest follow-up. Other tables stay as they are.

    GDC writes a row for each diagnosis and treatment. The last contact may be on any of them, or in follow_up.tsv.
    """
    if not table.find(*_CASE):
        return table
    cases, cells, notes = table.text(*_CASE), table.cells.copy(), list(table.notes)
    if contact := table.find(*_LAST_CONTACT):
        days = [table.numbers(contact).set_axis(cases)]
        for each in follow_up_files(path):
            visits = read_table(
                each, expect=_CASE + _VISIT, keep=columns_among(_CASE + _VISIT), may_be_empty=True
            )
            if visits.find(*_CASE) and visits.find(*_VISIT) and len(visits.cells):
                days.append(visits.numbers(*_VISIT).set_axis(visits.text(*_CASE)))
                notes.append(f"Each patient's last contact is the latest in {table.source} or {each.name}.")
        longest = cases.map(pd.concat(days).groupby(level=0).max())
        cells[contact] = longest.map(
            lambda day: f"{day:.10g}".replace(".", table.mark or "."), na_action="ignore"
        )
    is_used = pd.Series(True, cells.index)
    for field, value in (("diagnosis_is_primary_disease", "true"), ("classification_of_tumor", "primary")):
        if column := table.find(f"diagnoses_{field}", field):
            fits = is_used & (table.text(column).astype(str).str.casefold() == value)
            is_used &= fits | ~cases.isin(cases[fits])
    if not is_used.all():
        notes.append(f"{table.source}: of a patient's diagnoses, that of the primary disease was read.")
    return replace(table, cells=cells[is_used], notes=notes)

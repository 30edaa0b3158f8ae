"""UCSC Xena: a survival table in days, a phenotype table with a row for each sample, and matrices of logarithms.

See each data set's page on https://xenabrowser.net/datapages/ for its unit.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError
from salmonlib.data.assembly.scale import LARGEST_LOG
from salmonlib.data.portals.finds import UNUSED, Find

_PROJECT = r"[A-Z]+(?:[-_][A-Z\d]+)+\."
#: By the name that a file has on the GDC hub or the TCGA hub, its role and scale. Earlier ones are preferred.
_MATRICES = (
    (rf"{_PROJECT}(star|htseq)_counts", "mrna", "log counts"),
    (rf"{_PROJECT}(star|htseq)_(tpm|fpkm|fpkm-uq)", "mrna", "log"),
    (r".*HiSeqV2", "mrna", "log"),
    (r".*HiSeqV2_PANCAN", "mrna", "log"),
    (r".*HiSeqV2_(exon|percentile)", UNUSED, None),
    (rf"{_PROJECT}mirna|.*miRNA_(HiSeq|GA)_gene", "mirna", "log"),
    (rf"{_PROJECT}methylation(450|_epic\w*)|.*HumanMethylation450", "methylation", None),
    (rf"{_PROJECT}methylation27|.*HumanMethylation27", "methylation", None),
    (rf"{_PROJECT}protein|.*sampleMap.*RPPA(_RBN)?", "protein", None),
    (r".*Gistic2_CopyNumber_Gistic2_all_data_by_genes", "cnv", None),
    (rf"{_PROJECT}(gistic|gene-level_\w+)|.*Gistic2_all_thresholded\.by_genes", "cnv", None),
    (rf"{_PROJECT}masked_cnv\w*|.*SNP6_nocnv_genomicSegment", "segments", None),
    (rf"{_PROJECT}(cnv|segment_cnv_DNAcopy)|.*SNP6_genomicSegment", "segments", None),
    (rf"{_PROJECT}(allele|segment)_cnv_ascat\S*", UNUSED, None),
    (r".*[pP]robe[mM]ap.*", UNUSED, None),
)
_TABLES = re.compile(r"surviv|phenotype|clinical", re.IGNORECASE)
#: Time and event, as they are named now and as they were until 2019.
_OUTCOMES = (("OS.time", "OS"), ("_OS", "_OS_IND"))
_PHENOTYPE_SAMPLES = ("submitter_id.samples", "sampleID", "sample")


def find(files: list[Path]) -> Iterator[Find]:
    """Yield the matrices that have Xena's names, and the tables that have its columns."""
    for path in files:
        name = re.sub(r"(\.tsv|\.txt)?(\.gz)?$", "", path.name)
        fitting = (number for number, (pattern, *_) in enumerate(_MATRICES) if re.fullmatch(pattern, name))
        try:
            if (rank := next(fitting, None)) is not None:
                yield _matrix(path, rank)
            elif _TABLES.search(name) and path.suffix.casefold() not in (".xlsx", ".rds", ".rda", ".rdata"):
                yield from _table(Find([path], None))
        except InputError:
            continue  # It is reported with the loose files.


def _matrix(path: Path, rank: int) -> Find:
    _, role, scale = _MATRICES[rank]
    found = Find([path], role, rank=rank, remark="no layer or burden is made of it" if role == UNUSED else "")
    if scale:
        values = pd.to_numeric(found.top.cells.iloc[:, 1:50].to_numpy().ravel(), errors="coerce")
        if not (values > LARGEST_LOG).any():  # Else somebody has undone the logarithms, and kept the name.
            found.keys["scale"] = scale
    if role == "cnv":
        found.keys["missing"] = []
    return found


def _table(found: Find) -> Iterator[Find]:
    columns = found.columns
    sample = next((name for name in _PHENOTYPE_SAMPLES if name in columns), None)
    patient = next((name for name in ("_PATIENT", "submitter_id") if name in columns), None)
    outcome = next((pair for pair in _OUTCOMES if set(pair) <= set(columns)), None)
    is_phenotype = "_PATIENT" in columns or any(
        name.endswith((".demographic", ".diagnoses")) for name in columns
    )
    if not (sample and patient):
        return
    if outcome and patient == "_PATIENT":
        keys = {"id": patient, "time": outcome[0], "time_unit": "days", "event": outcome[1]}
        yield Find(found.files, "clinical", keys, rank=int("surviv" not in found.files[0].name.casefold()))
    elif is_phenotype:
        yield Find(found.files, "samples", {"id": sample, "patient": patient})
        yield Find(found.files, "clinical", {"id": patient}, rank=2)

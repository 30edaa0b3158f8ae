"""cBioPortal: a meta file says what each data file holds, and a case list says who was sequenced.

See https://docs.cbioportal.org/file-formats/.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from salmonlib.core.errors import InputError
from salmonlib.data.portals.finds import UNREAD, Find
from salmonlib.data.tables.files import read_text
from salmonlib.data.tables.reader import Table

_META = re.compile(r"(^|[_.])meta[_.]", re.IGNORECASE)
#: By ``genetic_alteration_type`` and ``datatype``, the role and the rank. Values come before z-scores.
_ROLES = {
    ("CLINICAL", "PATIENT_ATTRIBUTES"): ("clinical", 0),
    ("CLINICAL", "SAMPLE_ATTRIBUTES"): ("samples", 0),
    ("MRNA_EXPRESSION", "CONTINUOUS"): ("mrna", 0),
    ("MRNA_EXPRESSION", "Z-SCORE"): ("mrna", 20),
    ("PROTEIN_LEVEL", "LOG2-VALUE"): ("protein", 0),
    ("PROTEIN_LEVEL", "CONTINUOUS"): ("protein", 0),
    ("PROTEIN_LEVEL", "Z-SCORE"): ("protein", 20),
    ("COPY_NUMBER_ALTERATION", "LOG2-VALUE"): ("cnv", 0),
    ("COPY_NUMBER_ALTERATION", "CONTINUOUS"): ("cnv", 1),
    ("COPY_NUMBER_ALTERATION", "DISCRETE"): ("cnv", 2),
    ("COPY_NUMBER_ALTERATION", "SEG"): ("segments", 0),
    ("METHYLATION", "CONTINUOUS"): ("methylation", 0),
    ("METHYLATION", "LIMIT-VALUE"): ("methylation", 1),
    ("MUTATION_EXTENDED", "MAF"): ("mutations", 0),
}
#: The usual names of files that hold no layer, for a download that has lost its meta files.
_NO_LAYER = re.compile(
    r"data_(timeline|sv|fusions|structural|gene_(panel|matrix)|resource|mutational_signature|armlevel|gistic_genes"
    r"|mutsig|genetic_ancestry|microbiome)"
)
_LARGEST_META_FILE = 100_000


def find(files: list[Path]) -> Iterator[Find]:
    """Yield the files that meta files describe. Data files without one are left to be told by their contents."""
    described = set()
    for path in files:
        if path.parent.name == "case_lists":
            yield Find.unused([path])
        elif _META.search(path.name) and (meta := _meta(path)):
            yield Find.unused([path])
            data = path.parent / meta.get("data_filename", "")
            if data in files:
                described.add(data)
                yield _described(data, meta)
            elif "genetic_alteration_type" in meta and _role(meta) and not data.exists():
                yield Find(
                    [data], UNREAD, remark=f"{path.name} names {data.name}, which is not in the folder."
                )
    for path in files:
        if path not in described and _NO_LAYER.match(path.name):
            yield Find.unused([path], "it holds no layer")


def _fields(path: Path) -> dict[str, str]:
    pairs = (line.partition(":") for line in read_text(path).splitlines())
    return {key.strip(): value.strip() for key, colon, value in pairs if colon}


def _meta(path: Path) -> dict[str, str]:
    """Return a meta file's fields, and none for a table that only has "meta" in its name."""
    try:
        fields = _fields(path) if path.stat().st_size < _LARGEST_META_FILE else {}
    except InputError:
        return {}
    return (
        fields
        if {"genetic_alteration_type", "type_of_cancer", "cancer_study_identifier"} & set(fields)
        else {}
    )


def _role(meta: dict[str, str]) -> tuple[str, int] | None:
    alteration = meta.get("generic_assay_type") or meta.get("genetic_alteration_type", "")
    return _ROLES.get((alteration.upper(), meta.get("datatype", "").upper()))


def _described(data: Path, meta: dict[str, str]) -> Find:
    name, datatype = meta.get("stable_id", "").casefold(), meta.get("datatype", "").upper()
    if not (known := _role(meta)):
        held = meta.get("generic_assay_type") or meta.get("genetic_alteration_type")
        return Find.unused([data], f"its meta file says {held} {datatype}".strip())
    role, rank = known
    if data.parent.name == "normals" or (datatype != "Z-SCORE" and re.search(r"_normals?(_|$)", name)):
        return Find.unused([data], "it is of normal tissue")
    if role == "mrna" and name.startswith("mirna"):
        role = "mirna"
    # Of several profiles of one kind: sequencing before arrays, amounts before counts, and all samples as reference.
    rank += sum([role == "mrna" and "seq" not in name, "count" in name or "phospho" in name])
    rank += 2 * (datatype == "Z-SCORE" and "all_sample" not in name) + 9 * ("supp" in data.name)
    is_logged = datatype in ("Z-SCORE", "LOG2-VALUE") and role != "cnv"
    remark = "z-scores, for want of the values" if datatype == "Z-SCORE" else ""
    return Find([data], role, {"scale": "log"} if is_logged else {}, remark, rank)


def sequenced_lists(mutations: Path) -> list[Path]:
    """Return the case list of the sequenced samples that lies beside a file of mutations, if there is one."""
    lists = sorted(mutations.parent.glob("case_lists/*.txt"))
    return [
        path
        for path in lists
        if path.stat().st_size and _fields(path).get("stable_id", "").endswith("_sequenced")
    ]


def sequenced_samples(path: Path, mutations: Table) -> list[str]:
    """Return the samples that the case list, or a line above the header, gives as sequenced."""
    listed = [_fields(each).get("case_list_ids", "") for each in sequenced_lists(path)]
    listed += [
        line.partition(":")[2]
        for line in mutations.preamble
        if line.casefold().startswith("#sequenced_samples")
    ]
    return " ".join(listed).split()

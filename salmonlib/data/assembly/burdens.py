"""Copy-number burden from segments, and mutation burden and mutated genes from lists of mutations."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.genes.symbols import feature_names
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import name_key

#: What each column is called by GDC, Firehose, cBioPortal and Xena.
COLUMNS = {
    "sample": (
        *("tumor_sample_barcode", "sample", "sample_id", "sampleid", "id", "gdc_aliquot", "gdc_aliquot_id"),
        *("patient", "patient_id"),
    ),
    "chromosome": ("chromosome", "chrom", "chr"),
    "start": ("start", "loc_start", "start_position", "start_pos", "pos"),
    "end": ("end", "loc_end", "end_position", "end_pos", "stop"),
    "probes": ("num_probes", "num_mark", "num_markers", "probes", "markers"),
    "mean": ("segment_mean", "seg_mean", "value", "log2"),
    "gene": ("hugo_symbol", "gene", "symbol", "gene_symbol"),
    "allele": ("tumor_seq_allele2", "alt"),
    "effect": ("variant_classification", "effect"),
    "status": ("mutation_status",),
}
COLUMN_NAMES = frozenset(name for names in COLUMNS.values() for name in names)
#: The SALMON paper's thresholds for a segment that counts.
LEAST_CHANGE, LEAST_KILOBASES, LEAST_PROBES = 0.2, 20, 10
_NO_VARIANT = r"wt|wild.?type|none|no[ _](?:mutations?|variants?)"
_ALTERS_PROTEIN = "missense|nonsense|nonstop|frame|stop_(?:gained|lost)|start_(?:lost|site)"
_ALTERS_PROTEIN += "|splice_(?:site|acc|don)|protein_alt"


def has_columns(names: Iterable[str], *parts: str) -> bool:
    """Tell whether a table's column names include one for each of these entries of `COLUMNS`."""
    keys = set(map(name_key, names))
    return all(keys.intersection(COLUMNS[part]) for part in parts)


def lists_mutations(names: Collection[str]) -> bool:
    """Tell from its column names whether a table has one row for each mutation."""
    details = {*COLUMNS["effect"], *COLUMNS["allele"], "tumor_sample_barcode"}
    return has_columns(names, "sample", "gene") and not details.isdisjoint(map(name_key, names))


def _patient_of_rows(table: Table, role: str, sample_map: SampleMap, report: LoadReport) -> pd.Series:
    """Return the patient of each row that belongs to a sample in use."""
    samples = table.text(*COLUMNS["sample"])
    names = samples.dropna().unique().tolist()
    chosen = sample_map.choose(names, role, report)
    if chosen.empty:
        raise InputError(
            f"{table.source} has no tumour of any patient. Its samples are {some(names)}; the clinical table has "
            f"{some(sample_map.patients)}. Use the same ids in both files, or join them with `samples:`."
        )
    return samples.map({names[position]: patient for patient, position in chosen.items()}).dropna()


def copy_number_burden(table: Table, sample_map: SampleMap, report: LoadReport) -> pd.Series:
    """Return the kilobases in gained or lost segments, for the patients who are in the table."""
    patients = _patient_of_rows(table, "segments", sample_map, report)
    segments = pd.DataFrame({part: table.numbers(*COLUMNS[part]) for part in ("start", "end", "mean")})
    segments = segments.assign(patient=patients, chromosome=table.text(*COLUMNS["chromosome"]))
    kilobases = (segments["end"] - segments["start"]) / 1000
    if (kilobases < 0).any():
        raise InputError(
            f"{table.source}, row {kilobases.idxmin()}: the segment ends before it starts. Correct it."
        )
    if segments["mean"].min() >= 0 and segments["mean"].median() >= 1 and len(segments) >= 20:
        raise InputError(f"{table.source} seems to hold copy numbers. Give log2 ratios: log2(copies / 2).")
    counted = (segments["mean"].abs() >= LEAST_CHANGE) & (kilobases >= LEAST_KILOBASES)
    counted &= ~segments.duplicated()
    if table.find(*COLUMNS["probes"]):
        counted &= ~(table.numbers(*COLUMNS["probes"]) < LEAST_PROBES)
    else:
        report.notes.append("The segments have no count of probes, so none was left out for having too few.")
    return kilobases.where(counted, 0).groupby(patients).sum()


def _mutations(table: Table, role: str, sample_map: SampleMap, report: LoadReport) -> pd.DataFrame:
    """Return each row once, and whether it is a somatic mutation. Some rows only say that a sample was sequenced."""
    listed = pd.DataFrame({"gene": table.text(*COLUMNS["gene"])})
    for part in ("chromosome", "start", "allele", "effect", "status"):
        if table.find(*COLUMNS[part]):
            listed[part] = table.text(*COLUMNS[part])
    listed = listed.assign(patient=_patient_of_rows(table, role, sample_map, report)).dropna(subset="patient")
    if "start" in listed:
        identifying = listed.columns.intersection(["patient", "chromosome", "start", "allele"])
        listed = listed.drop_duplicates(identifying)
    cells = listed.reindex(columns=["gene", "effect", "start", "status"]).fillna("").astype(str)
    is_placed = cells["start"].str.match("[1-9]")  # Xena puts a sample without mutations at -1.
    denies = cells["gene"].str.fullmatch(_NO_VARIANT, case=False) | cells["effect"].str.fullmatch(
        _NO_VARIANT, case=False
    )
    is_variant = is_placed | ((cells["gene"] + cells["effect"] != "") & ~denies)
    return listed.assign(somatic=is_variant & (cells["status"].str.casefold() != "germline"))


def mutation_burden(
    table: Table, sample_map: SampleMap, report: LoadReport, count: str = "mutations"
) -> pd.Series:
    """Return the number of somatic mutations, or of genes with one, for the patients who are in the table."""
    listed = _mutations(table, "mutations", sample_map, report)
    if count == "genes":
        return listed["gene"].where(listed["somatic"]).groupby(listed["patient"]).nunique().astype(float)
    return listed.groupby("patient")["somatic"].sum().astype(float)


def mutation_layer(
    table: Table, name: str, sample_map: SampleMap, report: LoadReport, to_score: bool = False
) -> pd.DataFrame:
    """Return patients by genes: 1 where a somatic mutation alters the protein, else 0.

    Patients who are only ``to_score`` need not have any such mutation.
    """
    listed = _mutations(table, name, sample_map, report)
    patients = pd.Index(listed["patient"].unique())
    altering = listed["somatic"] & listed["gene"].notna()
    if "effect" in listed:
        altering &= listed["effect"].astype(str).str.contains(_ALTERS_PROTEIN, case=False)
    if not (altering.any() or to_score):
        raise InputError(
            f"{table.source} lists no mutation that alters a protein. Leave out the layer {name!r}."
        )
    altered = listed[altering]
    spellings = pd.Index((altered if len(altered) else listed)["gene"].fillna("none").unique())
    values = np.zeros((len(patients), len(spellings)), np.float32)
    values[patients.get_indexer(altered["patient"]), spellings.get_indexer(altered["gene"])] = 1
    written = pd.DataFrame(values, patients, spellings)
    reading = Reading("mutations", genes=dict(zip(spellings, feature_names(spellings), strict=True)))
    layer = reading.convert(written, "mutation")
    report.add_layer(name, Written(written, reading, layer))
    return layer

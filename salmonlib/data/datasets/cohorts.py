"""The cohorts that have names. They follow the same rules as a user's files."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.assembly.burdens import copy_number_burden, mutation_burden, mutation_layer
from salmonlib.data.assembly.clinical import Clinical, read_clinical
from salmonlib.data.assembly.joining import assemble
from salmonlib.data.assembly.layers import to_layer
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap
from salmonlib.data.cohort import Cohort
from salmonlib.data.datasets import bundled
from salmonlib.data.genes.gene_sets import read_gmt
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.registry import registry
from salmonlib.data.study.schema import ClinicalSpec
from salmonlib.data.tables.files import sha256
from salmonlib.data.tables.matrices import matrix_from_frame, read_matrix
from salmonlib.data.tables.reader import Table, from_frame, read_table

TITLES = {
    "tcga-brca": "TCGA breast cancer",
    "tcga-brca-full": "TCGA breast cancer, six layers",
    "salmon-2019": "The SALMON paper's breast cancer cohort",
    "scan-b": "SCAN-B breast cancer",
}
_PREFILTERED = "The source had already kept only the 5,000 most variable genes of mRNA and of methylation."
_DESCRIPTIONS = {
    "tcga-brca": f"Women with invasive breast cancer from The Cancer Genome Atlas. {_PREFILTERED}",
    "tcga-brca-full": "Women with invasive breast cancer from The Cancer Genome Atlas, with protein, copy number, "
    f"mutations and receptor status added to the bundled layers. {_PREFILTERED}",
    "salmon-2019": "The Cancer Genome Atlas patients of Huang et al. (2019), with the eigengenes that the "
    "authors computed from all of them.",
    "scan-b": "A sample of the population-based Swedish SCAN-B study of breast cancer.",
}
_RECEPTOR = pd.CategoricalDtype(["negative", "positive"])
#: The smallest share of tumours in which a gene of the mutation layer is mutated.
_RAREST_MUTATION = 0.01


def load_builtin(name: str) -> Cohort:
    """Load a named cohort, downloading what it needs. The downloaded ones are converted once."""
    hashes = _hashes(name)
    known = {"name": TITLES[name], "description": _DESCRIPTIONS[name], "hashes": hashes}
    if name == "tcga-brca":
        return _tcga_brca(LoadReport(), known)
    from salmonlib.core.cache import Cache
    from salmonlib.data.datasets.downloads import fetch

    folder = fetch(name)
    read = {"tcga-brca-full": _tcga_brca_full, "salmon-2019": _salmon_2019, "scan-b": _scan_b}[name]
    return Cache().get(name, repr(hashes), lambda: read(folder, LoadReport(), known))


def _hashes(name: str) -> dict[str, str]:
    files = registry().query("data_set == @name")
    shipped = [bundled.CLINICAL, *bundled.FILES.values()] if name.startswith("tcga") else []
    return {path.name: sha256(path) for path in shipped} | files.set_index("file")["sha256"].to_dict()


def _clinical(table: Table, report: LoadReport, **spec: Any) -> Clinical:
    return read_clinical(table, ClinicalSpec(path=table.source, **spec), report)


def _bundled(report: LoadReport) -> tuple[Clinical, dict[str, pd.DataFrame]]:
    clinical = _clinical(
        read_table(bundled.CLINICAL),
        report,
        time=["days_to_death", "days_to_last_followup"],
        event="vital_status",
        covariates=["age", "stage", "n_stage"],
        annotations=["pam50", "histology", "t_stage", "m_stage", "positive_nodes"],
    )
    report.scales |= {
        "mrna": "log2 of normalised RNA-seq counts, as in the source.",
        "mirna": "log2 of normalised miRNA-seq counts, as in the source.",
        "methylation": "Gene-level M-values, as in the source.",
    }
    return clinical, bundled.bundled_layers()


def _tcga_brca(report: LoadReport, known: dict[str, Any]) -> Cohort:
    return assemble(*_bundled(report), report, filtered=["mrna", "methylation"], **known)


def _read_rda(path: Path) -> Any:
    import rdata

    # rdata warns that these files name no encoding. They are ASCII.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return next(iter(rdata.read_rda(path).values()))


def _with_receptors(clinical: Clinical, table: Table, ids: str, er: str, pr: str) -> Clinical:
    """Add ER and PR from these columns of a table. Any result other than positive or negative is missing."""
    words = {"0": "negative", "1": "positive"}
    covariates = clinical.covariates.copy()
    for name, column in (("er", er), ("pr", pr)):
        status = table.text(column).set_axis(table.text(ids))
        covariates[name] = status.str.casefold().replace(words).astype(_RECEPTOR)
    return replace(clinical, covariates=covariates)


def _tcga_brca_full(folder: Path, report: LoadReport, known: dict[str, Any]) -> Cohort:
    clinical, layers = _bundled(report)
    biotab = read_table(folder / "nationwidechildrens.org_clinical_patient_brca.txt")
    clinical = _with_receptors(
        clinical, biotab, "bcr_patient_barcode", "er_status_by_ihc", "pr_status_by_ihc"
    )
    sample_map = SampleMap(clinical.outcome.index)
    protein = matrix_from_frame(_read_rda(folder / "BRCA.RPPA.20160128.rda").reset_index(drop=True), "RPPA")
    layers["protein"] = to_layer(protein, "protein", "protein", sample_map, report)
    mixed = read_matrix(folder / "tcga_brca_all_clean.csv.zip")
    copies = pd.DataFrame(mixed.values, mixed.labels["case_id"], mixed.columns).filter(regex="_cnv$")
    copies = matrix_from_frame(copies.rename(columns=lambda gene: gene.removesuffix("_cnv")), "copy number")
    layers["cnv"] = to_layer(copies, "cnv", "cnv", sample_map, report)
    mutations = read_table(folder / "TCGA-BRCA.mutect2_snv.tsv.gz")
    mutated = mutation_layer(mutations, "mutation", sample_map, report)
    rare = mutated.mean() < _RAREST_MUTATION
    report.drop(
        "feature", mutated.columns[rare], "mutation", f"mutated in under {_RAREST_MUTATION:.0%} of tumours"
    )
    layers["mutation"] = mutated.loc[:, ~rare]
    burdens = {
        "CNB": copy_number_burden(read_segments(folder), sample_map, report),
        "TMB": mutation_burden(mutations, sample_map, report),
    }
    return assemble(clinical, layers, report, burdens, filtered=["mrna", "methylation"], **known)


def read_segments(folder: Path) -> Table:
    """Return the copy-number segments in the folder of ``tcga-brca-full``."""
    return Table(_read_rda(folder / "BRCA.CNV.rda").rename(columns=str), "BRCA.CNV.rda")


def _salmon_2019(folder: Path, report: LoadReport, known: dict[str, Any]) -> Cohort:
    table = read_table(folder / "clinical.csv")
    clinical = _clinical(table, report, time="os_months", event="os_status", covariates=["age"])
    clinical = _with_receptors(clinical, table, "", "er_status", "pr_status")
    sample_map = SampleMap(clinical.outcome.index)
    layers, members = {}, {}
    for name, stem in (("mrna", "RNAseq"), ("mirna", "miRNAseq")):
        matrix = read_matrix(folder / f"{stem}_EigengeneMatrix.csv", dtype=np.float64)
        layers[name] = to_layer(matrix, name, "eigengenes", sample_map, report)
        report.scales[name] = "The authors' eigengenes, as published."
        members[name] = read_gmt(folder / f"{stem}_mergedCluster.txt", described=False)
    members["mrna"] = {
        module: list(dict.fromkeys(to_symbols(genes))) for module, genes in members["mrna"].items()
    }
    burdens = {}
    for name, file, column in (("CNB", "CNV.csv", "length_kb"), ("TMB", "TMB.csv", "all_somatic_mutations")):
        listed = read_table(folder / file)
        burdens[name] = listed.numbers(column).set_axis(listed.text(""))
    return assemble(
        clinical, layers, report, burdens, dict.fromkeys(layers, "eigengenes"), members=members, **known
    )


def _scan_b(folder: Path, report: LoadReport, known: dict[str, Any]) -> Cohort:
    names = {"age_at_diagnosis": "age", "pam50_subtype": "pam50", "nhg": "grade"}
    table = from_frame(_read_rda(folder / "samplesBC.rda").rename(columns=names), "samplesBC.rda")
    clinical = _clinical(
        table,
        report,
        id="title",
        time="overall_survival_days",
        event="overall_survival_event",
        covariates=["age"],
        annotations=["pam50", "grade"],
    )
    clinical = _with_receptors(clinical, table, "title", "er_status", "pgr_status")
    expression = matrix_from_frame(_read_rda(folder / "exprBC.rda").to_pandas(), "exprBC.rda")
    layers = {"mrna": to_layer(expression, "mrna", "mrna", SampleMap(clinical.outcome.index), report)}
    return assemble(clinical, layers, report, **known)

"""The source, hash, terms and citation of every file that is bundled or downloaded."""

import pandas as pd

from salmonlib.core.paths import asset

DATA_SETS = {
    "bundled": "The packages from which the bundled cohort, gene names and gene sets were made",
    "salmon-2019": "The SALMON paper's 583 patients, with its eigengenes, modules and burdens",
    "tcga-brca-full": "Receptor status, protein, copy number, mutations and drug responses for tcga-brca",
    "scan-b": "400 patients of SCAN-B, an independent Swedish breast cancer cohort",
    "metabric": "METABRIC's breast cancers, with 489 genes and their mutations",
    "nki": "The Netherlands Cancer Institute's breast cancers, with about 1,000 genes",
    "gse25066": "Breast cancers that were treated before surgery, with about 1,300 genes",
    "nci": "Breast cancers from Oxford, on the National Cancer Institute's arrays",
    "gse3143": "Breast cancers from Duke University",
    "tcga": "Eleven other TCGA cancers, with the outcomes of TCGA's Clinical Data Resource",
    "oncolnc": "OncoLnc's Cox regression of each gene in 21 TCGA cancers, for the pan-cancer prior",
    "signatures": "Four breast cancer signatures, as the R package genefu has them",
    "malik-2021": "Malik et al.'s feature matrices, targets and outputs",
    "gene-sets": "The Human Gene Atlas, ARCHS4 tissues and KEGG",
    "gdsc": "The GDSC1 and GDSC2 drug screens, with the cell lines' omics",
    "formats": "Real files in other projects' formats, for the tests of the readers",
}
#: What ``salmonlib fetch`` downloads when it is given no name.
DOWNLOADS = tuple(name for name in DATA_SETS if name not in ("bundled", "formats"))


def registry() -> pd.DataFrame:
    """Return one row per file: data_set, file, bytes, sha256, terms, source, citation, description.

    ``file`` is the path inside a mirror. ``source`` is an address, or ``PyPI: ...`` or ``Debian: ...``
    for a package. The data set ``bundled`` lists the packages behind the tables in ``data/``.
    """
    table = pd.read_csv(asset("data", "registry.csv"), encoding="utf-8")
    # The TCGA cohorts take their outcomes from a workbook that a mirror keeps among the formats.
    folders = table["file"].str.replace("formats/tcga-cdr", "tcga").str.split("/").str[0]
    table.insert(0, "data_set", folders)
    return table.assign(description=table["data_set"].map(DATA_SETS))

"""From an array's probes to genes, by its platform's table."""

import re
from pathlib import Path

import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.genes.symbols import are_genes
from salmonlib.data.study.schema import PlatformSpec
from salmonlib.data.tables.matrices import Matrix
from salmonlib.data.tables.reader import Table, columns_among, read_table
from salmonlib.data.tables.values import name_key

#: What GEO's annotation files, the arrays' makers, Xena and Bioconductor call each column, the best first.
_PROBES = (
    "id",
    "id_ref",
    "probe_set_id",
    "probeset_id",
    "probeset",
    "probe_id",
    "probe",
    "ilmnid",
    "probe_name",
)
_SYMBOLS = (
    *(
        "gene_symbol",
        "genesymbol",
        "symbol",
        "hugo_gene_symbol",
        "hgnc_symbol",
        "hugo_symbol",
        "ncbi_gene_symbol",
    ),
    *("ilmn_gene", "gene_assignment", "ucsc_refgene_name", "mirna_id", "gene", "gene_name", "orf"),
)
_IDS = (
    "entrez_gene_id",
    "entrezgene_id",
    "entrezid",
    "entrez_id",
    "gene_id",
    "locuslink",
    "ensembl_id",
    "ensembl",
)
#: Genes that lie within another, or run through two, and so share its probes.
_OVERLAPPING = re.compile(r"MIR\d.*|SNOR[AD]\d.*|LOC\d+|[A-Z]\w{2,}-[A-Z]\w{2,}")


def read_platform(path: Path, spec: PlatformSpec, accession: str | None) -> Table:
    """Return the probes, in the first column, and their genes. ``accession`` chooses among a SOFT file's platforms."""
    names = [name_key(name) for name in (spec.id, spec.gene) if name]
    wanted = columns_among({*_PROBES, *_SYMBOLS, *_IDS, *names})
    expect = names if len(names) == 2 else ()
    table = read_table(
        path, spec.sheet, expect, lambda header: [header[0], *wanted(header)], platform=accession
    )
    probes = table.column(spec.id) if spec.id else table.column(*_PROBES, table.cells.columns[0])
    genes = table.column(spec.gene).to_frame("symbol") if spec.gene else table.cells.drop(columns=probes.name)
    named = re.search(r"GPL\d+", path.name.upper())
    cells = pd.concat([probes.rename(""), genes], axis=1)
    return Table(cells, table.source, platform=table.platform or (named[0] if named else None))


def genes_of(probes: list[str], matrix: Matrix, platform: Table | None) -> dict[str, list[str]] | None:
    """Return each probe's genes, by the platform's table or else by the one that came with the matrix.

    Returns None if there is no such table, or the features are genes already.
    """
    if platform is None:
        own = matrix.annotation
        if own is None or not _gene_columns(own) or are_genes(probes):
            return None
        platform = own
    listed = platform.cells.iloc[:, 0].astype(str).str.strip()
    spelt = {probe.casefold(): probe for probe in probes}
    listed = listed.str.casefold().map(spelt).fillna(listed)
    _check_fit(probes, listed, matrix, platform)
    columns = _gene_columns(platform)
    if not columns:
        raise InputError(
            f"{platform.source} has no column of gene symbols or ids by a usual name. Name one with `gene:` under "
            "`platform:`, or use GEO's annotation file for the platform, which ends in .annot.gz."
        )
    genes: dict[str, list[str]] = {probe: [] for probe in probes}
    for probe, *cells in zip(listed, *columns, strict=True):
        if probe in genes:  # A probe may have a row for each of its genes.
            genes[probe] = list(dict.fromkeys([*genes[probe], *_named(*cells)]))
    return {probe: _without_overlapping(each) for probe, each in genes.items()}


def _check_fit(probes: list[str], listed: pd.Series, matrix: Matrix, platform: Table) -> None:
    found = pd.Index(probes).isin(listed).sum()
    are_numbered = all(map(str.isdecimal, probes[:100]))  # Any two platforms share such ids.
    other = (
        platform.platform and str(matrix.platform).startswith("GPL") and platform.platform != matrix.platform
    )
    if 2 * found < len(probes) or (other and are_numbered):
        wanted = f", {matrix.platform}" if other else ""
        raise InputError(
            f"{platform.source} is not the platform of {matrix.source}. It lists {some(listed)}, and the layer has "
            f"{some(probes)}. Download the table of the layer's own platform{wanted}, or name its column with `id:`."
        )


def _gene_columns(table: Table) -> list[pd.Series]:
    """Return the best column of symbols and the best of ids, where those have anything in them."""
    found = []
    for names in (_SYMBOLS, _IDS):
        columns = (table.text(name) for name in names if table.find(name))
        found += [next((column.fillna("") for column in columns if column.count()), None)]
    return [column for column in found if column is not None]


def _named(*cells: str) -> list[str]:
    """Return the genes in a probe's cells. A lone symbol gets its id, which outlasts changes of name."""
    first, *others = map(_listed, cells)
    ids = others[0] if others else []
    if len(first) == 1 == len(ids) and first != ids:
        return [f"{first[0]}|{ids[0]}"]
    return first or ids


def _listed(cell: str) -> list[str]:
    if re.search(
        r"(?<!/)//(?!/)", cell
    ):  # Affymetrix: transcript // gene // description /// transcript // ...
        names = ["".join(entry.split("//")[1:2]) for entry in cell.split("///")]
    else:
        names = re.split(r"///|[;,|]", cell)
    return [name for name in dict.fromkeys(map(str.strip, names)) if name.strip("-")]


def _without_overlapping(genes: list[str]) -> list[str]:
    main = [
        gene
        for gene in genes
        if not _OVERLAPPING.fullmatch(gene.partition("|")[0]) or gene.startswith("HLA-")
    ]
    return main if len(main) == 1 else genes

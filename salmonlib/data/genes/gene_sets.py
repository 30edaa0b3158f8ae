"""Libraries of gene sets: bundled, downloaded or a user's GMT file."""

import functools
import re
from pathlib import Path

from salmonlib.core.errors import InputError, suggest
from salmonlib.core.paths import asset
from salmonlib.data.genes.symbols import to_symbols
from salmonlib.data.tables.files import read_text

BUNDLED = ("hallmark", "reactome", "go-bp", "cytoband")
DOWNLOADED = {
    "kegg": "gene-sets/c2.cp.kegg.v7.0.symbols.gmt",
    "gene-atlas": "gene-sets/Human_Gene_Atlas.gmt",
    "archs4": "gene-sets/ARCHS4_Tissues.txt",
}
LIBRARIES = (*BUNDLED, *DOWNLOADED)

_ACRONYMS = re.compile(
    "ABC|ADP|AKT|AMP|AMPK|APC|ATP|BCR|CGMP|DN|DNA|ECM|EGFR|ER|ERK|FCERI|FCGR|FGFR|GABA|GPCR|GPI|GTP|HCMV|HDR|"
    "HIV|HSV|II|III|IL|IV|JAK|KRAS|MAPK|MHC|MTOR|MYC|NCAM|NFKB|NGF|NMDA|NOTCH|PD|PDGF|PPAR|PTEN|RAF|RAS|RHO|"
    "RNA|ROS|SARS|SMAD|SRP|STAT|TCA|TCR|TGF|TLR|TNF|TNFA|UV|VEGF|WNT|PCNA|.|.*[0-9].*"
)
_MIXED = {word.lower(): word for word in ("mRNA", "rRNA", "tRNA", "miRNA", "GTPase", "GTPases", "CoV")}


def load_gene_sets(library: str | Path) -> dict[str, list[str]]:
    """Return a library's terms, each with its members as current symbols.

    Parameters
    ----------
    library : str or Path
        A library's name, such as ``hallmark``, or the path of a GMT file, whose terms keep their names.
        A library that has to be downloaded raises `UnavailableError` when it cannot be had.

    Returns
    -------
    dict of list
        The genes of each term.

    Examples
    --------
    >>> "MKI67" in sl.load_gene_sets("hallmark")["E2F targets"]
    True
    """
    if str(library) in LIBRARIES:
        return {term: list(genes) for term, genes in _named(str(library)).items()}
    if not Path(library).is_file():
        raise InputError(
            f"{Path(library).name!r} is neither a GMT file nor a gene-set library. "
            f"{suggest(Path(library).name, LIBRARIES)}"
        )
    return _current(read_gmt(Path(library)))


@functools.cache
def _named(name: str) -> dict[str, list[str]]:
    if name in BUNDLED:
        sets = read_gmt(asset("data", f"{name}.gmt.xz"))
    else:
        from salmonlib.data.datasets.downloads import fetch

        sets = _current(read_gmt(fetch(DOWNLOADED[name])))
    return {_readable(term, name): genes for term, genes in sets.items()}


def read_gmt(path: Path, described: bool = True) -> dict[str, list[str]]:
    """Read lines of a name, a description and members, between tabs. Weights such as ``TP53,0.8`` go."""
    sets: dict[str, list[str]] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        term, *cells = (cell.strip('" ') for cell in line.split("\t"))
        if described:
            cells = cells[1:]
        members = [cell.partition(",")[0] for cell in cells if cell]
        if term.startswith("#") or not (term and members):
            continue
        if sets.setdefault(term, members) != members:
            raise InputError(
                f"{path.name}, row {number}: a second set is named {term!r}. Rename one of them."
            )
    if not sets:
        raise InputError(
            f"{path.name} holds no gene set. Each line of a GMT file needs a name, a description and "
            "the genes, with tabs between them."
        )
    return sets


def _current(sets: dict[str, list[str]]) -> dict[str, list[str]]:
    names = list({gene for genes in sets.values() for gene in genes})
    symbols = dict(zip(names, to_symbols(names), strict=True))
    return {term: list(dict.fromkeys(symbols[gene] for gene in genes)) for term, genes in sets.items()}


def _readable(term: str, library: str) -> str:
    """Turn ``HALLMARK_E2F_TARGETS`` into ``E2F targets``."""
    if library == "cytoband":
        return term
    words = term.removeprefix(f"{library.upper()}_").replace("_", " ").split()
    if term.isupper():
        words = [
            word if _ACRONYMS.fullmatch(word) else _MIXED.get(word.lower(), word.lower()) for word in words
        ]
    return " ".join([words[0].capitalize() if words[0].islower() else words[0], *words[1:]])

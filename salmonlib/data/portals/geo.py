"""The Gene Expression Omnibus: a series matrix holds the samples and their values, and a platform's table the genes.

See https://www.ncbi.nlm.nih.gov/geo/info/soft.html. `tables/geo_records.py` reads the files.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from salmonlib.core.errors import InputError
from salmonlib.data.portals.finds import UNREAD, Find
from salmonlib.data.tables import geo_records
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.rows import open_rows

#: By the beginning of ``!Series_type``.
_KINDS = {
    "Expression profiling": "mrna",
    "Non-coding RNA profiling": "mirna",
    "Methylation profiling": "methylation",
    "Genome variation profiling": "cnv",
    "Protein profiling": "protein",
}
_PLATFORM = re.compile(r"GPL\d+([-._].*)?|.*\.(soft|annot)(\.gz)?", re.IGNORECASE)


def find(files: list[Path]) -> Iterator[Find]:
    """Yield each series matrix, as a table of patients and as a layer, and the platforms' tables."""
    series = [path for path in files if "series_matrix" in path.name]
    platforms = [path for path in files if path not in series and _PLATFORM.fullmatch(path.name)]
    for path in platforms:
        yield Find([path], "platform")
    for path in files:
        if path.name.endswith("_RAW.tar"):
            yield Find.unused([path], "it is an archive. If the samples' values are in it, unpack it")
    for path in series:
        try:
            yield from _series(path, platforms)
        except InputError as error:
            yield Find([path], UNREAD, remark=str(error))


def _series(path: Path, platforms: list[Path]) -> Iterator[Find]:
    with unpacked(path) as (plain, form), open_rows(plain, form, path.name, None, ()) as (rows, _):
        header = geo_records.series_header(rows, path.name)
    yield Find([path], "clinical")
    if geo_records.field(header, "!Sample_data_row_count") == ["0"]:
        return  # A sequencing series has its counts in a supplementary file.
    types = geo_records.field(header, "!Series_type")
    kinds = [kind for words, kind in _KINDS.items() if any(each.startswith(words) for each in types)]
    layer = Find([path], kinds[0] if kinds else "mrna")
    accession, study = (
        "".join(geo_records.field(header, name)[:1])
        for name in ("!Sample_platform_id", "!Series_geo_accession")
    )
    # GEO's own annotation is newer than the table that the array's maker submitted.
    for pattern in (rf"{accession}\.annot", rf"{accession}\D", rf"{study}_family"):
        if accession and (
            named := [each for each in platforms if re.match(pattern, each.name, re.IGNORECASE)]
        ):
            layer.keys["platform"] = named[0]
            break
    else:
        layer.remark = (
            f"for genes instead of probes, add the table of {accession or 'its platform'} as `platform`"
        )
    if len(kinds) > 1:
        layer.remark = f"the series also has {' and '.join(kinds[1:])}: check the kind. {layer.remark}"
    yield layer

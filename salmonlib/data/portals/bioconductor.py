"""R's files and AnnData, in which one object can hold both the patients and their measurements."""

from collections.abc import Iterator
from pathlib import Path

from salmonlib.core.errors import InputError
from salmonlib.data.portals.finds import UNREAD, Find
from salmonlib.data.portals.loose import kind_of, with_listing_role
from salmonlib.data.tables.files import unpacked
from salmonlib.data.tables.matrices import read_matrix
from salmonlib.data.tables.r_tables import Experiment, r_contents
from salmonlib.data.tables.reader import from_frame
from salmonlib.data.tables.rows import TOP_ROWS


def find(files: list[Path]) -> Iterator[Find]:
    """Yield each experiment's two sides. A plain data frame or matrix is told by its contents, as loose files are."""
    for path in files:
        try:
            if path.suffix.casefold() in (".rds", ".rda", ".rdata"):
                yield from _r_file(path)
            elif path.suffix.casefold() == ".h5ad":
                yield Find([path], "clinical")
                yield Find([path], kind_of(read_matrix(path).columns, [path.name]) or "other")
        except InputError as error:
            yield Find([path], UNREAD, remark=str(error))


def _r_file(path: Path) -> Iterator[Find]:
    with unpacked(path) as (plain, _):
        contents = r_contents(plain, path.name)
    for name, content in contents.items():
        keys = {"sheet": name} if len(contents) > 1 else {}
        if isinstance(content, Experiment):
            patients = Find([path], "clinical", keys)
            patients.top = patients.whole = from_frame(
                content.samples, path.name
            )  # Parsing again would be slow.
            yield patients
            features = list(map(str, content.features.index[:TOP_ROWS]))
            assays = f"the first of the assays {', '.join(content.assays)}" if len(content.assays) > 1 else ""
            yield Find([path], kind_of(features, [name, path.name]) or "mrna", dict(keys), assays)
        else:
            found = Find([path], None, keys)
            found.top = from_frame(content.iloc[:TOP_ROWS], path.name)
            yield with_listing_role(found)

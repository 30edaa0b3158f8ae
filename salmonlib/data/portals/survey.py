"""What a folder holds. Each portal's reader takes the files that it knows, and the rest are loose."""

import itertools
import re
from pathlib import Path

from salmonlib.data.portals import bioconductor, cbioportal, gdc, geo, loose, xena
from salmonlib.data.portals.finds import Find
from salmonlib.data.portals.sample_files import is_data_file
from salmonlib.data.tables.limits import LIMITS, check_limit

_NOT_TABLES = re.compile(
    r"(^|/)(\.|licen[cs]e|_build/|results/|logs/|__macosx/)"
    r"|\.(ya?ml|md|json|xml|html?|pdf|png|jpe?g|svg|docx?|pptx?|py|r|rmd|ipynb|gmt|log|lock|md5|safetensors)$"
    r"|\.(cel|idat|bam|svs)(\.gz)?$"
)


def survey(folder: Path) -> list[Find]:
    """Return what is under ``folder``. A table whose role is None has yet to be set beside the patients."""
    paths = list(itertools.islice(filter(is_data_file, folder.rglob("*")), LIMITS["files"] + 1))
    check_limit(folder.name, "files", len(paths))
    files = [path for path in paths if not _NOT_TABLES.search(path.relative_to(folder).as_posix().casefold())]
    files.sort(key=lambda path: (len(path.parts), path))  # Of equal tables, the one nearest the top is used.
    finds = []
    for source in (cbioportal, gdc, xena, geo, bioconductor, loose):
        found = list(source.find(files))
        taken = {path for each in found for path in each.files}
        files = [path for path in files if path not in taken]
        finds += found
    return finds

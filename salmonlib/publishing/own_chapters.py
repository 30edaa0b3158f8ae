"""An analyst's own notebooks, in ``notebooks/`` beside the study file. Builds use them, and add them."""

import re
from dataclasses import replace
from pathlib import Path

import nbformat

from salmonlib.analysis.contents import CHAPTERS, NOTEBOOKS, Chapter, named
from salmonlib.core.errors import InputError
from salmonlib.publishing.output import written

#: The site's other pages.
_TAKEN = ("api", "data", "genindex", "glossary", "index", "parameters", "primer", "references", "search")


def own_folder(study: str | Path) -> Path:
    """Return ``notebooks/`` beside the study file, or in the working folder for a cohort's name."""
    return Path(study).expanduser().absolute().parent.resolve() / "notebooks"


def study_chapters(study: str | Path) -> dict[str, Chapter]:
    """Return the book's chapters with the analyst's copies in their places, and then any new ones."""
    chapters, folder = dict(CHAPTERS), own_folder(study)
    if folder == Path(NOTEBOOKS).resolve():
        return chapters
    executed = written(folder.parent, "build")  # A build may have used this folder for its output.
    for path in sorted(folder.glob("[!.]*.ipynb")):
        if re.sub(r"\.edited-\d+(?=\.ipynb$)", "", f"notebooks/{path.name}") in executed:
            continue
        name = re.sub(r"\W+", "-", path.stem).strip("-").casefold()
        chapter = chapters.get(name, Chapter(name))
        if chapter.own or name in ("", *_TAKEN):
            raise InputError(f"The book has another page of the same name as {path}. Rename that notebook.")
        chapters[name] = replace(chapter, own=path, opt_in=False)
    return chapters


def copy_chapter(name: str, study: str | Path) -> Path:
    """Copy one of the book's chapters for the analyst to edit, set to their study. Return its path."""
    (chapter,) = named([name], CHAPTERS)
    path = own_folder(study) / f"{name}.ipynb"
    if path.parent == Path(NOTEBOOKS).resolve():
        raise InputError(f"{path} is the book's own notebook. Edit it in place, or work in another folder.")
    if any(file.startswith("notebooks/") for file in written(path.parent.parent, "build")):
        raise InputError(
            f"{path.parent} holds the notebooks that a build executed. Move that build's output, with its hidden "
            "folder .salmonlib, away from the study file, and build with another --out."
        )
    if own := study_chapters(study)[name].own:
        raise InputError(f"You have a copy already: {own}. For a fresh one, move or delete it first.")
    notebook = nbformat.reads(chapter.source(), 4)
    source = f"../{Path(study).name}" if Path(study).expanduser().is_file() else str(study)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source = cell.source.replace('study = "tcga-brca"', f"study = {source!r}")
    path.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, path)
    return path

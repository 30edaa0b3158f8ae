"""Gathering the book's pages: chapters, prose, the manual and the reference."""

from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.analysis.run import Run
from salmonlib.core.export import published
from salmonlib.core.paths import asset
from salmonlib.publishing import links, reference
from salmonlib.publishing.api import api_page
from salmonlib.publishing.bibliography import references_page
from salmonlib.publishing.front import front_page
from salmonlib.publishing.job import Executed
from salmonlib.publishing.pages import chapter_page, page_files
from salmonlib.publishing.settings import EXECUTION
from salmonlib.publishing.site import compile_site

_IMAGES = (".png", ".svg")


def write_book(
    run: Run, chapters: Sequence[Executed], folder: Path, strict: bool, report: Callable[[str], None]
) -> None:
    """Write the site in ``folder/html``."""
    values = {name: published(value) for name, value in run.parameters if name not in EXECUTION}
    given = {name: values[name] for name in run.study.parameters | run.overrides if name in values}
    patients = [str(patient) for patient in run.cohort.patients]
    pages = {f"{done.name}.md": chapter_page(done, patients) for done in chapters}
    files: dict[str, str | bytes] = {n: each for done in chapters for n, each in page_files(done).items()}
    for source, place in ((asset("book"), ""), (asset("docs"), "manual/")):
        pages |= {place + path.name: path.read_text(encoding="utf-8") for path in source.glob("*.md")}
        images = [p for p in source.rglob("*") if p.suffix in _IMAGES and p.parent.name != "_static"]
        files |= {place + path.relative_to(source).as_posix(): path.read_bytes() for path in images}
    pages["index.md"] = front_page(run.study.title, run.parameters.preset, chapters, given)
    names = [done.name for done in chapters]
    files |= {name: links.for_site(page, names) for name, page in pages.items()}
    files |= {
        "parameters.md": reference.parameters_page(values),
        "data.md": reference.data_page(),
        "references.md": references_page(),
        "api.rst": api_page(),
    }
    stems = {name.rpartition(".")[0] for name in files if name.endswith((".md", ".rst"))}
    files["_toc.yml"] = _contents(stems, added=[name for name in names if name not in CHAPTERS])
    compile_site(files, run.study.title, folder / "html", strict, report)


def _contents(pages: set[str], added: Sequence[str]) -> str:
    """Cut ``book/_toc.yml`` down to the pages that exist, with a part for the ``added`` chapters.

    Any other page that it does not list joins the manual.
    """
    toc = yaml.safe_load(asset("book", "_toc.yml").read_bytes())
    manual = [part["caption"] for part in toc["parts"]].index("Manual")
    toc["parts"].insert(manual, {"caption": "Added for this study", "chapters": [{"file": n} for n in added]})
    listed = {toc["root"]} | {entry["file"] for part in toc["parts"] for entry in part["chapters"]}
    for part in toc["parts"]:
        part["chapters"] = [entry for entry in part["chapters"] if entry["file"] in pages]
        if part["caption"] == "Manual":
            part["chapters"] += [{"file": page} for page in sorted(pages - listed)]
    return yaml.safe_dump(toc | {"parts": [part for part in toc["parts"] if part["chapters"]]})

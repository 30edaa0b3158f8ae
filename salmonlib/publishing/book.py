"""Gathering the book's pages: chapters, prose, the manual and the reference."""

from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template

import yaml

from salmonlib.analysis.contents import CHAPTERS
from salmonlib.analysis.html_tables import table_html
from salmonlib.analysis.run import Run
from salmonlib.core.export import published
from salmonlib.core.paths import asset
from salmonlib.publishing import links, myst, reference
from salmonlib.publishing.api import api_page
from salmonlib.publishing.bibliography import references_page
from salmonlib.publishing.cards import INDEX, Cards
from salmonlib.publishing.editions import as_report, without_outputs
from salmonlib.publishing.front import front_page
from salmonlib.publishing.job import Executed
from salmonlib.publishing.manuscript import WORD_FILE
from salmonlib.publishing.manuscript.contents import Manuscript
from salmonlib.publishing.pages import chapter_page, download_line, page_files, table_block
from salmonlib.publishing.privacy import names_patients
from salmonlib.publishing.settings import EXECUTION
from salmonlib.publishing.site import compile_site

_IMAGES = (".png", ".svg")
#: How the names of the pages begin that the report leaves out.
_COURSE_ONLY = ("primer", "manual/")


def write_book(
    run: Run,
    chapters: Sequence[Executed],
    manuscript: Manuscript,
    folder: Path,
    strict: bool,
    report: Callable[[str], None],
) -> None:
    """Write the site in ``folder/html``. The Word file is in ``folder`` already."""
    values = {name: published(value) for name, value in run.parameters if name not in EXECUTION}
    given = {name: values[name] for name in run.study.parameters | run.overrides if name in values}
    is_course, patients = run.parameters.edition == "course", [str(each) for each in run.cohort.patients]
    shown, cards = chapters if is_course else list(map(as_report, chapters)), Cards(run, chapters)

    files: dict[str, str | bytes] = _prose(is_course) | cards.files()
    for done in shown:
        page = chapter_page(done, patients)
        if is_course and done.ran:
            notebook = without_outputs(done, published({"study": run.study.source} | run.overrides))
            if not names_patients(notebook, patients):
                files[f"tables/{done.name}.ipynb"] = notebook
                page = myst.blocks(
                    page, download_line(f"{done.name}.ipynb", "This chapter, without its outputs")
                )
        files |= page_files(done) | {f"{done.name}.md": page}
    files["index.md"] = front_page(run, chapters, given, cards.leader())
    files["manuscript.md"] = _manuscript_page(manuscript)
    files[f"tables/{WORD_FILE}"] = (folder / WORD_FILE).read_bytes()
    generated = {"parameters.md": reference.parameters_page(values), "data.md": reference.data_page()}
    generated |= {"references.md": references_page()} | ({"api.rst": api_page()} if is_course else {})

    names = [done.name for done in chapters]
    stems = {name.rpartition(".")[0] for name in files | generated if name.endswith((".md", ".rst"))}
    for name, content in files.items():
        if isinstance(content, str) and name.endswith(".md"):
            files[name] = links.for_site(content, names, () if is_course else _COURSE_ONLY)
    listed = {stem for stem in stems if not stem.startswith("module/")}
    files["_toc.yml"] = _contents(listed, added=[name for name in names if name not in CHAPTERS])
    # The chapters on drugs and on the papers have other data, and so other modules under the same names.
    linking = {
        "index",
        INDEX,
        *(name for name in cards.chapters if name not in CHAPTERS or not CHAPTERS[name].opt_in),
    }

    def finish(name: str, body: str) -> str:
        return cards.linked(body) if name in linking else body

    compile_site(files | generated, run.study.title, folder / "html", strict, report, finish)


def _prose(is_course: bool) -> dict[str, str | bytes]:
    """Return the pages that are the same for every study, and their images."""
    files: dict[str, str | bytes] = {}
    for source, place in ((asset("book"), ""), (asset("docs"), "manual/")):
        files |= {place + path.name: path.read_text(encoding="utf-8") for path in source.glob("*.md")}
        images = [p for p in source.rglob("*") if p.suffix in _IMAGES and p.parent.name != "_static"]
        files |= {place + path.relative_to(source).as_posix(): path.read_bytes() for path in images}
    return {name: each for name, each in files.items() if is_course or not name.startswith(_COURSE_ONLY)}


def _manuscript_page(manuscript: Manuscript) -> str:
    checklists = [
        myst.blocks(
            f"## {name}",
            f"{about} The tables and figures are those of the Word file.",
            table_block(table_html(items)),
        )
        for name, (about, items) in manuscript.checklists().items()
    ]
    return Template(asset("book", "manuscript.md").read_text(encoding="utf-8")).substitute(
        download=myst.directive(
            "div", "computed", f"Download {{download}}`{WORD_FILE} <tables/{WORD_FILE}>`."
        ),
        methods=myst.blocks(
            *(myst.directive("div", "computed", f"**{h}.** {text}") for h, text in manuscript.methods)
        ),
        checklists=myst.blocks(*checklists),
    )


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

"""What goes into the manuscript, taken from the chapters as they ran, so that its numbers are the site's."""

import io
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import yaml
from PIL import Image

from salmonlib import __version__
from salmonlib.analysis.contents import QUICK_NOTICE
from salmonlib.analysis.html_tables import table_html
from salmonlib.analysis.prose import escape, sentences
from salmonlib.analysis.run import Run
from salmonlib.analysis.wording import plain
from salmonlib.core.paths import asset
from salmonlib.data.datasets.cohorts import COHORTS, citations
from salmonlib.publishing import front
from salmonlib.publishing.editions import as_report
from salmonlib.publishing.job import Executed, facts
from salmonlib.publishing.pages import Figure, figures, title_and_question
from salmonlib.publishing.privacy import names_patients
from salmonlib.publishing.tables import readable_cells

#: The chapters of the survival analysis, each of which describes its methods.
_CHAPTERS = [
    "cohort",
    "modules",
    "training",
    "comparisons",
    "importance",
    "enrichment",
    "markers",
    "subgroups",
    "replication",
    "prediction",
    "report",
]
_RATIOS = ["ratio", "low", "high", "q", "adjusted_ratio", "adjusted_low", "adjusted_high", "adjusted_q"]
#: The tables in their order, each with its columns if not all of them fit a page.
_TABLES = {
    "table-1": None,
    "hazard-ratios": None,
    "comparisons-models": None,
    "replication": [
        "cohort",
        "endpoint",
        "adjusted_for",
        "patients",
        "events",
        "genes",
        "ratio",
        "low",
        "high",
        "gain",
        "gain_low",
        "gain_high",
    ],
    "replication-pooled": None,
    "marker-ratios": ["marker", "layer", "unit", *_RATIOS],
    "module-ratios": ["marker", "label", *_RATIOS],
    "signature-comparison": None,
    "signature-added-value": None,
    "comparisons-inputs": None,
    "subgroup-ratios": None,
    "within-batches": None,
    "proportional-hazards": None,
    "external-validation": None,
    "external-case-mix": None,
    "layers": None,
    "missingness": None,
}


class Table(NamedTuple):
    """A table's title in plain text, and the text of its heading and rows."""

    title: str
    cells: list[list[str]]


@dataclass
class Manuscript:
    """The parts of the Word file. All text is Markdown, but for the title and the tables."""

    title: str
    summary: list[str]
    caveats: list[str]
    #: Pairs of a heading and a paragraph.
    methods: list[tuple[str, str]]
    results: list[tuple[str, str]]
    tables: dict[str, Table]
    figures: dict[str, Figure]

    def methods_text(self) -> str:
        """Write the methods as plain text."""
        return "\n\n".join(plain(f"{heading}. {text}") for heading, text in self.methods) + "\n"

    def checklists(self) -> dict[str, tuple[str, pd.DataFrame]]:
        """Return, by guideline, what it is for and where each of its items is answered."""
        places = {"Summary": "Summary"} | {heading: f"Methods: {heading}" for heading, _ in self.methods}
        places |= {name: f"Table {k}" for k, name in enumerate(self.tables, 1)}
        places |= {name: f"Figure {k}" for k, name in enumerate(self.figures, 1)}
        found = {}
        for name, guideline in yaml.safe_load(asset("book", "checklists.yml").read_bytes()).items():
            rows = []
            for item, asks, parts, left in guideline["items"]:
                where = "; ".join(places[part] for part in parts if part in places)
                rows.append((str(item), asks, where, "All of it" if parts and not where else left))
            columns = ["Item", "Asks for", "Answered in", "Left to the author"]
            found[name] = guideline["about"], pd.DataFrame(rows, columns=columns)
        return found


def gather(run: Run, executed: Sequence[Executed]) -> Manuscript:
    """Collect the parts. As on the site, whatever names a patient is left out."""
    patients = [str(patient) for patient in run.cohort.patients]
    chapters = [as_report(done) for done in executed if done.ran and (done.own or done.name in _CHAPTERS)]

    def safe(*texts: str) -> bool:
        return not names_patients("\n".join(texts), patients)

    # Two chapters describe the main model. They differ only if the analyst has edited one.
    methods = dict.fromkeys(
        tuple(part) for done in chapters for parts, _ in done.marked("methods") for part in parts
    )
    results = [
        (title_and_question(done.notebook)[0], output.data["text/markdown"].removeprefix("**In this run.** "))
        for done in chapters
        for _, output in done.marked("headline")
    ]
    summary = [QUICK_NOTICE] if run.parameters.preset == "quick" else []
    summary += [*front.sentences_for("answer", chapters), *front.answers(executed, linked=False)]
    summary += [escape(reason) for reason in dict.fromkeys(done.unavailable for done in chapters) if reason]
    return Manuscript(
        title=run.study.title,
        summary=list(filter(safe, summary)),
        caveats=list(filter(safe, front.sentences_for("caveat", chapters))),
        methods=[part for part in (*methods, ("Data and software", _sources(run, chapters))) if safe(*part)],
        results=[part for part in results if safe(*part)],
        tables={name: each for name, each in _tables(chapters).items() if safe(*map(" ".join, each.cells))},
        figures={each.name: each for done in chapters for each in figures(done) if _fits_a_page(each)},
    )


def _fits_a_page(figure: Figure) -> bool:
    """A forest plot of dozens of modules would shrink until it could not be read. A table has its numbers."""
    width, height = Image.open(io.BytesIO(figure.png)).size
    return bool(figure.caption) and height < 2.2 * width


def _tables(chapters: Sequence[Executed]) -> dict[str, Table]:
    offered = {
        name: (done, facts(output)) for done in reversed(chapters) for name, output in done.marked("download")
    }
    found = {}
    for name, columns in _TABLES.items():
        done, noted = offered.get(f"{name}.csv", (None, {}))
        if done and (table := done.table(name)) is not None:
            shown = table.filter(columns or table.columns)
            found[name] = Table(noted["title"], readable_cells(table_html(shown)))
    return found


def _sources(run: Run, chapters: Sequence[Executed]) -> str:
    names = [run.study.builtin]
    for done in chapters:
        if done.name == "replication":
            names += run.parameters.replicate
        if done.name == "prediction" and done.table("external-validation") is not None:
            names.append("scan-b")
    cited = [f"{name}: {'; '.join(citations(name))}." for name in dict.fromkeys(names) if name in COHORTS]
    return sentences(
        "The public data came from these sources." if cited else "",
        *map(escape, cited),
        f"We used salmonlib {__version__} on Python {platform.python_version()}.",
    )

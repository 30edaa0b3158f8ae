"""The front page: this run's findings, one figure, and the way into the chapters."""

import html
from collections.abc import Mapping, Sequence
from string import Template
from typing import Any

from salmonlib.analysis.contents import QUICK_NOTICE
from salmonlib.analysis.prose import escape, listing
from salmonlib.core.paths import asset
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed
from salmonlib.publishing.pages import figures, title_and_question

_FRONT_FIGURE = "training-kaplan-meier"
_QUOTED = ("cohort", "modules", "training", "importance", "enrichment")


def banner(title: str, subtitle: str) -> str:
    """Write a study's title large. It is no heading, as Sphinx would put a heading's markup into search."""
    text = f'<p class="banner-title">{html.escape(title)}</p><p>{html.escape(subtitle)}</p>'
    return myst.directive("raw", "html", f'<div class="banner">{text}</div>')


def quick_notice(preset: str) -> str:
    """Say that the quick preset is on, if it is."""
    return myst.directive("div", "computed", QUICK_NOTICE) if preset == "quick" else ""


def front_page(title: str, preset: str, chapters: Sequence[Executed], given: Mapping[str, Any]) -> str:
    """Fill in ``book/index.md``. ``given`` holds the parameters that were set, as a page may show them."""
    ran = [done for done in chapters if done.ran]
    quoted = [done for done in ran if done.name in _QUOTED] or ran[: len(_QUOTED)]
    findings = [f"1. {headline} {_link(done)}" for done in quoted for headline, _ in done.marked("headline")]
    changed = listing(f"{name} = {value}" for name, value in given.items())
    return Template(asset("book", "index.md").read_text(encoding="utf-8")).substitute(
        banner=banner(
            title, "From molecular measurements to outcomes, with every number computed in one run."
        ),
        quick=quick_notice(preset),
        findings=myst.directive("div", "findings", "\n".join(findings))
        if findings
        else "No chapter has run.",
        figure=myst.blocks(
            *(each.block() for done in ran for each in figures(done) if each.name == _FRONT_FIGURE)
        ),
        chapters=myst.directive("div", "chapter-list", "\n".join(map(_entry, chapters))),
        title=escape(title),
        parameters=f"with {changed}" if given else "with every parameter at its default",
    )


def _link(done: Executed) -> str:
    """Link a finding to its chapter. An edited one may study other patients than the findings around it."""
    link = f"[{title_and_question(done.notebook)[0]}]({done.name}.ipynb)"
    return f"{link} *As edited for this study.*" if done.own else link


def _entry(done: Executed) -> str:
    title, question = title_and_question(done.notebook)
    entry = f"- [{title}]({done.name}.ipynb) {question}"
    if done.own:
        entry += " *Written or edited for this study.*"
    return entry if done.ran else f"{entry} *Not run.*"

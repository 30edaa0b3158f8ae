"""The front page: this run's findings, one figure, and the way into the chapters."""

import html
from collections.abc import Mapping, Sequence
from string import Template
from typing import Any

from salmonlib.analysis.contents import QUICK_NOTICE
from salmonlib.analysis.prose import escape, listing
from salmonlib.core.paths import asset
from salmonlib.data.datasets.oncolnc import WITHOUT_PRIOR
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed
from salmonlib.publishing.pages import download_notice, figures, title_and_question

_FRONT_FIGURE = "training-kaplan-meier"
#: Each question, with the chapter that answers it and the mark on that answer.
_QUESTIONS = {
    "Is there a signal?": ("training", "signal"),
    "How much does it help?": ("training", "headline"),
    "Does it hold elsewhere?": ("replication", "headline"),
}
_QUOTED = ("cohort", "modules", "importance", "enrichment")
_MOST_QUOTED = 5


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
    by_name = {done.name: done for done in chapters}
    answers = [f"1. **{question}** {_answer(by_name, *place)}" for question, place in _QUESTIONS.items()]
    others = [done for done in ran if done.name not in {chapter for chapter, _ in _QUESTIONS.values()}]
    quoted = [done for done in others if done.name in _QUOTED] or others[:_MOST_QUOTED]
    findings = [f"- {headline} {_link(done)}" for done in quoted for headline, _ in done.marked("headline")]
    # The other cohorts are part of the study, and their chapter lists them.
    changed = [f"{name} = {value}" for name, value in given.items() if name != "replicate"]
    return Template(asset("book", "index.md").read_text(encoding="utf-8")).substitute(
        banner=banner(
            title, "From molecular measurements to outcomes, with every number computed in one run."
        ),
        quick=quick_notice(preset),
        answers=myst.blocks(myst.directive("div", "findings", "\n".join(answers)), _prior_notice(ran)),
        findings=myst.blocks("## What lies behind it", myst.directive("div", "computed", "\n".join(findings)))
        if findings
        else "",
        figure=myst.blocks(
            *(each.block() for done in ran for each in figures(done) if each.name == _FRONT_FIGURE)
        ),
        chapters=myst.directive("div", "chapter-list", "\n".join(map(_entry, chapters))),
        title=escape(title),
        parameters=f"with {listing(changed)}" if changed else "with every parameter at its default",
    )


def _answer(chapters: Mapping[str, Executed], name: str, mark: str) -> str:
    """Quote a chapter's answer to one of the three questions, or say why this build has none."""
    if name not in chapters:
        advice = (
            " To find out, name another cohort under `replicate` in the study file."
            if name == "replication"
            else ""
        )
        return f"Not tested: this build has no `{name}` chapter.{advice}"
    done = chapters[name]
    if not done.ran:
        return f"Not tested, for want of a download. {_link(done)}"
    return f"{next((text for text, _ in done.marked(mark)), 'The chapter does not say.')} {_link(done)}"


def _prior_notice(chapters: Sequence[Executed]) -> str:
    reason = next((done.unavailable for done in chapters if WITHOUT_PRIOR in done.unavailable), "")
    return reason and download_notice("Without the prior", "These results lack a download.", reason)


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

"""The front page: the answer in plain words with its caveats, one figure, and the way into the chapters."""

import html
from collections.abc import Mapping, Sequence
from string import Template
from typing import Any

from salmonlib.analysis.contents import QUICK_NOTICE
from salmonlib.analysis.prose import escape, listing
from salmonlib.analysis.run import Run
from salmonlib.core.paths import asset
from salmonlib.data.datasets.oncolnc import WITHOUT_PRIOR
from salmonlib.publishing import myst
from salmonlib.publishing.job import Executed
from salmonlib.publishing.pages import download_notice, figures, title_and_question

_FRONT_FIGURE = "training-against-clinical"
#: Each question, with the chapter that answers it and the mark on that answer.
_QUESTIONS = {
    "Is there a signal?": ("training", "signal"),
    "How much does it help?": ("training", "headline"),
    "Does it hold elsewhere?": ("replication", "headline"),
}
_QUOTED = ("cohort", "modules", "importance", "enrichment", "markers")
_MOST_QUOTED = 5
_RESEARCH = "This book is for research and teaching, and not for decisions about a patient's care."
#: What only the course says.
_GUIDE = {
    "primer": "If survival analysis is new to you, begin with [the primer](primer.md).",
    "rerun": "You can [build the book again](manual/commands.md) with other parameters or "
    "[your own patients](manual/own-data.md).",
}


def banner(title: str, subtitle: str) -> str:
    """Write a study's title large. It is no heading, as Sphinx would put a heading's markup into search."""
    text = f'<p class="banner-title">{html.escape(title)}</p><p>{html.escape(subtitle)}</p>'
    return myst.directive("raw", "html", f'<div class="banner">{text}</div>')


def quick_notice(preset: str) -> str:
    """Say that the quick preset is on, if it is."""
    return myst.directive("div", "computed", QUICK_NOTICE) if preset == "quick" else ""


def front_page(run: Run, chapters: Sequence[Executed], given: Mapping[str, Any], leader: str) -> str:
    """Fill in ``book/index.md``, given the parameters that were set and a sentence on the leading module."""
    ran = [done for done in chapters if done.ran]
    others = [done for done in ran if done.name not in {chapter for chapter, _ in _QUESTIONS.values()}]
    quoted = [done for done in others if done.name in _QUOTED] or others[:_MOST_QUOTED]
    findings = [f"{headline} {_link(done)}" for done in quoted for headline, _ in done.marked("headline")]
    findings += [leader] if leader else []
    findings += [f"{text} {_link(done)}" for done in ran for text in sentences_for("finding", [done])]
    # The other cohorts and the signatures are part of the study, and their chapters list them.
    changed = [
        f"{name} = {value}" for name, value in given.items() if name not in ("replicate", "signatures")
    ]
    return Template(asset("book", "index.md").read_text(encoding="utf-8")).substitute(
        _GUIDE if run.parameters.edition == "course" else dict.fromkeys(_GUIDE, ""),
        banner=banner(
            run.study.title, "From molecular measurements to outcomes, with every number computed in one run."
        ),
        quick=quick_notice(run.parameters.preset),
        summary=myst.blocks(_summary(ran), _prior_notice(ran)),
        figure=myst.blocks(
            *(each.block() for done in ran for each in figures(done) if each.name == _FRONT_FIGURE),
            *(myst.directive("div", "computed", text) for text in sentences_for("models", ran)),
        ),
        answers=myst.directive("div", "findings", "\n".join(f"1. {each}" for each in answers(chapters))),
        findings=myst.blocks("## What lies behind it", myst.directive("div", "computed", _bullets(findings)))
        if findings
        else "",
        chapters=myst.directive("div", "chapter-list", "\n".join(map(_entry, chapters))),
        title=escape(run.study.title),
        parameters=f"with {listing(changed)}" if changed else "with every parameter at its default",
    )


def sentences_for(place: str, chapters: Sequence[Executed]) -> list[str]:
    """Gather what the chapters gave `Page.front` for one place."""
    return [text for done in chapters for (wanted, text), _ in done.marked("front") if wanted == place]


def _summary(chapters: Sequence[Executed]) -> str:
    answer = myst.blocks(*sentences_for("answer", chapters))
    caveats = _bullets([*sentences_for("caveat", chapters), _RESEARCH])
    boxes = [myst.directive("admonition", "In short", answer, class_="answer")] if answer else []
    boxes.append(myst.directive("admonition", "Keep in mind", caveats, class_="answer caveats"))
    return myst.directive("div", "in-short", myst.blocks(*boxes))


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def answers(chapters: Sequence[Executed], linked: bool = True) -> list[str]:
    """Quote the answers to the three questions, or say why this build has none."""
    by_name, found = {done.name: done for done in chapters}, []
    for question, (name, mark) in _QUESTIONS.items():
        if done := by_name.get(name):
            lacking = "The chapter does not say." if done.ran else "Not tested, for want of a download."
            answer = next((text for text, _ in done.marked(mark)), lacking) + (
                f" {_link(done)}" if linked else ""
            )
        else:
            answer = f"Not tested: this build has no `{name}` chapter."
            if name == "replication":
                answer += " To find out, name another cohort under `replicate` in the study file."
        found.append(f"**{question}** {answer}")
    return found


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

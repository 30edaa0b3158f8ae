"""The same chapters at every point of a grid of parameters."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from salmonlib.analysis import sweep as analysis
from salmonlib.analysis.contents import choose
from salmonlib.analysis.display import png
from salmonlib.analysis.html_tables import table_html
from salmonlib.analysis.prose import escape
from salmonlib.analysis.run import Run
from salmonlib.core.cache import Cache
from salmonlib.core.errors import InputError
from salmonlib.core.export import published, write_csv
from salmonlib.plots.sweep import concordance_by_point, difference_by_point
from salmonlib.publishing import links, myst
from salmonlib.publishing.front import banner, quick_notice
from salmonlib.publishing.job import Executed, Job
from salmonlib.publishing.output import replacing
from salmonlib.publishing.own_chapters import study_chapters
from salmonlib.publishing.pages import table_block
from salmonlib.publishing.provenance import chapter_record, write_provenance
from salmonlib.publishing.results import write_results
from salmonlib.publishing.scheduling import Report, run_jobs
from salmonlib.publishing.settings import EXECUTION, open_run

MOST_POINTS = 1000
#: The chapters whose headline gives the verdict that a sweep adjusts.
_PRIMARY = ("training", "comparisons")


def sweep(
    study: str | Path,
    out: Path,
    grid: Mapping[str, Sequence[Any]],
    chapters: Iterable[str] = (),
    html: bool = True,
    report: Report = print,
) -> pd.DataFrame:
    """Run ``training``, and any other chapters, at each combination of the values. Return all the scores.

    A parameter with one value is fixed. Finished chapters are cached, so the same call resumes a sweep.
    """
    varied = [name for name, values in grid.items() if len(values) > 1] or [
        n for n in grid if n not in EXECUTION
    ]
    chapters = ["training", *chapters]
    runs = _open_points(study, grid, varied, chapters)
    first = runs[0]
    points = pd.DataFrame([{name: _value(run, name) for name in varied} for run in runs], dtype=object)
    labels = analysis.labels(points)
    if len(set(labels)) < len(labels):
        raise InputError("A parameter has the same value twice in this sweep. Give each value once.")
    available = study_chapters(study)
    jobs = [
        Job.of(chapter, run, label)
        for label, run in zip(labels, runs, strict=True)
        for chapter in choose(run, chapters, available)[0]
    ]
    with replacing(out, "sweep", report, ["provenance.json"]) as folder:
        executed = run_jobs(jobs, first.parameters.n_jobs, report, True, first.parameters.scheduler)
        by_point: dict[str, list[Executed]] = {label: [] for label in labels}
        for job, done in zip(jobs, executed, strict=True):
            by_point[job.point].append(done)
        tables, within_batches = [], []
        for number, (run, each) in enumerate(zip(runs, by_point.values(), strict=True), 1):
            place = Path("points", str(number))
            write_results(run, each, folder / place, out / place)
            tables.append(pd.read_csv(folder / place / "results" / "scores.csv"))
            if (path := folder / place / "results" / "within-batches.csv").exists():
                within_batches.append(pd.read_csv(path)["gain"].item())
        scores = analysis.stack(points, tables)
        summary = analysis.conclusions(points, scores, within_batches)
        write_csv(scores, folder / "results" / "sweep.csv")
        write_csv(summary, folder / "results" / "conclusions.csv")
        if html:
            report("Compiling the page")
            _write_page(first, summary, by_point, folder, report)
        record = {label: chapter_record(each, {}) for label, each in by_point.items()}
        write_provenance(first, folder, grid=published(grid), points=record)
    Cache().prune()
    return scores


def _open_points(
    study: str | Path, grid: Mapping[str, Sequence[Any]], varied: Sequence[str], chapters: Sequence[str]
) -> list[Run]:
    if not varied or {*varied} & {*EXECUTION}:
        raise InputError("Sweep a parameter that can change the results, as in -p gamma=0.5,0.6,0.7.")
    if (size := math.prod(map(len, grid.values()))) > MOST_POINTS:
        raise InputError(
            f"This grid has {size:,} points, and the limit is {MOST_POINTS:,}. Give fewer values."
        )
    settings = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    first = open_run(study, settings[0])
    return [open_run(study, each, chapters, like=first) for each in settings]


def _value(run: Run, dotted: str) -> Any:
    name, _, layer = dotted.partition(".")
    value = getattr(run.parameters, name)
    value = published(value[layer] if layer else value)
    if isinstance(value, list):
        return " ".join(map(str, value))
    return str(value) if isinstance(value, dict) else value


def _write_page(
    run: Run, summary: pd.DataFrame, by_point: Mapping[str, list[Executed]], folder: Path, report: Report
) -> None:
    from salmonlib.publishing.site import compile_site

    shown = summary.assign(label=list(by_point))
    baseline = "the clinical model" if run.cohort.clinical.shape[1] else "chance"
    findings = []
    points = zip(by_point.items(), analysis.overturned(summary), strict=True)
    for number, ((label, chapters), overturned) in enumerate(points, 1):
        quoted = [done for done in chapters if not (overturned and done.name in _PRIMARY)]
        lines = [analysis.OVERTURNED] if overturned else []
        lines += [headline for done in quoted for headline, _ in done.marked("headline")]
        findings.append(
            myst.blocks(f"**{number}. {escape(label)}**", "\n".join(f"- {line}" for line in lines))
        )
    page = myst.blocks(
        banner(run.study.title, "The same analysis at every point of a grid of parameters."),
        "# How the conclusions move",
        quick_notice(run.parameters.preset),
        myst.directive("admonition", "In this sweep", analysis.answer(summary, baseline), class_="answer"),
        analysis.CAUTION,
        myst.figure(
            "difference.png",
            "For each setting, SALMON's concordance minus the clinical model's, with its interval.",
            "SALMON's gain in concordance over the clinical model, with its 95% interval from the corrected "
            "resampled t-test. A verdict needs an interval that excludes zero, and a p-value that stays below "
            "0.05 after Holm's adjustment for the number of settings.",
        ),
        myst.figure(
            "concordance.png",
            "For each setting, the mean concordance of SALMON and of the clinical model.",
            "Mean concordance on the test folds. The dashed line is what guessing scores.",
        ),
        "## The numbers",
        "Holm's p is adjusted for the number of settings. `sweep.csv` has the score of every fold.",
        table_block(table_html(summary), "conclusions.csv", "sweep.csv"),
        "## What each setting found",
        *findings,
    )
    files: dict[str, str | bytes] = {
        "index.md": links.for_site(page, ()),
        "_toc.yml": "root: index\n",
        "difference.png": png(difference_by_point(shown)),
        "concordance.png": png(concordance_by_point(shown)),
    }
    files |= {f"tables/{path.name}": path.read_bytes() for path in (folder / "results").iterdir()}
    compile_site(files, run.study.title, folder / "html", False, report)

"""From a study to its book."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from salmonlib.analysis.contents import choose
from salmonlib.core.cache import Cache
from salmonlib.publishing.job import Executed, Job
from salmonlib.publishing.manuscript import WORD_FILE
from salmonlib.publishing.manuscript.contents import gather
from salmonlib.publishing.manuscript.word import word_file
from salmonlib.publishing.output import replacing, write
from salmonlib.publishing.own_chapters import study_chapters
from salmonlib.publishing.provenance import chapter_record, write_provenance
from salmonlib.publishing.results import write_results
from salmonlib.publishing.scheduling import Report, run_jobs
from salmonlib.publishing.settings import open_run


def build(
    study: str | Path,
    out: Path,
    settings: Mapping[str, Any] | None = None,
    chapters: Iterable[str] = (),
    html: bool = True,
    strict: bool = False,
    report: Report = print,
) -> list[Executed]:
    """Run the chapters and write the output folder. On any failure the previous build stays as it was.

    Parameters
    ----------
    study : str or Path
        The name of a built-in cohort, or the path of a study file.
    settings : dict, optional
        Parameters that replace the study file's.
    chapters : list of str, optional
        By default, all that suit the study.
    strict : bool
        Fail if a download cannot be reached or the site's compiler warns.
    """
    started = time.monotonic()
    chapters, available = list(chapters), study_chapters(study)
    run = open_run(study, settings or {}, chapters or available)
    chosen, left_out = choose(run, chapters, available)
    for name, reason in left_out.items():
        report(f"Leaving out {name}: {reason}")
    for chapter in chosen:
        if chapter.own:
            report(f"Using your {chapter.own}")
    jobs = [Job.of(chapter, run) for chapter in chosen]
    expected = ["provenance.json", WORD_FILE, *(f"notebooks/{job.name}.ipynb" for job in jobs)]
    with replacing(out, "build", report, expected + ["html/index.html"] * html) as folder:
        executed = run_jobs(jobs, run.parameters.n_jobs, report, strict)
        write_results(run, executed, folder, out)
        manuscript = gather(run, executed)
        write(folder / WORD_FILE, word_file(manuscript))
        write(folder / "results" / "methods.txt", manuscript.methods_text())
        if html:
            from salmonlib.publishing.book import write_book

            report("Compiling the site")
            write_book(run, executed, manuscript, folder, strict, report)
        seconds = round(time.monotonic() - started, 1)
        write_provenance(run, folder, chapters=chapter_record(executed, left_out), seconds=seconds)
    Cache().prune()
    return executed

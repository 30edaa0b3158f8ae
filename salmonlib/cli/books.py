"""The commands that run or write notebooks: build, sweep, edit and workshop."""

from pathlib import Path
from typing import Annotated

import typer

Study = Annotated[
    str, typer.Argument(metavar="[STUDY.yml]", help="A study file, or the name of a built-in cohort.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")]
Chapters = Annotated[
    list[str] | None, typer.Option(metavar="NAME,...", help="Run only these chapters.", show_default=False)
]
Html = Annotated[bool, typer.Option(help="Compile the site as well as the notebooks and tables.")]


def build(
    study: Study = "tcga-brca",
    out: Out = Path("_build", "book"),
    parameter: Annotated[
        list[str] | None, typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="Set a parameter.")
    ] = None,
    chapters: Chapters = None,
    html: Html = True,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if a download is unreachable or the site has a warning.")
    ] = False,
) -> None:
    """Run the chapters for a study, and write its book, tables and model."""
    from salmonlib.publishing.settings import parse_settings

    settings, names = parse_settings(parameter or ()), _chapter_names(chapters, study)

    from salmonlib.publishing.build import build

    executed = build(study, out, settings, names, html, strict, typer.echo)
    if lacking := [done.name for done in executed if done.unavailable]:
        typer.echo(f"Downloads are missing for {', '.join(lacking)}. Run `salmonlib fetch` and build again.")
    _done(out, html)


def sweep(
    parameter: Annotated[
        list[str],
        typer.Option("--parameter", "-p", metavar="NAME=VALUE,...", help="A parameter and its values."),
    ],
    out: Out,
    study: Study = "tcga-brca",
    chapters: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Chapters to run beside `training`.")
    ] = None,
    html: Html = True,
) -> None:
    """Run a grid of parameters, and show how the conclusions move."""
    from salmonlib.publishing.settings import parse_grid

    grid, names = parse_grid(parameter), _chapter_names(chapters, study)

    from salmonlib.publishing.sweep import sweep

    sweep(study, out, grid, names, html, typer.echo)
    _done(out, html)


def edit(
    chapter: Annotated[str, typer.Argument(metavar="CHAPTER", help="A chapter's name, such as training.")],
    study: Study = "tcga-brca",
) -> None:
    """Copy a chapter into notebooks/ beside the study file. Builds use, and add, what is there."""
    from salmonlib.data.study.source import read_study
    from salmonlib.publishing.own_chapters import copy_chapter

    read_study(study)  # It refuses a study that is not there.
    typer.echo(f"Done. Edit {copy_chapter(chapter, study)} in JupyterLab. Builds of this study now use it.")


def workshop(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write in.")]) -> None:
    """Write the students' notebooks, without their solutions."""
    from salmonlib.publishing.workshop import START, write_workshop

    write_workshop(folder, typer.echo)
    typer.echo(f"Done. Start JupyterLab in {folder} and open {START}")


def _chapter_names(options: list[str] | None, study: str) -> list[str]:
    from salmonlib.analysis.contents import named
    from salmonlib.publishing.own_chapters import study_chapters

    names = (name.strip() for option in options or () for name in option.split(","))
    return [chapter.name for chapter in named(filter(None, names), study_chapters(study))]


def _done(out: Path, html: bool) -> None:
    typer.echo(f"Done. Open {out / 'html' / 'index.html'}" if html else f"Done. See {out / 'results'}")


COMMANDS = [build, sweep, edit, workshop]

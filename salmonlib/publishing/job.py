"""One chapter to run under one set of parameters, and what comes of it."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat import NotebookNode

from salmonlib.analysis.contents import Chapter, assigned_names
from salmonlib.analysis.prose import escape
from salmonlib.analysis.run import Run
from salmonlib.core.errors import InputError
from salmonlib.core.export import read_csv


@dataclass(frozen=True)
class Job:
    """All that a kernel needs, in a form that can travel to a cluster."""

    name: str
    notebook: str
    study: str
    #: Parameters from the command line, and those from the study file.
    given: dict[str, Any]
    inherited: dict[str, Any]
    #: Everything that a page can say of the data.
    data: str
    folder: str
    cost: int = 0
    after: tuple[str, ...] = ()
    #: In a sweep, the point of the grid.
    point: str = ""
    #: Whether the notebook is the analyst's. It then runs in its own folder, as it does in JupyterLab.
    own: bool = False

    @classmethod
    def of(cls, chapter: Chapter, run: Run, point: str = "") -> Job:
        """Describe a chapter of a run."""
        cohort, study = run.cohort, run.study
        origin = dataclasses.replace(cohort.origin, dropped=cohort.origin.dropped.to_csv())
        return cls(
            name=chapter.name,
            notebook=_own_source(chapter.own) if chapter.own else chapter.source(),
            study=study.source,
            given=dict(run.overrides),
            inherited=dict(study.parameters),
            data=repr((run.fingerprint, study.title, study.builtin, cohort.endpoint, origin)),
            folder=str(chapter.own.parent if chapter.own else Path.cwd()),
            cost=chapter.cost,
            after=chapter.after,
            point=point,
            own=chapter.own is not None,
        )

    def declared(self) -> list[str]:
        """Return the names in the notebook's ``parameters`` cell."""
        cells = nbformat.reads(self.notebook, 4).cells
        return [name for cell in cells if "parameters" in tags(cell) for name in assigned_names(cell.source)]

    @property
    def label(self) -> str:
        """The job's name in messages."""
        return f"{self.name} ({self.point})" if self.point else self.name


@dataclass
class Executed:
    """A chapter that has run, or that could not for want of a download."""

    name: str
    notebook: NotebookNode
    seconds: float
    #: What it wrote under ``results/``, by relative path.
    files: dict[str, bytes] = field(default_factory=dict)
    #: Why a download failed, if one did. The chapter may have gone on without it.
    unavailable: str = ""
    ran: bool = True
    cached: bool = False
    own: bool = False

    @property
    def status(self) -> str:
        """``run``, ``cached``, ``partly run`` or ``not run``."""
        if self.unavailable:
            return "partly run" if self.ran else "not run"
        return "cached" if self.cached else "run"

    def outputs(self) -> Iterator[NotebookNode]:
        """Yield every output, from the top of the notebook down."""
        for cell in self.notebook.cells:
            yield from cell.get("outputs", ())

    def marked(self, fact: str) -> Iterator[tuple[Any, NotebookNode]]:
        """Yield each output that `Page` marked with this fact, after the fact's value."""
        for output in self.outputs():
            if value := facts(output).get(fact):
                yield value, output

    def table(self, name: str) -> pd.DataFrame | None:
        """Return a table that the chapter offers as a download, if it does and the table has rows."""
        if not any(offered == f"{name}.csv" for offered, _ in self.marked("download")):
            return None
        return table if len(table := read_csv(self.files[f"{name}.csv"])) else None


def _own_source(path: Path) -> str:
    """Read an analyst's notebook. If it does not open with a title, its name becomes that."""
    try:
        notebook = nbformat.v4.upgrade(nbformat.reads(path.read_text(encoding="utf-8-sig"), 4))
    except ValueError, AttributeError, nbformat.ValidationError:
        raise InputError(f"{path} is not a notebook that can be read. Mend it, or move it away.") from None
    if not any(
        cell.cell_type == "markdown" and cell.source.lstrip().startswith("# ") for cell in notebook.cells[:1]
    ):
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell(f"# {escape(path.stem)}"))
    return nbformat.writes(notebook)


def facts(output: NotebookNode) -> Mapping[str, Any]:
    """Return what `Page` noted of an output: that it is a headline, caption, download or check."""
    return output.get("metadata", {}).get("salmonlib", {})


def tags(cell: NotebookNode) -> set[str]:
    """Return a cell's tags."""
    return set(cell.metadata.get("tags", ()))


def assignments(values: Mapping[str, Any]) -> str:
    """Write parameters as Python."""
    return "\n".join(f"{name} = {value!r}" for name, value in values.items())


def inject(notebook: NotebookNode, values: Mapping[str, Any]) -> None:
    """Put the values in a cell after the ``parameters`` cell, or else the title, as papermill would."""
    cells = [cell for cell in notebook.cells if "injected-parameters" not in tags(cell)]
    place = next((i + 1 for i, cell in enumerate(cells) if "parameters" in tags(cell)), 1)
    cell = nbformat.v4.new_code_cell(
        f"# Parameters\n{assignments(values)}", metadata={"tags": ["injected-parameters"]}
    )
    cell.id = "injected-parameters"
    notebook.cells = [*cells[:place], cell, *cells[place:]]

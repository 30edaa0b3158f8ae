"""The book's chapters, and which of them a study gets."""

import ast
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from salmonlib.core.errors import InputError, suggest
from salmonlib.core.paths import asset

if TYPE_CHECKING:
    from salmonlib.analysis.run import Run

NOTEBOOKS = asset("notebooks")
QUICK_NOTICE = "*The `quick` preset is on: fewer repeats and smaller grids make these results rough.*"


@dataclass(frozen=True)
class Chapter:
    """One notebook."""

    name: str
    #: Its rough share of a cold build, by which the longest start first and the time left is judged.
    cost: int = 10
    #: The chapters whose fitted models it recalls. Run side by side, it would only wait for them.
    after: tuple[str, ...] = ()
    #: Whether a user's own cohort gets it only on request.
    opt_in: bool = False
    #: Says why it does not apply to a study, or nothing if it does.
    left_out: Callable[[Run], str] = lambda run: ""
    #: The analyst's notebook, if it is theirs.
    own: Path | None = None

    def source(self) -> str:
        """Return the book's notebook, as JSON."""
        return Path(NOTEBOOKS, f"{self.name}.ipynb").read_text(encoding="utf-8")


def _only_eigengenes(run: Run) -> str:
    return "every layer holds eigengenes already" if set(run.cohort.kinds.values()) <= {"eigengenes"} else ""


def _no_other_cohort(run: Run) -> str:
    return "" if run.parameters.replicate else "the study names no other cohort under `replicate`"


def _no_subgroups(run: Run) -> str:
    from salmonlib.analysis.chapters import subgroups

    return subgroups.left_out(run.cohort, run.parameters)


#: The chapters that differ from the defaults of `Chapter`.
_PARTICULARS = (
    Chapter("cohort", 2),
    Chapter("preprocessing", 3, left_out=_only_eigengenes),
    Chapter("training", 35),
    Chapter("comparisons", 35, ("training",)),
    Chapter("importance", 25, ("training",)),
    Chapter("enrichment", 6, ("importance",)),
    Chapter("markers", 18, ("training",)),
    Chapter("subgroups", 9, ("training",), left_out=_no_subgroups),
    Chapter("prediction", 6, ("training",)),
    Chapter("replication", 22, left_out=_no_other_cohort),
    Chapter("report", 5, ("training",)),
    Chapter("selection", 35, left_out=_only_eigengenes),
    Chapter("risk-classes", 27, ("selection", "training")),
    Chapter("drug-response", 55, opt_in=True),
    Chapter("drug-transfer", 14, ("drug-response",), opt_in=True),
    Chapter("salmon-2019", 22, opt_in=True),
    Chapter("malik-2021", 13, opt_in=True),
    Chapter("leakage", 11, opt_in=True),
)


def _listed() -> dict[str, Chapter]:
    toc, particulars = (
        yaml.safe_load(asset("book", "_toc.yml").read_bytes()),
        {c.name: c for c in _PARTICULARS},
    )
    pages = [entry["file"] for part in toc["parts"] for entry in part["chapters"]]
    return {
        name: particulars.get(name, Chapter(name)) for name in pages if (NOTEBOOKS / f"{name}.ipynb").exists()
    }


#: The pages of ``book/_toc.yml`` that are notebooks, in reading order.
CHAPTERS = _listed()


def named(names: Iterable[str], chapters: Mapping[str, Chapter]) -> list[Chapter]:
    """Return these chapters in reading order, or refuse a name that is none of them."""
    names = list(names)
    for name in names:
        if name not in chapters:
            raise InputError(f"There is no chapter {name!r}. {suggest(name, chapters)}")
    return [chapter for name, chapter in chapters.items() if name in names]


def choose(
    run: Run, names: Iterable[str], chapters: Mapping[str, Chapter]
) -> tuple[list[Chapter], dict[str, str]]:
    """Return the chapters to run, without names all that suit the study, and why any other is left out."""
    wanted = named(names, chapters) or [c for c in chapters.values() if run.study.builtin or not c.opt_in]
    left_out = {chapter.name: reason for chapter in wanted if (reason := chapter.left_out(run))}
    if len(left_out) == len(wanted):
        reasons = "; ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"None of these chapters applies to the study ({reasons}). Choose others.")
    return [chapter for chapter in wanted if chapter.name not in left_out], left_out


def assigned_names(cell: str) -> list[str]:
    """Return the names to which a cell of code gives values, in order."""
    try:
        lines = ast.parse(cell).body
    except SyntaxError:
        return []
    targets: list[ast.expr] = [
        line.target for line in lines if isinstance(line, ast.AnnAssign) and line.value
    ]
    targets += [target for line in lines if isinstance(line, ast.Assign) for target in line.targets]
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))

"""The book's chapters, and which of them a study gets."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from salmonlib.core.errors import InputError, suggest
from salmonlib.core.paths import asset

if TYPE_CHECKING:
    from salmonlib.analysis.run import Run

NOTEBOOKS = asset("notebooks")
QUICK_NOTICE = "*The `quick` preset is on: fewer repeats and smaller grids make these results rough.*"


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


def _always(run: "Run") -> bool:
    return True


def _has_features(run: "Run") -> bool:
    return any(kind != "eigengenes" for kind in run.cohort.kinds.values())


def _has_subgroups(run: "Run") -> bool:
    from salmonlib.analysis.chapters import subgroups

    return subgroups.applies(run)


@dataclass(frozen=True)
class Chapter:
    """One notebook. Its place in the book is in ``book/_toc.yml``."""

    name: str
    #: Its rough share of a cold build, by which the longest are started first.
    cost: int
    #: The chapter whose cached stages it reuses. Run side by side, it would only wait for them.
    after: str | None = None
    #: Whether a user's own cohort gets it only on request.
    opt_in: bool = False
    applies: Callable[["Run"], bool] = _always
    #: Why it is left out when it does not apply.
    otherwise: str = ""

    def source(self) -> str:
        """Return the notebook, as JSON."""
        return Path(NOTEBOOKS, f"{self.name}.ipynb").read_text(encoding="utf-8")


_EIGENGENES = "every layer holds eigengenes already"
#: In reading order.
CHAPTERS = {
    chapter.name: chapter
    for chapter in (
        Chapter("cohort", 5),
        Chapter("preprocessing", 6, applies=_has_features, otherwise=_EIGENGENES),
        Chapter("modules", 10),
        Chapter("training", 40),
        Chapter("comparisons", 90, "training"),
        Chapter("importance", 30, "training"),
        Chapter("enrichment", 10, "importance"),
        Chapter("subgroups", 30, "training", applies=_has_subgroups, otherwise="no column defines groups"),
        Chapter("prediction", 20, "training"),
        Chapter("report", 10, "training"),
        Chapter("selection", 40, applies=_has_features, otherwise=_EIGENGENES),
        Chapter("risk-classes", 40, "selection"),
        Chapter("drug-response", 80, opt_in=True),
        Chapter("drug-transfer", 30, "drug-response", opt_in=True),
        Chapter("salmon-2019", 60, opt_in=True),
        Chapter("malik-2021", 30, opt_in=True),
        Chapter("leakage", 10, opt_in=True),
    )
}


def named(names: Iterable[str]) -> list[Chapter]:
    """Return these chapters in reading order, or refuse a name that is none of them."""
    names = list(names)
    for name in names:
        if name not in CHAPTERS:
            raise InputError(f"There is no chapter {name!r}. {suggest(name, CHAPTERS)}")
    return [chapter for name, chapter in CHAPTERS.items() if name in names]


def choose(run: "Run", names: Iterable[str] = ()) -> tuple[list[Chapter], dict[str, str]]:
    """Return the chapters to run, by default all that suit the study, and why any other is left out."""
    wanted = named(names) or [c for c in CHAPTERS.values() if run.study.builtin or not c.opt_in]
    left_out = {chapter.name: chapter.otherwise for chapter in wanted if not chapter.applies(run)}
    if len(left_out) == len(wanted):
        reasons = "; ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"None of these chapters applies to the study ({reasons}). Choose others.")
    return [chapter for chapter in wanted if chapter.name not in left_out], left_out

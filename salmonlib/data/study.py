"""A study: a cohort, a title and parameters."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from salmonlib.data.builtin import BUILTIN
from salmonlib.data.cohort import Cohort


@dataclass(frozen=True)
class Study:
    source: str
    title: str
    builtin: str | None
    parameters: dict[str, Any] = field(default_factory=dict)

    def load(self) -> Cohort:
        return BUILTIN[self.source][1]()


def read_study(source: str | Path = "tcga-brca") -> Study:
    return Study(str(source), BUILTIN[str(source)][0], str(source))

"""The record of what was left out, or decided, while a cohort was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from salmonlib.data.cohort import DROPPED_COLUMNS, Origin
from salmonlib.data.readings import Written


@dataclass
class Ledger:
    """Becomes the cohort's ``Origin``. Notes and reasons may be published, so they hold no patient's id."""

    rows: list[tuple[str, str, str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scales: dict[str, str] = field(default_factory=dict)
    layers: dict[str, Written] = field(default_factory=dict)
    covariates: dict[str, Written] = field(default_factory=dict)

    def drop(self, what: str, ids: Iterable[object], source: str, reason: str) -> None:
        """Record that these patients, samples or features of a table are left out, and why."""
        self.rows += [(what, str(each), source, reason) for each in ids]

    def origin(self, **known: Any) -> Origin:
        """Return the record, with whatever else is known of the cohort."""
        dropped = pd.DataFrame(list(dict.fromkeys(self.rows)), columns=DROPPED_COLUMNS)
        return Origin(dropped=dropped, scales=self.scales, notes=tuple(dict.fromkeys(self.notes)), **known)

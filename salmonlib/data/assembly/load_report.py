"""The record of what was left out, or decided, while a cohort was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.assembly.readings import Written
from salmonlib.data.cohort import DROPPED_COLUMNS, Origin


@dataclass
class LoadReport:
    """Becomes the cohort's ``Origin``. Notes and reasons may be published, so they hold no patient's id."""

    dropped: list[tuple[str, str, str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scales: dict[str, str] = field(default_factory=dict)
    layers: dict[str, Written] = field(default_factory=dict)
    covariates: dict[str, Written] = field(default_factory=dict)
    #: The layers from which copies of the outcome have been removed.
    without_outcomes: set[str] = field(default_factory=set)
    scope: list[tuple[str, int]] = field(default_factory=list)

    def drop(self, what: str, ids: Iterable[object], source: str, reason: str) -> None:
        """Record that these patients, samples or features of a table are left out, and why."""
        self.dropped += [(what, str(each), source, reason) for each in ids]

    def add_layer(self, name: str, written: Written) -> None:
        """Record how a layer was read."""
        self.layers[name] = written
        self.scales[name] = written.reading.describe()
        repeats = written.values.columns[written.values.columns.duplicated()]
        self.drop("feature", repeats, name, "a repeat, merged with the feature's first copy")
        if written.reading.zeros_missing and (zeros := np.count_nonzero(written.values.to_numpy() == 0)):
            note = f"{zeros:,} zeros lie far below every other value, and were read as missing."
            self.notes.append(f"{name}: {note}")

    def origin(self, **known: Any) -> Origin:
        """Return the record, with whatever else is known of the cohort."""
        dropped = pd.DataFrame(list(dict.fromkeys(self.dropped)), columns=DROPPED_COLUMNS)
        notes = tuple(dict.fromkeys(self.notes))
        return Origin(dropped=dropped, scales=self.scales, notes=notes, scope=tuple(self.scope), **known)

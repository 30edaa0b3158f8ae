"""Who a cohort's patients are, in summary. A model keeps this, to be set beside a new cohort's."""

from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.cohort import Cohort
from salmonlib.stats.curves import still_followed

OTHER = "(other)"
COLUMNS = ["characteristic", "level", "count", "known", "median", "low", "high"]
_MOST_LEVELS = 14


def median_follow_up(time: np.ndarray, event: np.ndarray) -> float:
    """Return the month by which half would be censored had nobody died (Schemper and Smith 1996), or NaN."""
    months = np.unique(time)
    reached = months[still_followed(time, event, months) <= 0.5 + 1e-12]
    return float(reached[0]) if len(reached) else np.nan


def case_mix(cohort: Cohort) -> pd.DataFrame:
    """Summarise the patients, their outcomes, covariates and burdens. No row is a patient's.

    A category has a ``level`` and its ``count`` among the ``known`` values. A number has a ``median`` and
    a range from ``low`` to ``high``.
    """
    rows: list[dict[str, Any]] = [{"characteristic": "Patients", "count": len(cohort)}]
    if cohort.time is not None:
        time, event = cohort.outcome()
        rows += [
            {"characteristic": "Events", "count": event.sum(), "known": len(cohort)},
            {"characteristic": "Observed time (months)"} | _spread(time),
            {"characteristic": "Median follow-up (months)", "median": median_follow_up(time, event)},
        ]
    for table in (cohort.clinical, cohort.burdens):
        for name, column in table.items():
            rows += [{"characteristic": name} | row for row in _summary(column.dropna())]
    table = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:], float))
    return table.assign(level=[level if isinstance(level, str) else "" for level in table["level"]])


def is_continuous(column: pd.Series) -> bool:
    """Tell a measured number from a category, which may be coded as a few numbers."""
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > 5


def level_name(level: object) -> str:
    """Write a category, with no ``.0`` after one that is coded as a number."""
    return f"{level:g}" if isinstance(level, float) else str(level)


def _spread(values: np.ndarray) -> dict[str, Any]:
    return {"known": len(values), "median": np.median(values), "low": values.min(), "high": values.max()}


def _summary(known: pd.Series) -> list[dict[str, Any]]:
    if known.empty:
        return [{"known": 0}]
    if is_continuous(known):
        return [_spread(known.to_numpy(float))]
    counts = known.value_counts()
    common = counts[counts > 0].head(_MOST_LEVELS)
    common = common.sort_index(key=(lambda names: names.astype(str)) if known.dtype == object else None)
    levels = {level_name(level): count for level, count in common.items()}
    levels[OTHER] = len(known) - common.sum()
    return [{"level": level, "count": count, "known": len(known)} for level, count in levels.items() if count]

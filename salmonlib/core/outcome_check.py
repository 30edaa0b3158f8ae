"""The one check of times and events that every statistic and model relies on."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from salmonlib.core.errors import InputError
from salmonlib.core.matching import matched

DAYS_PER_MONTH = 30.4375


def check_outcome(time: ArrayLike, event: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return ``time`` as floats and ``event`` as booleans, both of shape (patients,). Durations become months."""
    time, event = matched(time=time, event=event)
    holds = pd.api.types.infer_dtype(np.ravel(time))
    if holds in ("datetime64", "datetime", "date"):
        raise InputError("`time` holds dates. Subtract the date on which follow-up began.")
    if holds in ("timedelta64", "timedelta"):
        time = pd.to_timedelta(np.ravel(time)).to_numpy() / np.timedelta64(1, "D") / DAYS_PER_MONTH
    try:
        times, events = np.asarray(time, dtype=float), np.asarray(event, dtype=float)
    except TypeError, ValueError:
        raise InputError("`time` must be numbers, and `event` must be 0/1 or True/False.") from None
    if times.ndim != 1 or times.shape != events.shape:
        raise InputError(
            f"`time` and `event` need one value per patient, not shapes {times.shape} and {events.shape}."
        )
    if not (np.isfinite(times) & (times >= 0)).all():
        raise InputError("`time` has missing or negative values: leave those patients out.")
    if not ((events == 0) | (events == 1)).all():
        raise InputError("`event` must be 1 or True for the event and 0 or False for censoring.")
    return times, events == 1

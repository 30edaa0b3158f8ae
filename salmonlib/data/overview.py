"""What was understood of a cohort's files, as plain values."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from salmonlib.data.assembly.covariates import describe
from salmonlib.data.cohort import Cohort


def overview(cohort: Cohort) -> dict[str, Any]:
    """Return the counts, follow-up in months, overlap, scales and everything dropped, ready for JSON."""
    covered = cohort.coverage()
    shared = covered.astype(int).T @ covered.astype(int)
    layers = {
        name: {
            "kind": cohort.kinds[name],
            "patients": int(covered[name].sum()),
            "features": table.shape[1],
            "first_features": list(table.columns[:3]),
            "range": [round(float(limit(table.to_numpy())), 3) for limit in (np.nanmin, np.nanmax)],
            "missing": round(float(np.isnan(table.to_numpy())[covered[name]].mean()), 4),
            "scale": cohort.origin.scales.get(name, ""),
            "shared_with": {other: int(count) for other, count in shared[name].items() if other != name},
            "lacking": list(cohort.patients[~covered[name]]),
        }
        for name, table in cohort.layers.items()
    }
    outcome: dict[str, Any] = dict.fromkeys(("events", "event_values", "endpoint", "follow_up_months"))
    if cohort.time is not None:
        outcome["events"] = int(cohort.event.sum())
        outcome["event_values"] = list(cohort.origin.event_values)
        outcome["endpoint"] = asdict(cohort.endpoint)
        outcome["follow_up_months"] = cohort.time.agg(["min", "median", "max"]).round(2).to_dict()
    return {
        "patients": len(cohort),
        "scope": [{"step": step, "patients": number} for step, number in cohort.origin.scope],
        "cancers": sorted(cohort.cancers().fillna("unknown").unique()),
        **outcome,
        "patients_with_every_layer": int(covered.all(axis=1).sum()),
        "layers": layers,
        "covariates": _columns(cohort.clinical),
        "burdens": _columns(cohort.burdens),
        "annotations": _columns(cohort.annotations),
        "dropped": cohort.origin.dropped.to_dict("records"),
        "notes": list(cohort.origin.notes),
    }


def _columns(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    described: dict[str, dict[str, Any]] = {}
    for name, column in table.items():
        described[name] = {"type": describe(column), "missing": int(column.isna().sum())}
        if column.dtype == "category":
            described[name]["counts"] = {str(k): n for k, n in column.value_counts(sort=False).items() if n}
        elif column.count():
            described[name]["range"] = [round(float(limit), 3) for limit in (column.min(), column.max())]
    return described

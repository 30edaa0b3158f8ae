"""Who has which layer. A model takes the others to be average in it, so they say nothing of its worth."""

import pandas as pd

from salmonlib.analysis.prose import Prose, count, escape, listing, p_value, sentences
from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.within import enough_events, having
from salmonlib.stats.curves import logrank_test, survival_at
from salmonlib.stats.difference import holm

#: The log-rank test's approximation fails on a smaller group.
_FEWEST_PATIENTS = 10


def comparable(cohort: Cohort) -> list[str]:
    """Return the layers that can be ranked on the same patients: the commonest, while enough have them all."""
    coverage = cohort.coverage()
    chosen: list[str] = []
    for name in coverage.sum().sort_values(ascending=False, kind="stable").index:
        if enough_events(cohort, having(cohort, [*chosen, name])):
            chosen.append(name)
    return [name for name in cohort.layers if name in chosen]


def comparable_finding(cohort: Cohort) -> Prose:
    """Say on whom the layers are ranked, unless that is everybody, and which cannot be."""
    layers = comparable(cohort)
    patients, others = having(cohort, layers), [name for name in cohort.layers if name not in layers]
    if len(layers) < 2:
        return Prose(
            f"Too few {escape(cohort.endpoint.events)} fall among patients who share layers to rank them."
        )
    return sentences(
        f"That is among the {len(patients):,} of {len(cohort):,} patients who have {listing(layers)}."
        if len(patients) < len(cohort)
        else "",
        f"Too few of those patients have {listing(others)} to include in that ranking." if others else "",
    )


def outcome_tests(cohort: Cohort, horizon: float) -> pd.DataFrame:
    """Compare the outcomes of those with and without each ``layer``, where both groups are large enough.

    Returns the ``risk_with`` and ``risk_without`` it by the horizon, the log-rank ``p``, and ``p_holm``.
    """
    (time, event), rows = cohort.outcome(), []
    for name, column in cohort.coverage().items():
        present = column.to_numpy()
        if min(present.sum(), (~present).sum()) >= _FEWEST_PATIENTS:
            risks = [1 - float(survival_at(time[part], event[part], horizon)) for part in (present, ~present)]
            rows.append((name, *risks, logrank_test(time, event, present)[1]))
    table = pd.DataFrame(rows, columns=["layer", "risk_with", "risk_without", "p"])
    return table.assign(p_holm=holm(table["p"]))


def outcome_finding(cohort: Cohort, horizon: float) -> Prose:
    """Say whether merely having a layer predicts the outcome. There is nothing to say if everybody has all."""
    lacking = (~cohort.coverage()).sum()
    tests = outcome_tests(cohort, horizon)
    parts = [
        f"Having {escape(row.layer)} {'predicts' if row.p_holm < 0.05 else 'does not clearly predict'} the outcome: "
        f"the risk of {escape(cohort.endpoint.event)} within {horizon:g} months is {row.risk_with:.0%} with it, and "
        f"{row.risk_without:.0%} in the {count(lacking[row.layer], 'patient')} without "
        f"({'adjusted ' if len(tests) > 1 else ''}log-rank {p_value(row.p_holm)})."
        for row in tests.itertuples()
    ]
    if (tests["p_holm"] < 0.05).any():
        parts.append(
            "So those who were measured are no random sample, and a result on them may not hold for the rest."
        )
    if untested := [name for name in lacking.index[lacking > 0] if name not in set(tests["layer"])]:
        parts.append(
            f"Too few patients lack, or have, {listing(untested)} to test whether that predicts the outcome."
        )
    return sentences(*parts)

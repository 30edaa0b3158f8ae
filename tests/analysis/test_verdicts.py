from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.verdicts import checked_verdict, verdict


@pytest.mark.parametrize(
    ("low", "high", "clause"),
    [(0.001, 0.1, "A is better than B"), (-0.001, 0.1, "inconclusive"), (-0.1, -0.001, "A is worse than B")],
)
def test_a_verdict_follows_the_interval(low, high, clause):
    assert clause in verdict(sl.Difference((low + high) / 2, low, high, 0.05), "A", "B")


@pytest.mark.parametrize(
    ("size", "ending"),
    [(200, "A is better than chance"), (1, "too few patients share a batch to check that within batches")],
)
def test_one_batch_or_a_batch_each_claims_nothing_within_batches(confounded, size, ending):
    batch = pd.DataFrame({"batch": (np.arange(200) // size).astype(str)}, confounded.patients)
    cohort = confounded.replace(annotations=batch)
    ridge = sl.cross_validate(sl.RidgeCox(components=2, inner_folds=2), cohort)
    assert checked_verdict(ridge, sl.cross_validate(sl.ClinicalCox(), cohort), "A").endswith(ending)


@pytest.mark.parametrize(("noise", "state"), [(0.1, "holds"), (100, "not confirmed")])
def test_a_gain_holds_within_batches_only_if_it_is_shown_there(confounded, noise, state):
    baseline = sl.cross_validate(sl.ClinicalCox(), confounded)
    table, rng = baseline.predictions, np.random.default_rng(0)
    risk = -np.log(confounded.time[table["patient"]].to_numpy() + 1) + rng.normal(0, noise, 200)
    result = replace(baseline, predictions=table.assign(risk=risk))
    assert sl.within_batches(result, baseline).state == state

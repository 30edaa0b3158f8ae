import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

from salmonlib.data.cohort import Cohort
from salmonlib.evaluation.batches import (
    batch_predictions,
    batch_scores,
    feature_association,
    outcome_association,
)
from salmonlib.stats.splits import make_splits


@pytest.fixture(scope="module")
def sites():
    """Ten sites that differ in hazard, and nothing else that does."""
    rng = np.random.default_rng(0)
    batch = pd.Series(np.arange(600) % 10)
    return Cohort({}, time=pd.Series(rng.exponential(np.exp(batch / 4))), event=rng.random(600) < 0.8), batch


def test_a_model_that_only_knows_the_site_scores_a_half_within_sites(sites):
    cohort, batch = sites
    table = batch_predictions(cohort, batch, make_splits(cohort.event, 5))
    noisy = table.assign(risk=table["risk"] + np.random.default_rng(1).normal(0, 0.1, len(table)))
    scores = batch_scores(cohort, {"batch": table, "omics": noisy}, batch).set_index(["model", "pairs"])
    assert scores.loc[("batch", "all"), "low"] > 0.6 and scores.loc[("omics", "all"), "low"] > 0.6
    assert scores.loc[("batch", "same batch"), "mean"] == 0.5
    assert scores.loc[("omics", "same batch"), "mean"] == pytest.approx(0.5, abs=0.05)
    assert (
        outcome_association(cohort, batch) < 1e-6 < outcome_association(cohort, pd.Series(batch.index // 60))
    )


def test_the_baseline_learns_nothing_from_test_patients_or_unseen_batches(sites):
    cohort, batch = sites
    train, test = make_splits(cohort.event, 5)[0]
    changed = cohort.replace(time=cohort.time.mask(cohort.patients.isin(test), 0.01))
    assert batch_predictions(cohort, batch, [(train, test)]).equals(
        batch_predictions(changed, batch, [(train, test)])
    )
    assert (batch_predictions(cohort, batch, make_splits(cohort.event, 5, groups=batch))["risk"] == 0).all()


def test_association_equals_analysis_of_variance(sites):
    _, batch = sites
    noise = np.random.default_rng(2).normal(size=600)
    features = pd.DataFrame({"clean": noise, "marked": noise + batch / batch.std(), "flat": 1.0})
    table = feature_association(features, batch).set_index("feature")
    assert table["explained"].to_dict() == pytest.approx({"marked": 0.5, "clean": 0}, abs=0.06)
    assert table.loc["clean", "p"] == pytest.approx(f_oneway(*(noise[batch == k] for k in range(10))).pvalue)


def test_tiny_batches_give_no_association(sites):
    cohort, _ = sites
    batch = pd.Series(np.arange(600) // 2)
    assert feature_association(cohort.time.to_frame(), batch).empty
    assert outcome_association(cohort, batch) == 1

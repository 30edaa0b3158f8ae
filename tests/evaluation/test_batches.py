import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import salmonlib as sl
from salmonlib.evaluation.batches import batch_predictions
from salmonlib.stats.splits import make_splits


def with_batches(cohort, batch):
    return cohort.replace(annotations=pd.DataFrame({"batch": batch}))


@pytest.fixture(scope="module")
def sites():
    """Ten sites that differ in hazard, and one covariate that does little but tell the site."""
    rng = np.random.default_rng(0)
    batch = pd.Series(np.arange(600) % 10)
    time, event = pd.Series(rng.exponential(np.exp(batch / 4))), rng.random(600) < 0.8
    clinical = pd.DataFrame({"marker": batch + rng.normal(0, 0.1, 600)})
    return with_batches(sl.Cohort({}, clinical, time, event), batch), batch


def test_a_model_that_only_knows_the_site_scores_a_half_within_sites(sites):
    cohort, _ = sites
    result = sl.cross_validate(sl.ClinicalCox(), cohort)
    scores = sl.batch_concordance({"marker": result}).set_index(["model", "pairs"])
    assert scores.loc[("Batch only", "all"), "low"] > 0.6 and scores.loc[("marker", "all"), "low"] > 0.6
    assert scores.loc[("marker", "same batch"), "mean"] == pytest.approx(0.5, abs=0.05)
    with pytest.raises(sl.InputError, match="same folds"):
        sl.batch_concordance(result, sl.cross_validate(sl.ClinicalCox(), cohort, seed=1))


def test_only_the_true_sites_go_with_the_outcome(sites):
    cohort, batch = sites
    true, other = (
        sl.batch_effects(cohort.clinical, with_batches(cohort, each)).outcome_p
        for each in (batch, batch.index // 60)
    )
    assert true < 1e-6 < other


def test_the_baseline_learns_nothing_from_test_patients_or_unseen_batches(sites):
    cohort, batch = sites
    train, test = make_splits(cohort.event, 5)[0]
    changed = cohort.replace(time=cohort.time.mask(cohort.patients.isin(test), 0.01))
    assert batch_predictions(cohort, batch, [(train, test)]).equals(
        batch_predictions(changed, batch, [(train, test)])
    )
    assert (batch_predictions(cohort, batch, make_splits(cohort.event, 5, groups=batch))["risk"] == 0).all()


def test_association_equals_analysis_of_variance(sites):
    cohort, batch = sites
    noise = np.random.default_rng(2).normal(size=600)
    features = pd.DataFrame({"clean": noise, "marked": noise + batch / batch.std(), "flat": 1.0})
    table = sl.batch_effects(features[::-1], cohort).features.set_index("feature")
    assert table["explained"].to_dict() == pytest.approx({"marked": 0.5, "clean": 0}, abs=0.06)
    assert table.loc["clean", "p"] == pytest.approx(f_oneway(*(noise[batch == k] for k in range(10))).pvalue)


def test_tiny_batches_give_no_association(sites):
    cohort, _ = sites
    features, p = sl.batch_effects(cohort.time.to_frame(), with_batches(cohort, np.arange(600) // 2))
    assert features.empty and p == 1

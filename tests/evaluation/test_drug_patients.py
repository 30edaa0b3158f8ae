import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from salmonlib.evaluation.drug_patients import against_baselines, by_treatment


@pytest.fixture
def treated():
    score = np.random.default_rng(0).normal(size=40)
    table = pd.DataFrame({"patient": range(40), "drug": "a", "responded": np.arange(40) < 30})
    return table.assign(score=score + table["responded"], called=np.arange(40) >= 10, mean_called=False)


def test_counts_accuracies_and_wilsons_interval(treated):
    row = by_treatment(treated).iloc[0]
    assert row[["patients", "responders", "called"]].to_list() == [40, 30, 30]
    assert row[["accuracy", "drug_mean", "always"]].to_list() == [0.5, 0.25, 0.75]
    assert (row["low"], row["high"]) == pytest.approx((0.352, 0.648), abs=1e-3)


def test_the_auc_compares_patients_within_a_drug_only(treated):
    other = treated.assign(patient=range(40, 80), drug="b", responded=True, score=99.0)
    found = against_baselines(pd.concat([treated, other]))
    assert found["auc"].mean + 0.5 == pytest.approx(roc_auc_score(treated["responded"], treated["score"]))


def test_a_second_drug_in_the_same_regimen_adds_no_certainty(treated):
    once, twice = (against_baselines(t) for t in (treated, pd.concat([treated, treated.assign(drug="b")])))
    assert (once["always"].mean, once["always"].verdict) == (-0.25, "worse")
    for name in once:
        assert twice[name] == pytest.approx(once[name])

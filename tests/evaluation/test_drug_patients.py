import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import salmonlib as sl

#: Each drug's threshold is 0, and its mean is above that.
MEASURED = pd.DataFrame({"a": [-1.0, 1, 1], "b": [-1.0, 1, 1]})
RECORDS = pd.DataFrame({"patient": range(40), "drug": "a", "responded": np.arange(40) < 30})


@pytest.fixture
def predicted():
    """Patients 10 to 39 are called sensitive."""
    ln_ic50 = np.random.default_rng(0).uniform(0.1, 1, 80) * np.where(np.arange(80) < 10, 1, -1)
    return pd.DataFrame({"a": ln_ic50, "b": ln_ic50})


def test_counts_accuracies_and_wilsons_interval(predicted):
    row = sl.validate_drugs(predicted[::-1], MEASURED, RECORDS).scores.iloc[0]
    assert row[["patients", "responders", "called"]].to_list() == [40, 30, 30]
    assert row[["accuracy", "drug_mean", "always"]].to_list() == [0.5, 0.25, 0.75]
    assert (row["low"], row["high"]) == pytest.approx((0.352, 0.648), abs=1e-3)


def test_the_auc_compares_patients_within_a_drug_only(predicted):
    other = RECORDS.assign(patient=range(40, 80), drug="b", responded=True)
    gains = sl.validate_drugs(predicted.assign(b=-99.0), MEASURED, pd.concat([RECORDS, other])).gains
    assert gains["auc"].mean + 0.5 == pytest.approx(roc_auc_score(RECORDS["responded"], -predicted["a"][:40]))


def test_a_second_drug_in_the_same_regimen_adds_no_certainty(predicted):
    once = sl.validate_drugs(predicted, MEASURED, RECORDS).gains
    twice = sl.validate_drugs(predicted, MEASURED, pd.concat([RECORDS, RECORDS.assign(drug="b")])).gains
    assert (once["always"].mean, once["always"].verdict) == (-0.25, "worse")
    for name in once:
        assert twice[name] == pytest.approx(once[name])


def test_a_test_takes_five_patients_with_each_outcome(predicted):
    assert sl.validate_drugs(predicted, MEASURED, RECORDS[:35]).gains
    assert not sl.validate_drugs(predicted, MEASURED, RECORDS[:34]).gains


def test_treatments_without_a_prediction_are_left_out(predicted):
    records = pd.concat([RECORDS, RECORDS.assign(drug="unscreened"), RECORDS.assign(patient="unknown")])
    assert len(sl.validate_drugs(predicted, MEASURED, records).treatments) == 40
    assert sl.validate_drugs(predicted, MEASURED).scores.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"records": RECORDS.drop(columns="drug")}, "lacks the columns drug"),
        ({"records": RECORDS.assign(responded="no")}, "must be True or False"),
        ({"threshold": "kmean"}, "kmeans"),
    ],
)
def test_bad_input_is_refused(predicted, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.validate_drugs(predicted, MEASURED, **options)

import pytest

import salmonlib as sl


def test_the_net_benefit_counts_the_held_out_patients_who_are_flagged(cohort):
    cohort = cohort.replace(event=cohort.event | True)
    result = sl.cross_validate(sl.ClinicalCox(), cohort, repeats=2, horizon=30)
    flagged = result.predictions.query("probability >= 0.4")
    right, wrong = (flagged["time"] <= 30).sum(), (flagged["time"] > 30).sum()
    benefit = sl.decision_curve(result).set_index(["strategy", "threshold"])["net_benefit"]
    assert 0 < len(flagged) < 320
    assert benefit["Clinical only", 0.4] == pytest.approx((right - wrong * 0.4 / 0.6) / 320)


def test_results_need_one_horizon_and_the_same_patients(cohort):
    def judged(patients, horizon):
        return sl.cross_validate(sl.ClinicalCox(), cohort.subset(cohort.patients[:patients]), horizon=horizon)

    for results in ([judged(160, None)], [judged(160, 30), judged(160, 60)]):
        with pytest.raises(sl.InputError, match="one horizon"):
            sl.decision_curve(*results)
    with pytest.raises(sl.InputError, match="same patients"):
        sl.decision_curve(judged(160, 30), judged(100, 30))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from salmonlib.stats.difference import Difference, bootstrapped, corrected_test, holm, holm_verdicts


def test_is_the_paired_t_test_with_a_wider_error():
    differences = np.linspace(-0.02, 0.06, 15)
    plain, theirs = corrected_test(differences, 0), stats.ttest_1samp(differences, 0)
    assert (plain.low, plain.high, plain.p) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))
    corrected = corrected_test(differences, 0.2)
    assert corrected.p == pytest.approx(2 * stats.t.sf(theirs.statistic / np.sqrt(1 + 15 / 4), 14))
    assert (plain.verdict, corrected.verdict) == ("better", "inconclusive")
    assert corrected_test(-differences, 0).verdict == "worse"


@pytest.mark.parametrize("differences", [[0, 0, 0], [0.3, np.nan], []])
def test_no_evidence_is_inconclusive(differences):
    result = corrected_test(differences, 0.2)
    assert (result.verdict, result.p) == ("inconclusive", 1)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_lies_between_the_raw_values_and_bonferroni(p):
    assert (np.array(p) <= holm(p)).all()
    assert (holm(p) <= np.minimum(1, len(p) * np.array(p))).all()


def test_a_verdict_must_survive_the_adjustment():
    table = holm_verdicts(
        [Difference(1, 0.1, 1.9, 0.03), Difference(-2, -3, -1, 0.001), Difference(0, -1, 1, 0.9)]
    )
    assert table["verdict"].tolist() == ["inconclusive", "worse", "inconclusive"]


def test_few_resamples_can_still_show_a_clear_difference():
    noise = np.random.default_rng(0).normal(size=(2, 101))
    table = holm_verdicts([bootstrapped(6 + noise[0]), *[bootstrapped(noise[1])] * 11])
    assert table["verdict"].tolist() == ["better"] + ["inconclusive"] * 11


def test_a_detectable_difference_is_found_four_times_out_of_five():
    rng = np.random.default_rng(0)
    size = np.mean([corrected_test(rng.normal(size=30), 0).detectable for _ in range(200)])
    found = [corrected_test(rng.normal(size, 1, 30), 0).verdict == "better" for _ in range(1000)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.04)

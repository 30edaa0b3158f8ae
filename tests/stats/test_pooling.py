import numpy as np
import pytest
from scipy import stats

from salmonlib.stats.pooling import pool

# The log risk ratios of thirteen trials of BCG vaccine (Colditz et al. 1994), from their counts.
VACCINATED = np.array([4, 6, 3, 62, 33, 180, 8, 505, 29, 17, 186, 5, 27])
OF_VACCINATED = np.array([123, 306, 231, 13598, 5069, 1541, 2545, 88391, 7499, 1716, 50634, 2498, 16913])
CONTROLS = np.array([11, 29, 11, 248, 47, 372, 10, 499, 45, 65, 141, 3, 29])
OF_CONTROLS = np.array([139, 303, 220, 12867, 5808, 1451, 629, 88391, 7277, 1665, 27338, 2341, 17854])


def test_the_bcg_trials_give_the_known_random_effects_figures():
    log_ratios = np.log(VACCINATED / OF_VACCINATED / (CONTROLS / OF_CONTROLS))
    variances = 1 / VACCINATED - 1 / OF_VACCINATED + 1 / CONTROLS - 1 / OF_CONTROLS
    found = pool(log_ratios, np.sqrt(variances))
    assert [np.log(found.ratio), found.tau**2, found.i_squared] == pytest.approx(
        [-0.7141, 0.3088, 0.9212], abs=1e-4
    )


def test_with_equal_errors_the_interval_is_student_s():
    values = [0.1, 0.9, 0.4, -0.3]
    found, theirs = pool(values, [0.1] * 4), stats.ttest_1samp(values, 0)
    assert np.log([found.low, found.high]) == pytest.approx(theirs.confidence_interval())
    assert found.p == pytest.approx(theirs.pvalue)


def test_cohorts_that_happen_to_agree_get_no_narrower_interval_than_their_errors_allow():
    assert np.log(pool([0.3, 0.3, 0.3001], [0.2] * 3).low) == pytest.approx(
        0.3 - 1.96 * 0.2 / 3**0.5, abs=1e-3
    )


@pytest.mark.parametrize("cohorts", [1, 2, 6])
def test_the_interval_covers_the_truth(cohorts):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        errors = rng.uniform(0.1, 0.2, cohorts)
        found = pool(rng.normal(0, np.hypot(errors, 0.15 * (cohorts > 1))), errors)
        covered.append(found.low < 1 < found.high)
    assert 0.93 < np.mean(covered) < 1

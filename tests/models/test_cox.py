import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter

pytest.importorskip("sksurv")
from scipy.special import logsumexp
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.linear_model.coxph import CoxPHOptimizer
from sksurv.util import Surv

from salmonlib import ClinicalCox, Cohort
from salmonlib.models.cox import fit_cox, log_evidence, newton, partial_likelihood
from salmonlib.models.solvers.risk_sets import risk_sets
from salmonlib.models.solvers.training_loop import Batch, cox_gradient


def tied(seed, patients=80):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, 3))
    time = np.minimum(np.floor(rng.exponential(6 * np.exp(-0.7 * x[:, 0]))), 12)
    return x, time, (rng.random(patients) < 0.7) | (np.arange(patients) == 0)


@given(st.integers(0, 10**6), st.integers(2, 60), st.sampled_from(["efron", "breslow"]))
def test_loss_and_gradient_equal_scikit_survival_whatever_the_padding(seed, patients, ties):
    x, time, event = tied(seed, patients)
    at, sets = np.array([0.4, -0.8, 0.1]), risk_sets(time, event, ties)
    padded = np.vstack([np.full((1, 3), 9.0), x[sets.order], np.full((5, 3), -7.0)])
    batch = Batch(np.float32(padded), patients, sets.deaths + 1, sets.last + 1, sets.before + 1, sets.tied)
    risk, gradient = np.float32(padded @ at), np.empty(len(padded), np.float32)
    cox_gradient(risk, batch, gradient)
    theirs = CoxPHOptimizer(x, event, time, np.zeros(3), ties)
    theirs.update(at)
    assert gradient @ padded == pytest.approx(theirs.gradient, abs=1e-6)
    assert partial_likelihood(x @ at, time, event, ties) == pytest.approx(
        -patients * theirs.nlog_likelihood(at)
    )


@pytest.mark.parametrize("seed", range(3))
def test_coefficients_equal_lifelines_and_with_ridge_scikit_survival(seed):
    x, time, event = tied(seed)
    theirs = CoxPHFitter().fit(pd.DataFrame(x).assign(time=time, event=event), "time", "event")
    assert fit_cox(x, time, event) == pytest.approx(theirs.params_.to_numpy(), abs=1e-4)
    ridge = np.array([0.1, 5, 40])
    theirs = CoxPHSurvivalAnalysis(ridge, ties="efron").fit(x, Surv.from_arrays(event, time))
    assert fit_cox(x, time, event, ridge) == pytest.approx(theirs.coef_, abs=1e-5)


def test_survival_curves_equal_scikit_survival():
    x, time, event = tied(0)
    cohort = Cohort({}, pd.DataFrame(x, columns=list("abc")), time, event)
    theirs = CoxPHSurvivalAnalysis(ties="efron").fit(x, Surv.from_arrays(event, time))
    survival = ClinicalCox(ridge=0).fit(cohort).predict_survival(cohort, [0, 3.5, 12, 13])
    np.testing.assert_allclose(
        survival.iloc[:, :3], [f([0, 3.5, 12]) for f in theirs.predict_survival_function(x)], atol=1e-5
    )
    assert survival[13].isna().all()


def test_collinear_and_constant_covariates_change_nothing(cohort):
    awkward = cohort.replace(clinical=cohort.clinical.assign(months=cohort.clinical["age"] * 12, one=0.1))
    expected = ClinicalCox(ridge=0).fit(cohort).predict(cohort)
    np.testing.assert_allclose(ClinicalCox(ridge=0).fit(awkward).predict(awkward), expected, atol=1e-5)


def test_laplace_s_evidence_is_near_the_integral():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 2))
    time, event = rng.exponential(np.exp(-0.5 * x[:, 0])).round(1), rng.random(120) < 0.7
    mean, sd = np.array([0.25, 0]), np.array([0.15, 0.8])
    fit = newton(x, risk_sets(time, event), sd**-2, mean)
    draws = rng.normal(mean, sd, (40_000, 2))
    likelihoods = partial_likelihood(draws @ x.T, time, event)
    assert log_evidence(fit, sd**-2) == pytest.approx(logsumexp(likelihoods) - np.log(len(draws)), abs=0.05)

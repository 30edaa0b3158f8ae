import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import salmonlib as sl
from salmonlib.data.datasets import oncolnc
from salmonlib.features.prior import PRIOR
from salmonlib.models.salmon.prior import pan_cancer_prior

QUICK = {"epochs": 5, "inner_folds": 2, "ensemble": 1}


@pytest.fixture(scope="module")
def colon(downloads):
    cohort = sl.load_cohort("tcga-coadread")
    return cohort.replace(layers={"mrna": cohort.layers["mrna"].iloc[:, :400]})


@pytest.fixture(scope="module")
def model(colon):
    return sl.Salmon(**QUICK).fit(colon)


def renamed(cohort, cancer):
    ids = pd.Index([f"P{k}" for k in range(len(cohort))])
    parts = (
        part.set_axis(ids) for part in (cohort.layers["mrna"], cohort.clinical, cohort.time, cohort.event)
    )
    return sl.Cohort({"mrna": next(parts)}, *parts, cancer=cancer)


def prior_of(cohort, **keys):
    return pan_cancer_prior(cohort, cohort.layers, **keys)


def test_a_weight_is_the_mean_standardised_z_score_of_the_other_cancers(colon):
    scores = []
    for path in Path(os.environ["SALMONLIB_MIRROR"], "oncolnc").glob("*.txt"):
        gene, coefficient, p = np.loadtxt(path).T
        z = stats.zscore(np.sign(coefficient) * stats.norm.isf(p / 2))
        if path.stem not in ("COAD", "READ"):
            scores.append([z[gene == entrez].sum() for entrez in (6790, 596)])
    assert len(scores) == 19
    assert prior_of(colon).weights[["AURKA", "BCL2"]].tolist() == pytest.approx(
        np.mean(scores, axis=0), abs=0.005
    )


@pytest.mark.parametrize("cancer", [None, "other", "KIRC"])
def test_barcodes_override_the_cancer(colon, cancer):
    prior = prior_of(colon.replace(cancer=cancer))
    assert prior.left_out == ["COAD", "READ"] and len(prior.cancers) == 19
    assert prior.weights.equals(prior_of(colon).weights)


@pytest.mark.parametrize(
    ("cancer", "left_out"),
    [("read", "COAD READ"), ("LGG", "GBM LGG"), ("KICH", "KIRC KIRP"), ("LUAD", "LUAD LUSC"), ("other", "")],
)
def test_renamed_patients_leave_out_the_tissue_that_is_named(colon, cancer, left_out):
    prior = prior_of(renamed(colon, cancer))
    assert prior.left_out == left_out.split() and len(prior.cancers) == 21 - len(prior.left_out)


def test_the_own_cancer_s_regressions_cannot_move_a_risk(colon, model, monkeypatch):
    z = oncolnc.load_oncolnc()
    monkeypatch.setattr(oncolnc, "load_oncolnc", lambda: z.assign(COAD=-z["COAD"], READ=0.0))
    for cohort in (colon.replace(cancer="KIRC"), renamed(colon, "COAD")):
        np.testing.assert_allclose(
            sl.Salmon(**QUICK).fit(cohort).predict(cohort), model.predict(colon), atol=1e-12
        )
    monkeypatch.setattr(oncolnc, "load_oncolnc", lambda: z.assign(KIRC=-z["KIRC"]))
    assert not np.allclose(sl.Salmon(**QUICK).fit(colon).predict(colon), model.predict(colon))


def test_without_barcodes_or_a_cancer_it_is_off(colon):
    unknown = renamed(colon, None)
    fitted = sl.Salmon(**QUICK).fit(unknown)
    assert not fitted.prior_ and "cancer is unknown" in fitted.prior_.reason
    np.testing.assert_array_equal(
        fitted.predict(unknown), sl.Salmon(prior=False, **QUICK).fit(colon).predict(colon)
    )


def test_it_needs_a_hundred_known_genes(colon):
    known = prior_of(colon).weights.index
    for number in (99, 100):
        mrna = colon.layers["mrna"].rename(
            columns={gene: f"probe {k}" for k, gene in enumerate(known[number:])}
        )
        assert bool(prior_of(colon.replace(layers={"mrna": mrna}))) == (number == 100)


def test_a_failed_download_is_told_and_its_fit_is_not_recalled_later(colon, model, monkeypatch, tmp_path):
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("salmonlib.core.cache._in_use", None)
    sl.use_cache()
    with monkeypatch.context() as offline:
        offline.setenv("SALMONLIB_MIRROR", str(tmp_path))
        with pytest.warns(UserWarning, match="without the pan-cancer prior.*salmonlib fetch oncolnc"):
            fitted, result = sl.Salmon(**QUICK).fit(colon), sl.cross_validate(sl.Salmon(**QUICK), colon, 2)
        assert fitted.prior_.unavailable and "without the pan-cancer prior" in repr(result)
        model.save(tmp_path / "model")
        assert sl.load_model(tmp_path / "model").predict(colon).equals(model.predict(colon))
    assert sl.Salmon(**QUICK).fit(colon).prior_ and sl.cross_validate(sl.Salmon(**QUICK), colon, 2).prior


def test_contributions_and_importance_follow_genes_through_the_prior(colon, model):
    effects, features = model.contributions(colon), model.design_.layers["mrna"]
    assert effects[PRIOR, PRIOR].std() > 0.01
    members = features.modules_["module_1"]
    mrna = colon.layers["mrna"].astype(float)
    mrna[features.columns[members]] = features.standardiser_.applied.mean[members]
    average = model.risk(model.design_.matrix(colon.replace(layers={"mrna": mrna})))
    np.testing.assert_allclose(effects["mrna", "module_1"], model.predict(colon) - average, atol=1e-5)
    ranking = sl.rank_inputs(sl.cross_validate(model, colon, 2), permutations=2)
    assert ranking.query("kind == 'prior'")["name"].tolist() == [PRIOR]


def test_validation_refuses_a_cancer_that_is_in_the_prior(colon, model):
    stomach = sl.load_cohort("tcga-stad")
    with pytest.raises(sl.InputError, match=r"prior_without=\['STAD'\]"):
        sl.validate(model, stomach.replace(cancer="COAD"), standardise=True)
    without = sl.Salmon(prior_without=["STAD"], **QUICK).fit(colon)
    assert without.prior_.left_out == ["COAD", "READ", "STAD"]
    assert len(sl.validate(without, stomach, standardise=True, bootstraps=50).predictions) > 300


def test_replication_leaves_out_both_cancers(colon, monkeypatch):
    stomach, z = sl.load_cohort("tcga-stad"), oncolnc.load_oncolnc()
    others = {"barcodes": stomach, "unknown": renamed(stomach, None)}
    before = sl.replicate(sl.Salmon(**QUICK), colon, others).cohorts
    assert before["prior"].tolist() == [True, False]
    monkeypatch.setattr(oncolnc, "load_oncolnc", lambda: z.assign(STAD=-z["STAD"], COAD=-z["COAD"]))
    after = sl.replicate(sl.Salmon(**QUICK), colon, others).cohorts
    np.testing.assert_allclose(after["ratio"], before["ratio"], rtol=1e-10)


def test_noise_costs_little_although_the_prior_is_on(make_cohort, colon):
    def named(cohort):
        mrna = cohort.layers["mrna"].set_axis(colon.layers["mrna"].columns[:150], axis=1)
        return cohort.replace(layers={"mrna": mrna}, cancer="other")

    new, losses = named(make_cohort(1000, effect=0, seed=9, genes=150)), []
    for seed in range(6):
        fitted = sl.Salmon().fit(named(make_cohort(200, effect=0, seed=seed, genes=150)))
        assert fitted.prior_
        risks = [each.risk(each.design_.matrix(new)) for each in (fitted.clinical_, fitted)]
        losses.append(np.subtract(*sl.concordance_index(new.time, new.event, risks)))
    assert np.mean(losses) < 0.01

import salmonlib as sl


def test_the_kept_features_are_those_that_a_model_keeps(make_cohort):
    cohort = make_cohort(genes=250)
    mrna = cohort.layers["mrna"].assign(g249=1.0)[60:]
    cohort, shares = cohort.replace(layers={"mrna": mrna}, filtered=[]), {"mean_filter": 0.1}
    features = sl.filter_features(cohort, **shares).set_index("feature")
    assert features["status"]["g249"] == "constant"
    assert set(features.query("status == 'low mean'").index) == set(mrna.mean()[:249].nsmallest(24).index)
    kept = features.query("status == 'kept'").index.tolist()
    assert kept == sl.find_modules(cohort, **shares).background("mrna")

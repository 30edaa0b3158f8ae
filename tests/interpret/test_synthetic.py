import salmonlib as sl


def test_the_profile_is_nobody_and_each_seed_gives_other_omics(cohort):
    first, second = (sl.synthetic_patient(cohort, seed=seed) for seed in (0, 1))
    for others in (cohort, second):
        assert (others.layers["mrna"] - first.layers["mrna"].iloc[0]).abs().mean(axis=1).min() > 0.7
    assert first.clinical.equals(second.clinical)
    assert first.clinical["age"].item() == cohort.clinical["age"].quantile(0.75, "higher")


def test_a_draw_fits_a_model_of_skewed_values(make_cohort):
    cohort = make_cohort(genes=400)
    amounts = 2 ** cohort.layers["mrna"]
    cohort = cohort.replace(layers={"mrna": (amounts - amounts.mean()) / amounts.std()})
    model = sl.RidgeCox(strengths=[0.4]).fit(cohort)
    assert [model.reasons(sl.synthetic_patient(cohort, seed=seed)).item() for seed in range(5)] == [""] * 5

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from scipy import stats

import salmonlib as sl

RATIO = ["ratio", "low", "high", "p"]


@pytest.fixture(scope="module")
def tied(cohort):
    """Many tied times, gaps in a gene, and mutations: common, rare, and in survivors only."""
    rng, mrna = np.random.default_rng(0), cohort.layers["mrna"].rename(columns={"g0": "TP53", "g1": "ERBB2"})
    mrna.loc[rng.random(len(mrna)) < 0.3, "ERBB2"] = np.nan
    calls = {"TP53": rng.poisson(0.5, len(mrna)), "RARE": np.arange(len(mrna)) < 4}
    calls["SAFE"] = ~cohort.event & (rng.random(len(mrna)) < 0.3)
    layers = {"mrna": mrna, "mutation": pd.DataFrame(calls, cohort.patients, dtype=float)}
    return cohort.replace(layers=layers, time=(cohort.time / 12).round())


def by_lifelines(cohort, **columns):
    frame = pd.DataFrame(columns).assign(time=cohort.time, event=cohort.event).dropna().astype(float)
    return CoxPHFitter().fit(frame, "time", "event", fit_options={"precision": 1e-12, "r_precision": 1e-14})


def first_ratio(fitter):
    return fitter.summary.iloc[0][["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]].tolist()


def covariates(cohort):
    return {"age": cohort.clinical["age"], "grade": cohort.clinical["grade"] == "low"}


@pytest.mark.parametrize(("name", "layer"), [("TP53", "mrna"), ("ERBB2", "mrna"), ("TP53", "mutation")])
def test_ratios_are_those_of_lifelines(tied, name, layer):
    values = tied.layers[layer][name]
    x = values > 0 if layer == "mutation" else values / values.std()
    (row,) = sl.hazard_ratios(tied, f"{name} ({layer})").to_dict("records")
    alone, adjusted = by_lifelines(tied, x=x), by_lifelines(tied, x=x, **covariates(tied))
    assert [row[key] for key in RATIO] == pytest.approx(first_ratio(alone), rel=1e-4)
    assert [row[f"adjusted_{key}"] for key in RATIO] == pytest.approx(first_ratio(adjusted), rel=1e-3)
    assert (row["patients"], row["events"]) == (values.count(), tied.event[values.notna()].sum())


def test_adjusting_for_a_score_takes_the_patients_who_have_it(tied):
    x, other = (tied.layers["mrna"][name] for name in ("g20", "ERBB2"))
    row = sl.hazard_ratios(tied, "g20", adjust_for=other[::-1]).iloc[0]
    expected = by_lifelines(tied, x=x / x.std(), other=other, **covariates(tied))
    assert row[[f"adjusted_{key}" for key in RATIO]].tolist() == pytest.approx(
        first_ratio(expected), rel=1e-3
    )


def test_every_feature_is_tested_and_the_rate_counts_those_with_a_ratio(tied):
    table = sl.hazard_ratios(tied).set_index("marker")
    assert len(table) == 63
    assert table.index[table["ratio"].isna()].tolist() == ["RARE", "SAFE"]
    known = table.dropna()
    assert known["adjusted_q"].tolist() == pytest.approx(stats.false_discovery_control(known["adjusted_p"]))


def test_a_copy_of_a_covariate_has_no_adjusted_ratio(cohort):
    row = sl.hazard_ratios(cohort, cohort.clinical["age"] * 2).iloc[0]
    assert row["ratio"] > 1 and np.isnan(row["adjusted_ratio"])


@given(st.floats(0.01, 1e4), st.floats(-1e4, 1e4), st.integers(0, 99))
def test_units_and_order_do_not_matter_and_a_sign_inverts(cohort, scale, shift, seed):
    x = cohort.layers["mrna"]["g3"]
    scores = {"x": x, "y": (shift - scale * x).sample(frac=1, random_state=seed)}
    ratios = sl.hazard_ratios(cohort, scores)["adjusted_ratio"]
    assert ratios[0] * ratios[1] == pytest.approx(1, rel=1e-4)


def test_names_are_found_as_people_type_them(tied):
    table = sl.hazard_ratios(tied, [" tp53", "Her2", "TP53 (MUTATION)"])
    assert table[["marker", "layer", "unit"]].to_numpy().tolist() == [
        ["TP53", "mrna", "per SD"],
        ["TP53", "mutation", "mutated vs not"],
        ["ERBB2", "mrna", "per SD"],
    ]
    with pytest.raises(sl.InputError, match=r"'TP35' is not among .* Did you mean 'TP53'"):
        sl.hazard_ratios(tied, ["TP35"])
    with pytest.raises(sl.InputError, match="cohort's ids"):
        sl.hazard_ratios(tied, pd.Series(["TP53"]))


def test_the_planted_module_leads_under_its_one_name(cohort):
    modules = sl.find_modules(cohort)
    best = sl.hazard_ratios(cohort, modules).nsmallest(1, "adjusted_p").iloc[0]
    assert best["marker"] == "mrna 1" and best["adjusted_low"] > 1
    loadings = modules.loadings.query("layer == 'mrna' and module == 'module_1'").set_index("gene")["loading"]
    genes = cohort.layers["mrna"][loadings.index]
    assert (
        np.corrcoef(stats.zscore(genes) @ loadings, modules.eigengenes["mrna", "module_1"])[0, 1] > 0.999999
    )
    assert (loadings**2).sum() == pytest.approx(1) and loadings.abs().is_monotonic_decreasing


def test_curves_are_cut_at_the_median_or_by_mutation(tied):
    figure = sl.plot.marker_curves(tied, "TP53").figure
    carriers = (tied.layers["mutation"]["TP53"] > 0).sum()
    assert [{text.get_text() for text in axes.get_legend().texts} for axes in figure.axes] == [
        {"low (80)", "high (80)"},
        {f"mutated ({carriers})", f"not mutated ({160 - carriers})"},
    ]


def test_subgroups_take_the_mutation_before_the_gene(tied):
    groups = sl.make_subgroups(tied, "tp53")
    assert groups.name == "TP53 (mutation)"
    assert (groups == "mutated").equals((tied.layers["mutation"]["TP53"] > 0).rename(groups.name))
    halves = sl.make_subgroups(tied, "ERBB2")
    assert halves.isna().tolist() == tied.layers["mrna"]["ERBB2"].isna().tolist()
    assert halves.value_counts().diff().abs().max() <= 1


def test_the_interaction_is_lifelines_likelihood_ratio(tied):
    score, groups = tied.layers["mrna"]["g2"], sl.make_subgroups(tied, "TP53")
    z, mutated = (score - score.mean()) / score.std(), groups == "mutated"
    common = covariates(tied) | {"mutated": mutated}
    one = by_lifelines(tied, z=z, **common)
    two = by_lifelines(tied, without=z * ~mutated, within=z * mutated, **common)
    found = sl.interaction_test(score[::-1], groups, tied)
    assert found.ratios["ratio"].tolist() == pytest.approx(two.hazard_ratios_[:2].tolist(), rel=1e-4)
    assert found.p == pytest.approx(
        stats.chi2.sf(2 * (two.log_likelihood_ - one.log_likelihood_), 1), rel=1e-3
    )
    assert np.isnan(sl.interaction_test(score * 0, groups, tied).p)


def test_subgroups_by_a_given_eigengene_have_the_module_s_name(cohort):
    given = cohort.layers["mrna"][["g0", "g20"]].set_axis(["1", "2"], axis=1)
    as_modules = cohort.replace(layers={"mrna": given}, kinds={"mrna": "eigengenes"})
    assert sl.make_subgroups(as_modules, "mrna 2").name == "mrna 2"

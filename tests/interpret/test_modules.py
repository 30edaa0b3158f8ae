import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import salmonlib as sl
from salmonlib.data.cohort import Origin
from salmonlib.data.genes.gene_sets import load_gene_sets
from salmonlib.stats.splits import make_splits

PLANTED = [f"g{k}" for k in range(15)]


@pytest.fixture(scope="module")
def modules(cohort):
    return sl.find_modules(cohort)


def test_an_eigengene_is_the_first_component_of_the_planted_genes(cohort, modules):
    first = modules.table.iloc[0]
    assert modules.table["size"].tolist() == [15, 14, 13, 6, 5] and sorted(first["genes"]) == sorted(PLANTED)
    z = scale(cohort.layers["mrna"][PLANTED].to_numpy(float))
    pca = PCA(1).fit(z)
    assert abs(np.corrcoef(pca.transform(z)[:, 0], modules.eigengenes["mrna", "module_1"])[0, 1]) > 0.99999
    assert first["explained"] == pytest.approx(pca.explained_variance_ratio_[0], abs=1e-5)
    assert first["hub"] == PLANTED[abs(pca.components_[0]).argmax()]
    assert repr(modules) == "<Modules of 160 patients: mrna (3), mirna (2)>"
    assert modules.summary().iloc[1].tolist() == ["mirna", 0.4, 0.6, 4, 20, 2, 11]


def test_settings_come_from_the_model_unless_given(cohort, modules):
    model = sl.RidgeCox(layers=["mrna"], min_size=15)
    assert sl.find_modules(cohort, like=model).table["size"].tolist() == [15]
    assert sl.find_modules(cohort, like=model, min_size=14).table["size"].tolist() == [15, 14]
    assert sl.find_modules(cohort, like=sl.ClinicalCox()).table.equals(modules.table)


def test_wrong_names_are_refused_with_a_suggestion(cohort, modules):
    with pytest.raises(sl.InputError, match="Did you mean 'gamma'"):
        sl.find_modules(cohort, gama=0.5)
    for call in (modules.genes, modules.background, modules.correlations, lambda n: modules.scan_gamma([n])):
        with pytest.raises(sl.InputError, match="Did you mean 'mrna'"):
            call("mrnas")
    with pytest.raises(sl.InputError, match="no 'module_9'"):
        sl.plot.eigengene_profile(modules, "mrna", "module_9")


def test_a_patient_without_a_layer_has_no_eigengenes_there(cohort):
    layers = cohort.layers | {"mirna": cohort.layers["mirna"][10:]}
    eigengenes = sl.find_modules(cohort.replace(layers=layers)).eigengenes
    assert eigengenes.isna().sum(axis=1).tolist() == [2] * 10 + [0] * 150


def test_labels_name_the_term_and_the_hub(cohort):
    genes = load_gene_sets("hallmark")["E2F targets"][:15]
    mrna = cohort.layers["mrna"].rename(columns=dict(zip(PLANTED, genes, strict=True)))
    modules = sl.find_modules(cohort.replace(layers=cohort.layers | {"mrna": mrna}))
    hubs = modules.table["hub"]
    assert modules.input_names(["mrna", "mirna", "age", "mrna"], ["module_1", "module_1", "age", "rest"]) == [
        f"mrna 1: E2F targets ({hubs[0]})",
        f"mirna 1: {hubs[3]}",
        "age",
        "mrna: rest",
    ]


def test_given_eigengenes_have_their_members_as_background(cohort):
    given = cohort.replace(
        layers={"mrna": cohort.layers["mrna"][["g0", "g20"]]},
        kinds={"mrna": "eigengenes"},
        origin=Origin(members={"mrna": {"g0": ["HER2", "ERBB2", "TP53"]}}),
    )
    modules = sl.find_modules(given)
    assert modules.genes("mrna") == {"g0": ["HER2", "ERBB2", "TP53"], "g20": []}
    assert modules.background("mrna", symbols=True) == ["ERBB2", "TP53"]
    assert modules.input_names(["mrna"], ["g20"]) == ["mrna g20"]
    assert modules.correlations().empty and modules.scan_gamma(["mrna"]).empty and modules.stability().empty


def test_correlations_are_labelled_by_module(cohort, modules):
    matrix = modules.correlations("mirna")
    assert matrix.index.value_counts().to_dict() == {"1": 6, "2": 5, "none": 9}
    expected = cohort.layers["mirna"][modules.genes("mirna")["module_2"]].corr("spearman")
    np.testing.assert_allclose(matrix.loc["2", "2"], expected)


def test_the_scan_agrees_with_separate_runs(cohort, modules):
    scan = modules.scan_gamma(["mrna"], [0.99])
    strict = sl.LmQCM(gamma=0.99).fit(cohort.layers["mrna"]).modules_
    assert scan["modules"].tolist() == [3, len(strict)] != [3, 3]
    assert scan["share"].tolist() == [42 / 60, sum(map(len, strict)) / 60]
    assert scan["chosen"].tolist() == [True, False]


def test_stability_is_the_overlap_with_each_folds_nearest_module(cohort, make_cohort):
    assert (sl.find_modules(make_cohort(300)).stability()["overlap"] > 0.8).all()
    strict = sl.find_modules(cohort, layers=["mrna"], gamma=0.99)
    own, expected = set(strict.table["genes"][0]), []
    for train, _ in make_splits(cohort.event, 4, seed=1):
        found = sl.LmQCM(gamma=0.99).fit(cohort.layers["mrna"].iloc[train]).modules_
        expected.append(max(len(own & set(genes)) / len(own | set(genes)) for genes in found))
    assert strict.stability(cv=4, seed=1).query("module == 'module_1'")["overlap"].tolist() == expected

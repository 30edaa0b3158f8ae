"""A patient's score depends on the saved model and on that patient's own values alone."""

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

import salmonlib as sl

GENES = ["TP53", "KRAS", "EGFR", "BRAF", "PTEN", "KMT2C", "MLL3"]
COVARIATES = ["age", "isup_grade", "invasion", "stage"]
SMALL = {"components": 3, "inner_folds": 2, "strengths": [0.8]}


def layer_forms(logs):
    """Each kind of layer and scale, with what makes one patient's file look unlike the cohort's."""
    rng = np.random.default_rng(0)
    counts = (2 ** (logs - 3) * rng.choice([0.03, 1, 4], (len(logs), 1)) + 1).round()
    return {
        "log": ("mrna", logs),
        "linear": ("mrna", (2 ** (logs - 6)).rename(columns={"g1": "g0"})),
        "counts": ("mirna", counts),
        "log_counts": ("mrna", np.log2(counts + 1).round(4)),
        "z_scores": ("mrna", (logs - 8).mask(rng.random(logs.shape) < 0.002, 8 * logs)),
        "intensities": ("protein", (2 ** (logs + 14)).mask(rng.random(logs.shape) < 0.02, 0)),
        "betas": ("methylation", 1 / (1 + np.exp(4 - logs / 2))),
        "copies": ("cnv", ((logs - 8) / 2).round().clip(-2, 2)),
        "modules": ("eigengenes", logs.iloc[:, ::12] / 100),
        "lipids": ("other", logs + 100),
    }


@pytest.fixture(scope="module")
def write(cohort, patients, write_study, tmp_path_factory):
    """Write some patients' files, with the features in a given order, and load them."""
    rng, forms = np.random.default_rng(1), layer_forms(cohort.layers["mrna"])
    clinical = patients.assign(
        age=(patients["age"] - 15).clip(1) * 60,  # Children, in days.
        isup_grade=rng.integers(1, 6, 160),
        invasion=rng.choice(["+", "-"], 160),
        stage=rng.choice(["I", "IIa", "3", "X"], 160),
    )
    rows = [
        (gene, patient, "Missense_Mutation")
        for patient in patients.index
        for gene in GENES
        if rng.random() < 0.2
    ]
    rows += [("TTN", patient, "Silent") for patient in patients.index]
    listed = pd.DataFrame(rows, columns=["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"])

    def write(names, seed=0, outcomes=False):
        folder = tmp_path_factory.mktemp("study")
        listed[listed["Tumor_Sample_Barcode"].isin(names)].to_csv(folder / "list.maf", sep="\t", index=False)
        layers = {
            name: table.loc[names].sample(frac=1, axis=1, random_state=seed)
            for name, (_, table) in forms.items()
        }
        options = {name: {"kind": kind} for name, (kind, _) in forms.items()}
        layers["mutation"], options["mutation"] = pd.DataFrame(), {"path": "list.maf"}
        table = clinical.loc[names] if outcomes else clinical.loc[names, COVARIATES]
        keys = {"mutations": "list.maf"}
        return sl.load_cohort(write_study(folder, table, layers, options, keys, covariates=COVARIATES))

    return write


@pytest.fixture(scope="module")
def trained(cohort, write, tmp_path_factory):
    """A saved model of each sort, and the scores that it gave the training patients in training."""
    training, found = write(list(cohort.patients), outcomes=True), []
    scales = {name: written.reading.scale for name, written in training.origin.layers.items()}
    assert [scales[name] for name in ("linear", "counts", "log_counts")] == ["linear", "counts", "counts"]
    for model in (sl.RidgeCox(**SMALL), sl.RiskClassifier(60, n_features=4, alpha=0.005, penalty=1.0)):
        fitted, x = model._fit_folds(training, [(np.arange(160), np.arange(160))], None)[0]
        fitted.save(folder := tmp_path_factory.mktemp("model"))
        found.append((sl.load_model(folder), pd.Series(fitted.risk(x), cohort.patients)))
    return found


@settings(max_examples=12)
@given(st.lists(st.integers(0, 159), min_size=1, max_size=12, unique=True), st.integers(0, 99))
def test_any_subset_and_order_gives_each_patient_the_same_score(cohort, write, trained, rows, seed):
    names = list(cohort.patients[rows])
    together, alone = write(names, seed), write(names[-1:], seed + 1)
    for model, expected in trained:
        assert model.predict(together).tolist() == pytest.approx(expected[names].tolist(), abs=1e-4)
        assert model.predict(alone).item() == pytest.approx(expected[names[-1]], abs=1e-4)


@pytest.fixture(scope="module")
def model(cohort):
    return sl.RidgeCox(**SMALL).fit(cohort)


def test_a_model_of_python_tables_converts_each_patient_by_their_own_values(
    cohort, patients, model, load_tables
):
    amounts = {name: 2**table - 1 for name, table in cohort.layers.items()}
    amounts["mrna"], amounts["mirna"] = amounts["mrna"].clip(0), cohort.layers["mirna"]
    new = load_tables(patients[["age", "grade"]][:5], amounts, covariates=["age", "grade"])
    assert model.predict(new).tolist() == pytest.approx(model.predict(cohort)[:5].tolist(), abs=1e-4)


def test_counts_are_totalled_over_the_training_genes(cohort, patients, load_tables):
    counts = (2 ** cohort.layers["mrna"]).round().assign(rare=np.arange(160) % 3)
    model = sl.RidgeCox(**SMALL).fit(training := load_tables(patients, {"mrna": counts}))
    expected, new = model.predict(training).tolist(), patients[["age"]]
    assert model.predict(load_tables(new, {"mrna": counts.assign(extra=1e6)})).tolist() == pytest.approx(
        expected
    )
    without_rare = load_tables(new, {"mrna": counts.drop(columns="rare")})
    assert model.predict(without_rare).tolist() == pytest.approx(expected, abs=0.1)
    with pytest.raises(sl.InputError, match="of the training counts"):
        model.predict(load_tables(new, {"mrna": counts.drop(columns=["g0", "g20", "g40"])}))


def test_a_layer_that_was_changed_after_loading_is_used_as_it_is(cohort, patients, load_tables):
    training = load_tables(patients, {"mrna": 2 ** cohort.layers["mrna"]})
    model = sl.RidgeCox(**SMALL).fit(training)
    reversed_rows = training.layers["mrna"][::-1].set_axis(training.patients)
    scores = model.predict(training.replace(layers={"mrna": reversed_rows}))
    assert scores.tolist() == pytest.approx(model.predict(training)[::-1].tolist(), abs=1e-5)


def test_the_training_codes_for_missing_hold_for_new_patients(cohort, patients, load_tables):
    table = patients.assign(nodes=[9, 9, 9, *np.resize([0, 1, 2], 157)])
    training = load_tables(table, covariates=["age", "nodes"], missing={"nodes": [9]})
    model = sl.ClinicalCox().fit(training)
    new = load_tables(table[["age", "nodes"]][:1], covariates=["age", "nodes"])
    assert model.predict(new).item() == pytest.approx(model.predict(training).iloc[0])


def with_layer(change):
    return lambda one: one.replace(layers=one.layers | {"mrna": change(one.layers["mrna"])})


FAULTS = {
    "decimal logarithms": (with_layer(lambda table: table * np.log10(2)), "another scale"),
    "a third absent": (
        with_layer(lambda table: table.mask(np.arange(60)[None] % 3 == 0)),
        "lacks 20 of the 60",
    ),
    "a module absent": (with_layer(lambda table: table.mask(np.arange(60)[None] < 12)), "genes of module"),
    "a code": (with_layer(lambda table: table.assign(g50=-99.0)), "holds -99"),
    "a standardised age": (
        lambda one: one.replace(clinical=one.clinical.assign(age=1.2)),
        "'age' is on another",
    ),
    "an age in months": (lambda one: one.replace(clinical=one.clinical.assign(age=720)), "'age'"),
    "no covariates": (
        lambda one: one.replace(clinical=one.clinical.assign(age=np.nan, grade=None)),
        "Every cov",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_patient_who_fails_gets_a_reason_and_the_rest_are_scored(cohort, model, fault):
    change, reason = FAULTS[fault]
    new = cohort.replace(time=None, event=None)
    one = change(new.subset(["P0000"]))
    with pytest.raises(sl.InputError, match=reason):
        model.predict(one)
    layers = {name: pd.concat([one.layers[name], table[1:]]) for name, table in new.layers.items()}
    clinical = pd.DataFrame(
        [*one.clinical.to_dict("records"), *new.clinical[1:].to_dict("records")], new.patients
    )
    mixed = new.replace(layers=layers, clinical=clinical)
    with pytest.warns(UserWarning, match="No score for 1 of the 160"):
        scores, alive, drivers = (
            model.predict(mixed),
            model.predict_survival(mixed, 12),
            model.contributions(mixed),
        )
    assert pd.concat([scores, alive, drivers], axis=1).iloc[0].isna().all()
    assert scores[1:].tolist() == pytest.approx(model.predict(new)[1:].tolist())
    assert model.reasons(mixed).str.contains(reason).tolist() == [True] + [False] * 159


def test_cross_validation_scores_those_whom_predict_would_not(cohort):
    table = cohort.layers["mrna"].copy()
    table.iloc[:5, :30] = np.nan
    result = sl.cross_validate(sl.RidgeCox(**SMALL), cohort.replace(layers={"mrna": table}), 2)
    assert result.predictions["risk"].count() == 160


def test_log_ratios_are_refused_by_a_model_of_z_scores(cohort):
    amounts = 2 ** cohort.layers["mrna"].sample(300, axis=1, replace=True, random_state=0).set_axis(
        range(300), axis=1
    )
    amounts *= np.random.default_rng(0).lognormal(0, 0.5, amounts.shape)
    model = sl.RidgeCox(**SMALL).fit(
        cohort.replace(layers={"mrna": (amounts - amounts.mean()) / amounts.std()})
    )
    ratios = cohort.replace(layers={"mrna": np.log10(amounts / amounts.median())})
    for patients in (cohort.patients, cohort.patients[:1]):
        with pytest.raises(sl.InputError, match="--standardise"):
            model.predict(ratios.subset(patients))


def test_eigengenes_are_standardised_too(cohort):
    table = cohort.layers["mrna"].iloc[:, ::10]
    training = cohort.replace(layers={"mrna": table}, kinds={"mrna": "eigengenes"})
    model, other = sl.RidgeCox(**SMALL).fit(training), training.replace(layers={"mrna": 50 * table - 3})
    assert model.standardised_on(other).predict(other).tolist() == pytest.approx(
        model.predict(training).tolist()
    )


def test_a_saved_classifier_holds_no_patients_row(cohort, tmp_path):
    model = sl.RiskClassifier(60, n_features=5, alpha=0.005, penalty=1.0).fit(cohort)
    model.save(tmp_path)
    arrays = [
        a
        for a in safetensors.numpy.load_file(tmp_path / "weights.safetensors").values()
        if a.shape[1:] == (5,)
    ]
    rows = model.design_.selection.transform(cohort.layers)["mrna"].to_numpy()
    assert arrays and all(len(each) <= 16 for each in arrays)
    assert min(np.abs(each[:, None] - rows).max(axis=2).min() for each in arrays) > 0.01


def test_one_line_on_another_scale_is_refused_among_others(screen):
    table = screen.layers["mrna"].copy()
    table.iloc[3] += 20
    with pytest.raises(sl.InputError, match=r"another scale.*L-3"):
        sl.DrugResponse(["mrna"]).fit(screen).predict(sl.DrugScreen({"mrna": table}))


@pytest.fixture(scope="module")
def bundled():
    whole = sl.load_cohort("tcga-brca")
    shuffled = np.random.default_rng(7).permutation(whole.patients)
    return sl.RidgeCox(**SMALL).fit(whole.subset(shuffled[::2])), whole.subset(shuffled[1::2])


def test_the_checks_do_not_cry_wolf_on_the_bundled_cohort(bundled):
    model, new = bundled
    together = model.reasons(new)
    assert (together == "").mean() >= 0.99
    for patient in [*new.patients[::20], *new.patients[together != ""]]:
        assert model.reasons(new.subset([patient])).item() == together[patient]
    for subtype in new.annotations["pam50"].dropna().unique():
        assert (model.reasons(new.subset(new.annotations["pam50"] == subtype)) == "").mean() > 0.9


def test_natural_logarithms_are_refused_together_and_alone_on_the_bundled_cohort(bundled):
    model, new = bundled
    new = new.replace(layers=new.layers | {"mrna": new.layers["mrna"] * np.log(2)})
    assert model.reasons(new).str.contains("'mrna' is on another scale").all()
    for patients in (new.patients[:30], new.patients[:1]):
        with pytest.raises(sl.InputError, match="another scale"):
            model.predict(new.subset(patients))

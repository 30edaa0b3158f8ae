import re
from dataclasses import replace

import numpy as np
import pytest

import salmonlib as sl
from salmonlib.data.cohort import Endpoint

SMALL = {"folds": 2, "epochs": 10, "components": 2, "n_jobs": 1}
BUILT = "model = sl.Salmon("


@pytest.fixture(scope="module")
def like_tcga(cohort):
    """Simulated patients under the description by which the chapter knows that SCAN-B suits them."""
    return cohort.replace(origin=replace(cohort.origin, description=sl.load_cohort().origin.description))


@pytest.fixture
def scan_b(monkeypatch):
    """Set what loading SCAN-B does."""
    return lambda load: monkeypatch.setitem(vars(sl), "load_cohort", lambda name: load())


@pytest.mark.parametrize(
    "case, phrases",
    [
        ("progression", ["risk of progression", "The model refuses", "not been validated externally"]),
        ("no covariates", ["has no covariates"]),
        ("no modules", ["constructed patient"]),
        ("eigengenes", ["2 molecular values"]),
    ],
)
def test_an_awkward_study_is_told_truly_and_shows_no_patient(run_chapter, make_cohort, case, phrases):
    cohort = make_cohort(80)
    mrna, mirna = cohort.layers.values()
    changes = {
        "progression": {
            "layers": {"mrna": mrna, "mirna": mirna[16:]},
            "endpoint": Endpoint("progression-free interval", "progression", "progressions", True),
        },
        "no covariates": {"layers": {"mrna": mrna}, "clinical": None},
        "no modules": {},
        "eigengenes": {"layers": {"mrna": mrna.iloc[:, [0, 20]]}, "kinds": {"mrna": "eigengenes"}},
    }
    least = 50 if case == "no modules" else None
    text = run_chapter("prediction", cohort.replace(**changes[case]), min_size=least, **SMALL).text
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert text.count("✓") == 2 and not re.search(r"\b(nan|inf|breast|P\d{4})\b", text)
    assert case != "progression" or not re.search(r"\bdeath\b|\d deaths", text)


def test_the_second_cohort_is_scored_on_shared_inputs_and_its_outcomes_move_no_score(
    run_chapter, like_tcga, make_cohort, scan_b
):
    other = make_cohort(120, seed=1)
    other = other.replace(
        layers={"mrna": 3 * other.layers["mrna"].iloc[:, :50] - 9}, clinical=other.clinical[["age"]]
    )
    scan_b(lambda: other)
    done = run_chapter("prediction", like_tcga, gamma={"mirna": 0.5}, **SMALL)
    for phrase in ("share 50 genes and age", "Both models lack grade", "so there SALMON is better"):
        assert phrase in done.text
    assert not re.search(r"P\d{4}", done.text) and len(list(done.results.glob("figures/*.svg"))) == 4

    first = done.variables["found"]
    other = other.replace(time=other.time.to_numpy()[::-1], event=other.event.to_numpy()[::-1])
    shuffled = run_chapter("prediction", like_tcga, gamma={"mirna": 0.5}, **SMALL).variables["found"]
    assert shuffled.difference.verdict == "inconclusive" and shuffled.predictions.equals(first.predictions)


def test_an_unreachable_second_cohort_leaves_out_only_its_section(run_chapter, like_tcga, scan_b):
    def unreachable():
        raise sl.UnavailableError("No network.")

    scan_b(unreachable)
    text = run_chapter("prediction", like_tcga, **SMALL).text
    assert "This run does not test the model on another cohort." in text and "salmonlib fetch scan-b" in text


@pytest.mark.parametrize("model", [sl.RidgeCox(components=2), sl.ClinicalCox()], ids=lambda model: model.name)
def test_everything_follows_a_subset_and_another_model(run_chapter, like_tcga, make_cohort, scan_b, model):
    scan_b(lambda: make_cohort(120, seed=1))
    then = {
        "sl.load_cohort(study)": "cohort = cohort.subset(cohort.patients[:120])",
        BUILT: f"model = sl.{model!r}",
    }
    done = run_chapter("prediction", like_tcga, then, **SMALL)
    fitted = model.unfitted().fit(like_tcga.subset(like_tcga.patients[:120]))
    patient = done.variables["patient"]
    assert f"{1 - fitted.predict_survival(patient, 60).iloc[0, 0]:.0%} by {model.name}" in done.text
    assert f"{np.exp(fitted.predict(patient).item() - fitted.cut_):.2f} times the hazard" in done.text
    assert f"{model.name} trained on the shared inputs" in done.text and "SALMON" not in done.text


def test_scan_b_shares_genes_and_covariates_with_tcga_and_is_on_another_scale(downloads, run_chapter):
    done = run_chapter(
        "prediction", then={BUILT: "model = sl.RidgeCox(components=2, min_size=9000)"}, **SMALL
    )
    shared, frozen, other = (done.variables[name] for name in ("shared", "frozen", "other"))
    assert list(shared.clinical) == ["age"] and shared.layers["mrna"].shape[1] > 1700
    assert "a population-based study of breast cancer in Sweden" in done.text
    with pytest.raises(sl.InputError, match="another scale"):
        frozen.predict(other)

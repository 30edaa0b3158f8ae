import importlib
import json
import pkgutil
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.core.storable import Storable
from salmonlib.evaluation.scoring import score_patients
from salmonlib.models.saving import FORMAT_VERSION
from salmonlib.models.stored_names import HOMES, stored_class, stored_name

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize(
    "model", [sl.Salmon(epochs=20), sl.Salmon.as_published(0.01), sl.ClinicalCox(), sl.RidgeCox()], ids=repr
)
def test_a_loaded_model_is_the_same_model(model, cohort, tmp_path):
    model.fit(cohort).save(tmp_path)
    loaded = sl.load_model(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "weights.safetensors"]
    assert loaded.get_params() == model.get_params()
    pd.testing.assert_frame_equal(
        loaded.predict_survival(cohort, [12, 60]), model.predict_survival(cohort, [12, 60])
    )
    pd.testing.assert_series_equal(loaded.clinical_.predict(cohort), model.clinical_.predict(cohort))
    pd.testing.assert_frame_equal(loaded.case_mix_, model.case_mix_)


def test_no_patient_is_named_in_a_saved_model(cohort, tmp_path):
    sl.Salmon(epochs=5).fit(cohort).save(tmp_path)
    assert not any(
        patient in (tmp_path / "model.json").read_text(encoding="utf-8") for patient in cohort.patients
    )


SCORE = """
import sys, pandas as pd, salmonlib as sl
cohort, load = sl.load_cohort(f"{sys.argv[1]}/study.yml"), lambda name: sl.load_model(f"{sys.argv[1]}/{name}")
found = {name: load(name).predict(cohort) for name in ("salmon", "published", "classifier")}
found["survival"] = load("salmon").predict_survival(cohort, 60.0)[60.0]
found["drugs"] = load("drugs").predict(sl.DrugScreen({"mrna": cohort.layers["mrna"] - 8}))["d0"]
print(pd.DataFrame(found).to_json())
"""


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_released_format_gives_its_stored_predictions_in_a_new_process(version):
    """The folders here were written by releases. Never write them again: add a migration."""
    folder = FIXTURES / f"format-{version}"
    found = pd.DataFrame(json.loads(subprocess.check_output([sys.executable, "-c", SCORE, folder])))
    expected = pd.read_csv(folder / "expected.csv", index_col=0)
    pd.testing.assert_frame_equal(found, expected, check_like=True, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", lambda b: b[:200], "damaged"),
        ("weights.safetensors", lambda b: b[:-1] + bytes([b[-1] ^ 1]), "damaged"),
        ("model.json", lambda b: b.replace(b'"format_version": 2', b'"format_version": 99'), "Upgrade"),
        (
            "model.json",
            lambda b: b.replace(b"models.clinical.ClinicalCox", b"models.saving.Path"),
            "not part of a model",
        ),
    ],
)
def test_a_damaged_or_foreign_model_is_refused(cohort, tmp_path, name, change, message):
    sl.ClinicalCox().fit(cohort).save(tmp_path)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(sl.InputError, match=message):
        sl.load_model(tmp_path)


def test_what_cannot_be_saved_says_so_and_writes_nothing(cohort, tmp_path):
    with pytest.raises(sl.InputError, match="cannot be saved"):
        sl.SurvivalForest(trees=8).fit(cohort).save(tmp_path)
    with pytest.raises(sl.InputError, match="not a saved model"):
        sl.load_model(tmp_path)


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in {child} | descendants(child)}


def test_every_storable_class_is_listed_once():
    for module in pkgutil.walk_packages(sl.__path__, "salmonlib."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    own = {kind for kind in descendants(Storable) if kind.__module__.startswith("salmonlib.")}
    bases = {"Model", "SurvivalModel", "OmicsModel", "DrugModel"}
    names = [stored_name(kind) for kind in own if kind.__name__ not in bases and kind.__name__[0] != "_"]
    assert sorted(names) == sorted(HOMES)
    assert [stored_name(stored_class(name)) for name in HOMES] == list(HOMES)


SORTS = FIXTURES / "format-1" / "sorts"


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", sorted(path.parent.name for path in SORTS.glob("*/model.json")))
def test_every_sort_of_model_in_format_1_gives_its_stored_predictions(name, saved_again, tmp_path):
    new, model = sl.load_cohort(SORTS / "study.yml"), sl.load_model(SORTS / name)
    expected = pd.read_csv(SORTS / "expected.csv", index_col=0)
    if saved_again:
        model.save(tmp_path)
        model = sl.load_model(tmp_path)
    if name.startswith("drug"):
        found = model.predict(sl.DrugScreen({"mirna": new.layers["mirna"].iloc[:-1] - 5}))["d0"]
    else:
        found = model.predict(new)
    assert found.to_dict() == pytest.approx(expected[name].dropna().to_dict(), abs=1e-5)
    if name == "recalibrated":
        alive = model.predict_survival(new, 36)[36].to_dict()
        assert alive == pytest.approx(expected["recalibrated at 36"].to_dict(), abs=1e-5)


def one_letter_changed(text, count):
    places = [found.start() for found in re.finditer("[a-z]", text)]
    for place in np.random.default_rng(0).choice(places, count, replace=False):
        yield text[:place] + ("x" if text[place] != "x" else "y") + text[place + 1 :]


def test_any_changed_letter_in_the_structure_is_refused(cohort, tmp_path):
    sl.RidgeCox(components=2).fit(cohort).save(tmp_path)
    head, separator, structure = (tmp_path / "model.json").read_text(encoding="utf-8").partition('"model":')
    for changed in one_letter_changed(structure, 60):
        (tmp_path / "model.json").write_text(head + separator + changed, encoding="utf-8")
        with pytest.raises(sl.InputError, match="damaged"):
            sl.load_model(tmp_path)


def test_a_changed_letter_in_format_1_gives_a_message_or_does_no_harm(tmp_path):
    new, refused = sl.load_cohort(FIXTURES / "format-1" / "study.yml"), 0
    shutil.copytree(FIXTURES / "format-1" / "salmon", tmp_path, dirs_exist_ok=True)
    for changed in one_letter_changed((tmp_path / "model.json").read_text(encoding="utf-8"), 120):
        (tmp_path / "model.json").write_text(changed, encoding="utf-8")
        try:
            with warnings.catch_warnings(action="ignore"):
                score_patients(sl.load_model(tmp_path), new)
        except sl.InputError:
            refused += 1
    assert refused > 60


def test_a_model_of_format_1_is_not_validated_on_its_training_cohort(make_cohort):
    model = sl.load_model(SORTS / "clinical")
    training = make_cohort(60)
    stage = np.random.default_rng(60).choice(["I", "IIA", "III"], 60)
    training = training.replace(clinical=training.clinical.assign(stage=stage))
    with pytest.raises(sl.InputError, match="was trained on"):
        sl.validate(model, training)


def test_scoring_with_a_saved_salmon_loads_no_torch_numba_or_scikit_learn(
    cohort, patients, write_study, tmp_path
):
    sl.Salmon(epochs=2, inner_folds=2).fit(cohort).save(tmp_path / "model")
    layers = {name: table[:1] for name, table in cohort.layers.items()}
    study = write_study(tmp_path / "one", patients[["age", "grade"]][:1], layers, covariates=["age", "grade"])
    code = "import sys; sys.modules.update(numba=None, sklearn=None); from salmonlib.cli import app; "
    code += "app(standalone_mode=False); print('torch' in sys.modules)"
    command = [sys.executable, "-c", code, "predict", "model", study]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert said.startswith("Scored 1 patient") and said.split()[-1] == "False"

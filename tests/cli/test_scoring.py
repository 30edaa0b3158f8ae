import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from salmonlib.cli import app
from salmonlib.core.errors import InputError
from salmonlib.models.risk.classifier import RiskClassifier
from salmonlib.models.salmon.model import Salmon


@pytest.fixture(scope="module")
def model(cohort):
    return Salmon(epochs=20, inner_folds=2, ensemble=1, components=2).fit(cohort)


@pytest.fixture
def new(model, make_cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    return make_cohort(90, seed=3)


def study(cohort, outcomes=False):
    cohort.clinical.assign(months=cohort.time, died=cohort.event).to_csv("clinical.csv")
    for name, table in cohort.layers.items():
        table.dropna().iloc[:, ::-1].to_csv(f"{name}.csv")
    clinical = {"path": "clinical.csv", "id": "patient", "covariates": list(cohort.clinical)}
    clinical |= {"time": "months", "time_unit": "months", "event": "died"} if outcomes else {}
    layers = {name: {"path": f"{name}.csv"} for name in cohort.layers}
    Path("new.yml").write_text(
        yaml.safe_dump({"cohort": {"clinical": clinical, "layers": layers}}), encoding="utf-8"
    )
    return "new.yml"


def command(*arguments):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def risks():
    return pd.read_csv("risk.csv", index_col="patient")


def shifted(cohort):
    return cohort.replace(layers={name: table / 2 - 9 for name, table in cohort.layers.items()})


def test_predict_gives_the_models_own_numbers(model, new):
    assert "Scored 90 patients" in command(
        "predict", "model", study(new), "--out", "risk.csv", "--horizon", "24"
    )
    assert risks()["risk"].tolist() == pytest.approx(model.predict(new).tolist(), abs=1e-5)
    assert risks()["probability"].tolist() == pytest.approx(
        (1 - model.predict_survival(new, 24)[24]).tolist(), abs=1e-5
    )
    assert risks()["high_risk"].tolist() == (model.predict(new) > model.cut_).tolist()


def test_one_patient_is_scored_in_a_new_process_that_loads_no_plotting(model, new):
    one = new.subset(new.patients[:1])
    arguments = [sys.executable, "-X", "importtime", "-m", "salmonlib", "predict", "model", study(one)]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split()
    assert "pandas" in imports and not {"matplotlib", "lifelines", "gseapy"} & set(imports)
    assert risks()["risk"].item() == pytest.approx(model.predict(new).iloc[0], abs=1e-5)


def test_a_missing_layer_and_an_unseen_category_are_reported_once(new):
    changed = new.replace(
        layers=new.layers | {"mirna": new.layers["mirna"][2:]},
        clinical=new.clinical.astype({"grade": object}).replace({"low": "middling"}),
    )
    output = command("predict", "model", study(changed))
    assert output.count("did not see grade = middling") == 1 and "2 of the patients lack a layer" in output
    assert risks()["lacks"].dropna().to_dict() == {"P0000": "mirna", "P0001": "mirna"}


def test_a_saved_scaling_ranks_a_later_single_patient(new):
    with pytest.raises(InputError, match="another scale"):
        command("predict", "model", study(shifted(new)))
    assert "only rank" in command("predict", "model", "new.yml", "--standardise", "--save-model", "local")
    together = risks()
    command("predict", "local", study(shifted(new).subset(["P0007"])))
    assert risks()["risk"].item() == pytest.approx(together["risk"]["P0007"], abs=1e-5)
    assert not {"probability", "high_risk"} & {*together, *risks()}


def test_a_classifier_predicts_but_is_not_validated(cohort, new):
    classifier = RiskClassifier(horizon=48, layers=["mirna"]).fit(cohort)
    classifier.save("classifier")
    command("predict", "classifier", study(new, outcomes=True))
    assert risks()["probability"].tolist() == pytest.approx(classifier.predict(new).tolist(), abs=1e-5)
    with pytest.raises(InputError, match="trained for 48 months"):
        command("predict", "classifier", "new.yml", "--horizon", "12")
    with pytest.raises(InputError, match="this is a RiskClassifier"):
        command("validate", "classifier", "new.yml")


@pytest.mark.parametrize(
    "options, message",
    [
        pytest.param(["--horizon", "900"], "longest usable horizon", id="late horizon"),
        pytest.param(["--standardise", "--horizon", "12"], "no probability", id="probability from ranks"),
        pytest.param(["--save-model", "other"], "give both", id="nothing to save"),
        pytest.param(["--standardise", "--save-model", "model"], "not empty", id="over the model"),
        pytest.param(["--out", "model"], "is a folder", id="out is a folder"),
        pytest.param(["--out", "clinical.csv"], "did not write", id="over an input"),
    ],
)
def test_predict_refuses(new, options, message):
    with pytest.raises(InputError, match=message):
        command("predict", "model", study(new), *options)
    assert not Path("risk.csv").exists()


def test_validate_replaces_its_own_files_and_no_others(new):
    out = Path("out")
    output = command("validate", "model", study(new, outcomes=True), "--out", "out", "--bootstraps", "50")
    assert "calibration slope" in output and "\\" not in output.partition("Done")[0]
    measures = pd.read_csv(out / "measures.csv").query("measure == 'concordance'").set_index("model")["mean"]
    assert measures["difference"] == pytest.approx(measures["model"] - measures["clinical"])
    assert (out / "calibration.svg").exists() and "P00" not in (out / "summary.md").read_text(
        encoding="utf-8"
    )

    (out / "notes.txt").write_text("mine", encoding="utf-8")
    output = command("validate", "model", study(shifted(new), True), "--out", "out", "--standardise")
    assert "only after recalibration" in output
    assert (out / "notes.txt").exists() and not (out / "calibration.svg").exists()
    command("predict", str(out / "recalibrated-model"), study(shifted(new).subset(["P0007"])))
    assert 0 < risks()["probability"].item() < 1


def test_predict_replaces_only_its_own_unedited_table(new):
    command("predict", "model", study(new))
    command("predict", "model", study(new), "--horizon", "24")
    assert set(risks()["horizon"]) == {24}
    for content in (
        Path("risk.csv").read_bytes().replace(b"P0003", b"mine!"),
        b"patient,risk,notes\nA,1,keep\n",
    ):
        Path("risk.csv").write_bytes(content)
        with pytest.raises(InputError, match="has been edited"):
            command("predict", "model", "new.yml")
        assert Path("risk.csv").read_bytes() == content


def test_predict_gives_a_reason_for_each_patient_without_a_score(new):
    changed = new.replace(clinical=new.clinical.assign(age=[999, *new.clinical["age"][1:]]))
    output = command("predict", "model", study(changed, outcomes=True))
    assert "Scored 89 patients" in output and "No score for 1 of" in output
    assert risks().loc["P0000"].dropna().index.tolist() == ["reason"]
    assert "'age' is on another scale" in risks()["reason"].dropna().item()

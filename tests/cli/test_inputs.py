import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from salmonlib.cli import app
from salmonlib.core.errors import InputError, UnavailableError


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def study(tmp_path):
    rows = "".join(f"p{i},{10 * i - 10},{i % 2},{50 + i % 3}\n" for i in range(6))
    (tmp_path / "patients.csv").write_text("patient,os_months,os_status,age\n" + rows, encoding="utf-8")
    (tmp_path / "counts.csv").write_text(
        "gene,p0,p1,p2,p3,q\nTP53,90,80,70,60,5\nESR1,1,2,3,4,5\n", encoding="utf-8"
    )
    (tmp_path / "mirna.csv").write_text("id,hsa-mir-21\np3,1.5\np4,2.5\n", encoding="utf-8")
    assert "Wrote" in run("init", tmp_path)
    return tmp_path / "study.yml"


def test_init_keeps_an_edited_file(study):
    study.write_text("title: Mine\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"exists.*--force"):
        run("init", study.parent)
    assert study.read_text(encoding="utf-8") == "title: Mine\n"
    run("init", study.parent, "--force")
    assert "patients.csv" in study.read_text(encoding="utf-8")


def test_check_shows_what_was_understood(study):
    shown = run("check", study)
    for expected in (
        "4 patients",
        "overall survival, 2 deaths",
        "0 to 30 months, median 15",
        "counts per million",
        "1 with mirna",
        "Kept without this layer: p4",
        "(the follow-up time is negative): p0",
        "(has no sample in any layer): p5",
        "(not in the clinical table): q",
        "A build would be refused",
    ):
        assert expected in shown


def test_check_fails_if_a_build_would_and_init_asks_for_no_more_folds_than_the_events_allow(
    cohort, patients, write_study, tmp_path
):
    few = pd.concat([patients[patients["status"] == 1][:7], patients[patients["status"] == 0][:20]])
    study = write_study(tmp_path, few, {"mrna": cohort.layers["mrna"]})
    refused = CliRunner().invoke(app, ["check", str(study), "--json"])
    assert refused.exit_code == 1
    assert "5 folds need at least 10 events" in json.loads(refused.stdout)["problems"][0]
    run("init", tmp_path, "--force")
    assert "folds: 3  # 7 events allow no more" in study.read_text(encoding="utf-8")
    assert CliRunner().invoke(app, ["check", str(study)]).exit_code == 0


def test_check_as_json(study):
    report = json.loads(run("check", study, "--json"))
    assert (report["patients"], report["events"], report["patients_with_every_layer"]) == (4, 2, 1)
    assert report["layers"]["mirna"]["lacking"] == ["p1", "p2"]
    assert {row["id"] for row in report["dropped"]} == {"p0", "p5", "q"}


def test_check_refuses_a_mistyped_parameter(study):
    study.write_text(study.read_text(encoding="utf-8").replace("repeats:", "repets:"), encoding="utf-8")
    with pytest.raises(InputError, match="Did you mean 'repeats'"):
        run("check", study)


def test_fetch_makes_a_mirror(downloads, tmp_path, monkeypatch):
    assert "Cite: Brueffer" in run("fetch", "scan-b", "--to", tmp_path / "mirror")
    assert sorted(path.name for path in (tmp_path / "mirror/scan-b").iterdir()) == [
        "GSE96058_sampDesc.rda",
        "exprBC.rda",
        "samplesBC.rda",
    ]
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(UnavailableError, match="salmonlib fetch salmon-2019"):
        run("fetch", "salmon-2019", "scan-b")
    assert (tmp_path / "cache/downloads/scan-b/exprBC.rda").is_file()


def test_init_marks_what_only_the_values_show_and_check_names_the_event(
    cohort, patients, write_study, tmp_path
):
    genes = cohort.layers["mrna"].copy()
    genes.iloc[150, 3] = -99
    study = write_study(
        tmp_path, patients.assign(status=np.where(patients["status"], "Dead", "Alive")), {"mrna": genes}
    )
    CliRunner().invoke(app, ["init", str(tmp_path), "--force"], catch_exceptions=False)
    text = study.read_text(encoding="utf-8")
    assert "# DECIDE: reading stops here: mrna.csv holds -99" in text
    study.write_text(text.replace("mrna.csv}", "mrna.csv, missing: -99}"), encoding="utf-8")
    assert "Taken for the event: Dead" in CliRunner().invoke(app, ["check", str(study)]).output


def test_fetch_takes_a_cohort_s_name(downloads, tmp_path):
    run("fetch", "tcga-paad", "--to", tmp_path)
    assert sorted(path.suffix for path in tmp_path.rglob("*.*")) == [".xlsx", ".zip"]


@pytest.mark.parametrize("prefix", ["P", "TCGA-A1-"])
def test_init_hints_at_the_cancer_unless_barcodes_tell_it(write_study, patients, cohort, tmp_path, prefix):
    ids = prefix + patients.index.str[1:]
    study = write_study(tmp_path, patients.set_axis(ids), {"mrna": cohort.layers["mrna"].set_axis(ids)})
    assert "reading stops" not in run("init", tmp_path, "--force")
    assert ("  # cancer: CODE" in study.read_text()) == (prefix == "P")
    assert f"Cancer: {'unknown. Give' if prefix == 'P' else 'BRCA'}" in run("check", study)

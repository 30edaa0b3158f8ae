import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.analysis.readiness import problems
from salmonlib.analysis.run import Run

SMALL = {"epochs": 5, "components": 4}


@pytest.fixture
def study_of(write_study, tmp_path):
    def write(name, cohort, **layers):
        clinical = cohort.clinical.assign(months=cohort.time, status=cohort.event.astype(int))
        return str(write_study(tmp_path / name, clinical, layers or cohort.layers))

    return write


def test_the_answer_and_the_tables_come_from_the_visible_cells(run_chapter, cohort, make_cohort, study_of):
    studies = [study_of(f"study {seed}", make_cohort(seed=seed)) for seed in (1, 2, 3)]
    done = run_chapter("replication", cohort, replicate=studies, **SMALL)
    pooled = sl.replicate(sl.Salmon(ensemble=1, inner_folds=3, **SMALL), cohort, studies).pooled
    assert f"Over 3 other cohorts, with {done.variables['found'].cohorts['events'].sum()} events" in done.text
    assert f"hazard ratio is {pooled.ratio:.2f}" in done.text and "so it replicates" in done.text
    assert pd.read_csv(done.results / "replication.csv")["cohort"].is_unique
    assert len(list(done.results.glob("figures/*.svg"))) == 2 and done.text.count("✓") == 2


def test_no_effect_is_inconclusive_and_a_failed_download_is_counted(
    run_chapter, cohort, make_cohort, study_of, monkeypatch, tmp_path
):
    monkeypatch.setenv("SALMONLIB_MIRROR", str(tmp_path))
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    done = run_chapter(
        "replication", cohort, replicate=[study_of("null", make_cohort(effect=0, seed=1)), "nki"], **SMALL
    )
    assert "inconclusive (these data could have detected a ratio of about" in done.text
    assert "1 more cohort could not be downloaded" in done.text and "One cohort cannot show" in done.text


def test_a_cohort_that_shares_nothing_is_reported(run_chapter, cohort, make_cohort, study_of):
    other = make_cohort(seed=1)
    study = study_of("probes", other, mrna=other.layers["mrna"].add_prefix("probe "))
    done = run_chapter("replication", cohort, replicate=[study], **SMALL)
    assert "No other cohort could be used" in done.text and "No layer has 5 features" in done.text


def test_the_study_file_names_cohorts_and_studies(tmp_path, cohort, study_of):
    study_of("second", cohort)
    study = tmp_path / "study.yml"
    assert len(Run().parameters.replicate) == 6 and not Run("tcga-lihc").parameters.replicate
    study.write_text("cohort: tcga-brca\nreplicate: [METABRIC, second/study.yml]")
    assert Run(study).parameters.replicate == ["metabric", str(tmp_path / "second" / "study.yml")]
    assert not problems(Run(study), ["replication"])
    (tmp_path / "second" / "mrna.csv").unlink()
    assert "In study.yml, which `replicate` names" in problems(Run(study), ["replication"])[0]
    study.write_text("cohort: tcga-brca\nreplicate: metabrik")
    assert "Did you mean 'metabric'" in problems(Run(study), ["replication"])[0]
    study.write_text("cohort: tcga-brca\nreplicate: []")
    assert not Run(study).parameters.replicate

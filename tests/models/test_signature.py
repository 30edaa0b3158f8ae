import numpy as np
import pandas as pd
import pytest

import salmonlib as sl

PLANTED = {f"g{k}": 1.0 for k in range(5)}


def test_the_score_is_the_weighted_sum_of_clipped_z_scores(cohort):
    weights = {"g0": 2.0, "g20": -0.5}
    genes = cohort.layers["mrna"][list(weights)]
    genes = genes.clip(genes.quantile(0.05), genes.quantile(0.95), axis=1)
    expected = (genes - genes.mean()) / genes.std() @ pd.Series(weights)
    signature = sl.Signature(weights | {"absent": 9})
    assert signature.measured(cohort).to_dict() == weights
    assert signature.scores(cohort).tolist() == pytest.approx(expected.tolist(), rel=0.01, abs=1e-4)


def test_a_true_signature_beats_the_clinic_and_its_random_rivals(cohort):
    signature = sl.Signature(PLANTED)
    result = sl.cross_validate(signature, cohort)
    assert sl.compare(result, sl.cross_validate(sl.ClinicalCox(), cohort)).mean > 0.05
    random = sl.random_signatures(signature, cohort, 40)
    own = sl.hazard_ratios(cohort, signature.scores(cohort))["ratio"].item()
    assert (np.log(random["ratio"]).abs() < np.log(own)).mean() > 0.9
    assert random.equals(sl.random_signatures(signature, cohort, 40))


def test_a_test_patient_changes_nobody_else_s_risk(cohort):
    split = [(np.arange(100), np.arange(100, 160))]
    mrna = cohort.layers["mrna"].copy()
    mrna.iloc[-1] += 5
    before, after = (
        sl.cross_validate(sl.Signature(PLANTED), each, split).predictions["risk"]
        for each in (cohort, cohort.replace(layers={"mrna": mrna}))
    )
    assert (before != after).tolist() == [False] * 59 + [True]


def test_it_is_saved_with_its_weights_and_without_their_file(cohort, tmp_path):
    (tmp_path / "mine.csv").write_text("gene,weight\ng0,1\ng1,2\n")
    model = sl.Signature(tmp_path / "mine.csv").fit(cohort)
    model.save(tmp_path / "model")
    (tmp_path / "mine.csv").unlink()
    assert "mine.csv" not in (tmp_path / "model" / "model.json").read_text()
    assert sl.load_model(tmp_path / "model").predict(cohort).equals(model.predict(cohort))


def test_a_signature_without_a_measured_gene_is_refused(cohort):
    with pytest.raises(sl.InputError, match=r"measures none .*ESR1"):
        sl.Signature(["ESR1"]).fit(cohort)

import numpy as np
import pandas as pd
import pytest

from salmonlib import InputError
from salmonlib.evaluation.drug_transfer import like_lines, relative_response, shared_genes


def test_genes_join_by_current_symbol_and_must_vary():
    values = np.random.default_rng(0).normal(size=(5, 4))
    patients = pd.DataFrame(values, columns=["TP53|7157", "HER2", "ESR1", "MYC"]).assign(MYC=1.0)
    lines = pd.DataFrame(values, columns=["ERBB2", "MYC", "TP53", "EGFR"])
    ours, theirs = shared_genes(patients, lines)
    assert list(ours) == list(theirs) == ["TP53", "ERBB2"]
    assert np.array_equal(theirs, values[:, [2, 0]])


def test_matching_undoes_any_platform_that_is_linear_in_each_gene(screen):
    lines = screen.layers["mrna"]
    patients = (lines * np.arange(1, 61) + 8).iloc[:, ::-1]
    pd.testing.assert_frame_equal(like_lines(patients, lines), lines.iloc[:, ::-1])
    with pytest.raises(InputError, match="Only 3 patients"):
        like_lines(patients[:3], lines)


def test_a_shift_ignores_potency():
    cohort = pd.DataFrame({"potent": [-6.0, -4.0], "weak": [4.0, 2.0]})
    measured = pd.DataFrame({"potent": [-2.0, 0, 2], "weak": [-1.0, 0, 1]})
    assert relative_response(cohort[1:], cohort, measured).iloc[0].to_list() == [0.5, -1]

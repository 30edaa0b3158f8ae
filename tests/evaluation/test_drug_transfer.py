import numpy as np
import pandas as pd
import pytest

import salmonlib as sl


def test_genes_join_by_current_symbol_and_must_vary(cohort):
    values = cohort.layers["mrna"].to_numpy()[:, :4]
    patients = pd.DataFrame(values, cohort.patients, ["TP53|7157", "HER2", "ESR1", "MYC"]).assign(MYC=1.0)
    lines = pd.DataFrame(values, columns=["ERBB2", "MYC", "TP53", "EGFR"])
    cohort = cohort.replace(layers={"mrna": patients})
    ours, theirs = sl.shared_genes(cohort, sl.DrugScreen({"mrna": lines}))
    assert list(ours) == list(theirs) == ["TP53", "ERBB2"]
    assert np.array_equal(theirs, values[:, [2, 0]])
    assert all(table.empty for table in sl.shared_genes(cohort, sl.DrugScreen({"cnv": lines})))


def test_matching_undoes_any_platform_that_is_linear_in_each_gene(screen):
    lines = screen.layers["mrna"]
    patients = (lines * np.arange(1, 61) + 8).iloc[:, ::-1]
    pd.testing.assert_frame_equal(sl.match_scale(patients, lines), lines.iloc[:, ::-1])
    with pytest.raises(sl.InputError, match="Only 3 patients"):
        sl.match_scale(patients[:3], lines)
    with pytest.raises(sl.InputError, match="lack the genes g3"):
        sl.match_scale(patients, lines.drop(columns="g3"))

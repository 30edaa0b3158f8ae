import numpy as np
import pytest

from salmonlib.analysis import salmon_paper, salmon_protocol
from salmonlib.analysis.chapters import salmon_2019
from salmonlib.analysis.run import Run

pytestmark = pytest.mark.usefixtures("downloads")


def test_the_published_protocol_gives_the_papers_folds():
    table = salmon_2019.folds(Run())
    np.testing.assert_allclose(table["ours"], [0.7509, 0.7285, 0.7317, 0.5855, 0.6623], atol=0.005)
    assert table["ours"].median() == pytest.approx(0.7285, abs=5e-5)
    assert "largest gap is 0.00" in salmon_2019.fold_finding(table)


def test_the_descriptive_tables_and_the_leading_inputs_are_the_papers():
    table = salmon_2019.table_1()
    assert table["ours"].tolist() == table["published"].tolist()
    assert salmon_2019.correlated()["ours, |r| > 0.8"].tolist() == ["0.94%", "3.03%"]
    ranking = salmon_2019.ranking(Run())
    assert ranking["our input at this rank"][:3].tolist() == ["age", "pr", "mrna 13"]
    np.testing.assert_allclose(ranking["our change"], ranking["published change"], atol=0.003)
    assert {
        group: len(salmon_protocol.prescaled(group)) for group in salmon_paper.AGES
    } == salmon_paper.AGE_PATIENTS


def test_the_results_hold_both_protocols_and_the_leak_shows():
    table = salmon_2019.results(Run(preset="quick"))
    assert list(table) == ["model", "protocol", "inputs", "group", "fold", "concordance"]
    assert not table.duplicated(list(table)[:-1]).any()
    means = (
        table.query("model == 'salmon' and inputs == 'all' and group == 'all'")
        .groupby("protocol")["concordance"]
        .mean()
    )
    assert means["published"] > means["nested"] + 0.03

import pandas as pd
import pytest

from salmonlib.analysis.chapters.salmon_2019 import findings, paper


@pytest.mark.usefixtures("downloads")
def test_the_papers_tables_come_back_and_the_leak_shows(run_chapter):
    swap = {"def four_ways": "model = sl.RidgeCox(inner_folds=2)"}
    done = run_chapter("salmon-2019", then=swap, epochs=20, trees=10, inner_folds=2)
    cells, saved = done.variables, pd.read_csv(done.results / "salmon-2019.csv")
    assert list(saved) == ["model", "protocol", "inputs", "group", "fold", "concordance"]
    assert not saved.duplicated(list(saved)[:-1]).any()

    scores = saved.query("model == 'salmon' and inputs == 'all' and group == 'all'").groupby("protocol")
    leaky, honest = (scores.get_group(name)["concordance"] for name in ("published", "nested"))
    assert leaky.tolist() == pytest.approx([0.7509, 0.7285, 0.7317, 0.5855, 0.6623], abs=0.005)
    assert leaky.median() == pytest.approx(0.7285, abs=5e-5)
    assert leaky.tolist() == pytest.approx(cells["by_rate"].max().tolist())
    assert leaky.mean() > honest.mean() + 0.03
    assert "largest gap is 0.00" in done.text

    table = findings.table_1(cells["cohort"])
    assert table["ours"].tolist() == table["published"].tolist()
    assert "we get 0.94% and 3.03%" in done.text
    ranking = findings.rankings({"all": cells["changes"]})
    assert ranking["our input at this rank"][:3].tolist() == ["age", "pr", "mrna 13"]
    assert ranking["our change"].tolist() == pytest.approx(ranking["published change"].tolist(), abs=0.003)
    assert {ages: len(result.cohort) for ages, result in cells["by_age"].items()} == paper.AGE_PATIENTS
    tests = pd.read_csv(done.results / "salmon-2019-tests.csv")
    assert tests["our t"].corr(tests["published t"]) > 0.95
    assert "14 of the 14 enrichments hold" in done.text
    assert "For this book's Ridge Cox on components the difference is" in done.text


def test_a_term_that_is_weak_or_absent_is_not_confirmed():
    terms = pd.DataFrame(
        {"group": 5, "library": "go-bp", "term": ["Cell adhesion (GO:1)", "Cell migration"], "p": 0.001}
    )
    finding = findings.claim_finding(findings.claims(terms.assign(q=[0.01, 0.2], rank=[1, 2])))
    assert finding.startswith("1 of the 14 enrichments hold")
    assert "cell migration in module 5" in finding and "cell adhesion" not in finding

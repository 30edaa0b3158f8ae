import pytest

from salmonlib.interpret.ranked import ranked_enrichment, running_sum

GENES = [f"Gene{i}" for i in range(200)]
SETS = {"top": [*GENES[:24:2], "absent"], "bottom": GENES[-12:], "even": GENES[8::17], "tiny": GENES[:2]}


def test_scores_are_the_walks_furthest_points_and_a_planted_set_wins(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    found = ranked_enrichment([*GENES, GENES[0]], {"mine": SETS}, permutations=200).set_index("term")
    assert list(found.index) == ["top", "even", "bottom"]
    for term, row in found.iterrows():
        walk = running_sum(GENES, SETS[term])["sum"]
        assert row["score"] == pytest.approx(walk[walk.abs().idxmax()])
    assert found.loc["top", "q"] < 0.05 < found.loc["even", "q"]
    assert found.loc["top", ["set_size", "genes"]].to_list() == [12, ";".join(GENES[:24:2])]
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))


def test_follows_the_seed():
    one, same, other = (ranked_enrichment(GENES, {"mine": SETS}, permutations=50, seed=s) for s in (1, 1, 2))
    assert one.equals(same)
    assert not one.equals(other)


def test_names_that_match_nothing_give_an_empty_table():
    found = ranked_enrichment([f"{i}_at" for i in range(50)], {"mine": SETS})
    assert found.empty
    assert "q" in found

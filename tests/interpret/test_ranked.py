import matplotlib.pyplot as plt
import pytest

import salmonlib as sl

GENES = [f"Gene{i}" for i in range(200)]
SETS = {"top": [*GENES[:24:2], "absent"], "bottom": GENES[-12:], "even": GENES[8::17], "tiny": GENES[:2]}


def test_scores_are_the_walks_furthest_points_and_a_planted_set_wins(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    found = sl.ranked_enrichment([*GENES, GENES[0]], {"mine": SETS}, permutations=200).set_index("term")
    assert list(found.index) == ["top", "even", "bottom"]
    for _, row in found.reset_index().iterrows():
        walk = sl.plot.running_sum(GENES, row).lines[0].get_ydata()
        plt.close()
        assert row["score"] == pytest.approx(max(walk, key=abs))
    assert found.loc["top", "q"] < 0.05 < found.loc["even", "q"]
    assert found.loc["top", ["set_size", "genes"]].to_list() == [12, ";".join(GENES[:24:2])]
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))


def test_follows_the_seed():
    one, same, other = (
        sl.ranked_enrichment(GENES, {"mine": SETS}, permutations=50, seed=s) for s in (1, 1, 2)
    )
    assert one.equals(same)
    assert not one.equals(other)


def test_names_that_match_nothing_give_an_empty_table():
    found = sl.ranked_enrichment([f"{i}_at" for i in range(50)], {"mine": SETS})
    assert found.empty
    assert "q" in found


def test_a_file_is_matched_by_current_symbol_and_answers_in_the_rankings_names(tmp_path):
    (tmp_path / "mine.gmt").write_text("receptors\t\tERBB2\tESR1\n", encoding="utf-8")
    found = sl.ranked_enrichment(
        ["HER2", "ESR1", "TP53", "MYC", "EGFR"], tmp_path / "mine.gmt", min_size=2, permutations=50
    )
    assert found[["library", "score", "members"]].to_numpy().tolist() == [["mine.gmt", 1, "HER2;ESR1"]]

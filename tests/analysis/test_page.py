import pandas as pd
import pytest

from salmonlib.analysis import old_page as module
from salmonlib.plots.theme import new_axes


@pytest.fixture
def shown(monkeypatch, tmp_path):
    outputs = []
    monkeypatch.setenv("SALMONLIB_RESULTS", str(tmp_path))
    monkeypatch.setattr(module, "display", lambda data, raw, metadata: outputs.append(data | metadata))
    return outputs


def test_a_long_table_is_cut_escaped_and_saved_whole(shown, tmp_path):
    module.Page("x").table(pd.DataFrame({"<b>": ["<i>"] * 30, "p": 1e-9}), "terms", rows=2)
    html = shown[0]["text/html"]
    assert (html.count("&lt;i&gt;"), html.count("1.0e-09"), "<b>" in html) == (2, 2, False)
    assert "first 2 of 30 rows" in shown[1]["text/markdown"]
    assert len(pd.read_csv(tmp_path / "terms.csv")) == 30


def test_a_figure_has_alt_text_a_caption_and_a_vector_file(shown, tmp_path):
    axes = new_axes()
    axes.set_xlabel("$cost_{ in $")
    module.Page("x").figure(axes, "empty", "The caption.", "The alt text.")
    assert shown[0]["image/png"]["alt"] == "The alt text."
    assert shown[1]["text/markdown"] == "The caption."
    assert "$cost_{ in $" in (tmp_path / "figures" / "x-empty.svg").read_text(encoding="utf-8")


def test_a_check_tells_right_from_wrong_from_untried(shown):
    for answer in (0, 1, "one", None):
        module.Page("x").check(answer, lambda a: abs(a) < 0.5, "A hint.")
    assert [output["salmonlib"]["check"] for output in shown] == ["passed", "failed", "failed", "open"]


def test_nothing_is_written_outside_a_build(monkeypatch, tmp_path):
    monkeypatch.delenv("SALMONLIB_RESULTS", raising=False)
    monkeypatch.chdir(tmp_path)
    module.Page("x").save(pd.DataFrame({"a": [1]}), "table")
    assert not list(tmp_path.iterdir())

import numpy as np
import pandas as pd
import pytest

from salmonlib.analysis.exercises import agrees
from salmonlib.analysis.html_tables import table_html
from salmonlib.analysis.page import Page

START = ('study = "tcga-brca"', "from salmonlib.analysis.notebook import *\npage = open_chapter()")


def facts(done, name):
    return [
        each.metadata["salmonlib"][name]
        for each in done.outputs
        if name in each.metadata.get("salmonlib", {})
    ]


def test_a_long_table_is_cut_escaped_and_saved_whole(run_cells):
    table = "import pandas as pd\nterms = pd.DataFrame({'<b>': ['<i>'] * 1070, 'p': 1e-9})\ndisplay(terms)"
    done = run_cells(*START, table, "page.download(terms, 'terms')")
    html = done.outputs[1].data["text/html"]
    assert (html.count("&lt;i&gt;"), html.count("1.0e-09"), "<b>" in html) == (1000, 1000, False)
    assert "The start of 1,070 rows" in html
    assert len(pd.read_csv(done.results / "terms.csv")) == 1070 and facts(done, "download") == ["terms.csv"]


def test_a_table_keeps_an_index_that_says_something():
    table = pd.DataFrame({"a": [1.0, 3.0]}, [700, 800])
    assert "700" not in table_html(table)
    assert "700" in table_html(table.rename_axis("size")) and "mean" in table_html(table.describe())


def test_a_caption_keeps_the_figure_above_it_and_needs_one(run_cells):
    drawing = "from salmonlib.plots.theme import new_axes\nnew_axes().set_xlabel('$cost_{ in $')"
    done = run_cells(
        *START, drawing, "page.caption('a', 'One.', alt='Axes.')", "page.caption('b', 'Two.', alt='')"
    )
    assert (facts(done, "caption"), facts(done, "alt")) == (["chapter-a"], ["Axes."])
    assert "$cost_{ in $" in (done.results / "figures" / "chapter-a.svg").read_text(encoding="utf-8")


def test_a_check_tells_right_from_wrong_from_untried(run_cells):
    checks = [
        f"page.check({answer}, lambda: 0.123456, 'A hint.')" for answer in (0.1235, 0.12, "'one'", None)
    ]
    assert facts(run_cells(*START, *checks), "check") == ["passed", "failed", "failed", "open"]


@pytest.mark.parametrize(
    ("right", "good", "bad"),
    [
        (0.74449, [0.7445, 0.744, np.float32(0.74449), pd.Series([0.7445])], [0.746, -0.744, np.nan]),
        (1234.567, [1235, 1234.57], [1230]),
        (7, [7, 7.0, np.int64(7)], [7.001, 8]),
        (
            [0.71, 0.72],
            [(0.71, 0.72), np.array([0.7101, 0.72]), {0: 0.71, 1: 0.72}],
            [[0.71, 1], [0.71], [0.72, 0.71]],
        ),
        ({"a", "b"}, [["b", "a"], pd.Index(["a", "b"])], [["a"], ["a", "b", "c"]]),
        (
            pd.Series({"a": 0.1, "b": 0.2}),
            [pd.Series({"b": 0.2, "a": 0.1}), [0.1, 0.2]],
            [pd.Series({"b": 0.1, "a": 0.2})],
        ),
        (
            pd.DataFrame({"a": [0.5]}),
            [pd.DataFrame({"a": [0.5004]})],
            [pd.DataFrame({"a": [0.6]}), {"b": [0.5]}],
        ),
    ],
)
def test_an_answer_may_be_rounded_and_in_any_container(right, good, bad):
    assert [agrees(each, right) for each in (*good, *bad)] == [True] * len(good) + [False] * len(bad)


def test_nothing_is_written_outside_a_build(monkeypatch, tmp_path):
    monkeypatch.delenv("SALMONLIB_RESULTS", raising=False)
    monkeypatch.chdir(tmp_path)
    Page().save(pd.DataFrame({"a": [1]}), "table")
    assert not list(tmp_path.iterdir())

import numpy as np
import pandas as pd
import pytest

from salmonlib import DrugScreen, InputError


def test_tables_are_aligned_to_the_responses_by_name(screen):
    mrna = screen.layers["mrna"]
    again = DrugScreen({"mrna": mrna[::-1].drop("L-3")}, screen.response[:10], screen.tissue[::-1])
    assert again.layers["mrna"].drop("L-3").equals(mrna[:10].drop("L-3"))
    assert again.tissue.equals(screen.tissue[:10])
    assert again.lines[~again.profiled(["mrna"])].to_list() == ["L-3"]


def test_without_responses_the_lines_are_those_of_any_layer(screen):
    new = DrugScreen({"mrna": screen.layers["mrna"][:2], "mutation": screen.layers["mutation"][1:3]})
    assert (new.lines.to_list(), len(new.drugs)) == (["L-0", "L-1", "L-2"], 0)


def test_subset_keeps_the_order_asked_for(screen):
    part = screen.subset(["L-4", "L-0"], drugs=["d2"])
    assert part.response.equals(screen.response.loc[["L-4", "L-0"], ["d2"]])
    assert part.tissue.to_list() == ["lung", "skin"]
    assert repr(part) == "<DrugScreen: 2 lines, 1 drugs; layers: mrna (60), mutation (20)>"


def test_the_panel_is_chosen_by_coverage(screen):
    response = pd.DataFrame({"a": [1, np.nan, np.nan], "b": [9, 9, 9], "c": [0, 5, np.nan]}, screen.lines[:3])
    assert DrugScreen(screen.layers, response).best_covered(2).to_list() == ["b", "c"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: DrugScreen({}), "at least one layer"),
        (lambda s: DrugScreen({"mrna": s.layers["mrna"].T}, s.response), "cell lines in rows"),
        (lambda s: DrugScreen({"mrna": s.layers["mrna"].to_numpy()}), "must be a DataFrame"),
        (lambda s: DrugScreen(s.layers, s.response.assign(note="x")), "not numbers: note"),
        (lambda s: DrugScreen(s.layers, s.response.assign(d0=-np.inf)), "infinite"),
        (lambda s: DrugScreen(s.layers, s.response.iloc[[0, 0]]), "repeats these cell lines: L-0"),
        (lambda s: DrugScreen(s.layers, s.response, ["skin"]), "must be a Series"),
        (lambda s: s.subset(["L-1", "L_2"]), "no lines L_2. Did you mean 'L-2'"),
        (lambda s: s.lines_of("lungs"), "Did you mean 'lung'"),
    ],
)
def test_mistakes_are_explained(screen, call, message):
    with pytest.raises(InputError, match=message):
        call(screen)


def test_the_display_counts_and_is_escaped(screen):
    shown = DrugScreen({"<b>": screen.layers["mrna"][:70]}, screen.response, screen.tissue)._repr_html_()
    assert "Your screen: 90 lines, 8 drugs" in shown and "L-0" not in shown
    assert "&lt;b&gt;" in shown and "<b>" not in shown
    assert "<td>70</td>" in shown and f"{screen.response.count().sum()} measurements" in shown

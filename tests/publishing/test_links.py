import pytest

from salmonlib.analysis.prose import escape
from salmonlib.publishing import links, myst


@pytest.mark.parametrize(
    ("source", "site", "workshop"),
    [
        ("[Cox,\n1972](cite:cox1972)", "[Cox,\n1972](#cite-cox1972)", "Cox,\n1972"),
        ("[HR](term:Hazard-ratio)", "[HR](/glossary.md#hazard-ratio)", "[HR](glossary.ipynb#Hazard-ratio)"),
        (
            "[the `x` chapter](cohort.ipynb)",
            "[the `x` chapter](/cohort.md)",
            "[the `x` chapter](cohort.ipynb)",
        ),
        ("[absent](leakage.ipynb)", "absent", "absent"),
        ("[x](../notebooks/cohort.ipynb#a)", "[x](/cohort.md#a)", "[x](cohort.ipynb)"),
        ("[outside](../CONTRIBUTING.md)", "outside", "outside"),
        ("[manual](sweeps.md)", "[manual](sweeps.md)", "manual"),
    ],
)
def test_links_are_rewritten(source, site, workshop):
    assert links.for_site(source, ["cohort"]) == site
    assert (
        links.for_workshop(source, {"cohort": [], "glossary": ["Fold", "Hazard ratio"]}, "primer") == workshop
    )


@pytest.mark.parametrize(
    "source",
    [
        "`[a](term:fold)`",
        "```python\nmodels[0](leakage.ipynb)\n```",
        escape("[a](cite:cox1972)"),
        myst.directive("raw", "html", "<td>[a](term:fold)</td>"),
        "![picture](../a.png)",
        "[paper](https://doi.org/10.1/x.ipynb)",
    ],
)
def test_code_and_a_user_s_text_are_left_alone(source):
    assert links.for_site(source, []) == source


def test_links_inside_a_directive_are_rewritten():
    page = myst.directive("div", "a", myst.blocks(myst.fenced("python", "x"), "[a](absent.ipynb)"))
    assert "absent" not in links.for_site(myst.blocks(page, page), [])

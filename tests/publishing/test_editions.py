"""The report edition, the cards and the Word file of a study whose features are probes."""

import re

import docx
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from salmonlib.analysis.html_tables import table_html
from salmonlib.publishing.build import build
from salmonlib.publishing.tables import readable_cells

pytestmark = pytest.mark.book

CHAPTERS = ["cohort", "modules", "training", "importance", "markers", "report"]


@pytest.fixture(scope="module")
def out(tmp_path_factory, write_study, cohort):
    layers = {name: table.add_suffix("_at") for name, table in cohort.layers.items()}
    folder = tmp_path_factory.mktemp("report")
    study = write_study(folder, cohort.replace(layers=layers), preset="quick", edition="report", n_jobs=1)
    build(study, folder / "out", chapters=CHAPTERS, strict=True)
    return folder / "out"


@pytest.fixture(scope="module")
def article(out):
    return lambda name: BeautifulSoup((out / "html" / f"{name}.html").read_bytes(), "html.parser").article


def cells(table):
    return [[cell.text for cell in row.select("th, td")] for row in table.select("tr")]


def test_the_report_has_results_and_no_lesson(out, article):
    for name in CHAPTERS:
        page = article(name)
        assert page.select(".answer") and page.select("figure") and not page.select("pre, details")
        assert not re.search(
            "You will learn|Exercises|What to take away|plain torch|shortcut",
            page.text.replace("shortcuts.", ""),
        )
    assert not [*out.glob("html/manual"), *out.glob("html/primer.html"), *out.glob("html/**/*.ipynb")]


def test_the_front_page_leads_to_the_planted_module_s_genes_and_direction(out, article):
    line = next(each for each in article("index").select("li") if "The leading module" in each.text)
    card = article(line.a["href"].removesuffix(".html"))
    assert {row[0] for row in cells(card.table)[1:]} == {f"g{k}_at" for k in range(15)}
    ratio = pd.read_csv(out / "results" / "module-ratios.csv", index_col="marker").at[
        "mrna 1", "adjusted_ratio"
    ]
    assert f"More of it goes with earlier death: adjusted hazard ratio {ratio:.2f}" in card.text
    assert "ranks 1 of" in card.text and "`" not in card.text


def test_the_word_file_has_the_site_s_numbers(out, article):
    document = docx.Document(out / "manuscript.docx")
    tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in document.tables]
    assert tables[0] == cells(article("cohort").table)
    assert tables[1] == cells(article("report").table)
    text = "\n".join(each.text for each in document.paragraphs)
    for name in CHAPTERS:
        answer = article(name).select(".answer p")[1].text
        assert answer.replace("’", "'") in text
    assert len(document.inline_shapes) == sum(len(article(name).select("figure")) for name in CHAPTERS)


def test_its_references_and_checklists_are_of_this_build(out):
    document = docx.Document(out / "manuscript.docx")
    text, references = "\n".join(each.text for each in document.paragraphs).split("\nReferences\n")
    cited = set(re.findall(r"([A-Z]\w+)(?: et al\.| and \w+)?, \d{4}", text))
    assert cited == {line.split(",")[0] for line in references.splitlines()} > {"Nadeau", "Benjamini"}
    remark, tripod = (
        {row.cells[0].text: row.cells for row in table.rows[1:]} for table in document.tables[-2:]
    )
    assert (len(remark), len(tripod)) == (20, 37)
    assert all(row[2].text or row[3].text for row in (*remark.values(), *tripod.values()))
    assert remark["16"][2].text.startswith("Table 2") and "Table 2. Univariable and adjusted" in text
    assert [cell.text for cell in tripod["13c"][2:]] == ["", "All of it"]


def test_headings_are_words_an_interval_is_one_column_and_a_user_s_names_stay():
    table = pd.DataFrame({"layer": "mrna", "module": "module_2", "low": [0.5, None], "high": [2.0, None]})
    assert readable_cells(table_html(table.assign(p_holm=0.25, n_stage=1))) == [
        ["Module", "95% interval", "p (Holm)", "n_stage"],
        ["mrna 2", "0.500 to 2.000", "0.250", "1"],
        ["mrna 2", "", "0.250", "1"],
    ]

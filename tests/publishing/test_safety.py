"""The real chapters on a user's cohort, with markup and formulas in its title, ids and column names."""

import csv
import zipfile

import docx
import pytest

from salmonlib.publishing.build import build

pytestmark = pytest.mark.book

MARKUP = '<img class="planted" src=x>*a* $\\frac{b$ [c](term:d) `e` {{f}} |'
CHAPTERS = ["cohort", "modules", "training", "importance", "markers", "report"]


@pytest.fixture(scope="module")
def out(tmp_path_factory, write_study, cohort):
    def renamed(table):
        return table.rename(index=lambda patient: f"=secret{patient}<b>")

    marked = cohort.replace(
        layers={name: renamed(table) for name, table in cohort.layers.items()},
        clinical=renamed(cohort.clinical.astype({"grade": str}).replace({"low": f"@low{MARKUP}"})),
        burdens=None,
        annotations=None,
        time=renamed(cohort.time),
        event=renamed(cohort.event),
    )
    folder = tmp_path_factory.mktemp("private")
    settings = {
        "preset": "quick",
        "n_jobs": 1,
        "markers": [f"=g0{MARKUP}"],
        "signatures": {f"={MARKUP}": [f"=g1{MARKUP}"]},
    }
    study = write_study(folder, marked, f"</title>{MARKUP}", lambda name: f"={name}{MARKUP}", **settings)
    build(study, folder / "out", chapters=CHAPTERS, strict=True)
    return folder / "out"


def test_the_site_has_no_patient_s_id_and_no_path(out, snapshot):
    assert "secret" in (out / "results" / "predictions.csv").read_text(encoding="utf-8")
    site = snapshot(out / "html")
    assert not [name for name, content in site.items() if b"secretp0" in content.lower()]
    assert not [name for name, content in site.items() if out.parent.name.encode() in content]


def test_the_word_file_has_no_patient_s_id_and_keeps_markup_as_text(out):
    with zipfile.ZipFile(out / "manuscript.docx") as parts:
        assert not [name for name in parts.namelist() if b"secret" in parts.read(name).lower()]
    document = docx.Document(out / "manuscript.docx")
    assert document.paragraphs[0].text == f"</title>{MARKUP}"
    assert any(f"were =g0{MARKUP}." in each.text for each in document.paragraphs)
    assert any(cell.text.startswith(f"=age{MARKUP}") for cell in document.tables[0].columns[0].cells)


def test_no_text_in_a_table_is_a_formula(out):
    cells = []
    for path in out.rglob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            cells += [cell for row in csv.reader(file) for cell in row]
    assert any(cell.startswith("'=") for cell in cells)
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_markup_stays_text_in_the_browser(out, browser):
    page = browser.new_page()
    for name in ("index", "module-cards", "module/mrna-1", "manuscript", *CHAPTERS):
        page.goto((out / "html" / f"{name}.html").as_uri())
        assert page.locator(".planted").count() == 0
        assert page.inner_text(".logo__title") == f"</title>{MARKUP}"
        assert page.title().endswith(MARKUP)
    assert f"=age{MARKUP}" in page.inner_text("article")
    page.goto((out / "html" / "search.html").as_uri() + "?q=planted")
    page.wait_for_selector("ul.search li")
    assert page.locator(".planted").count() == 0

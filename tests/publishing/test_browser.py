"""The whole book in Chromium, from file://."""

import re

import pandas as pd
import pytest

pytestmark = pytest.mark.book

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}
#: Each element is slow to judge, so what repeats is judged once: the sidebar's list on the first page, a long
#: table's first rows, and the contrast of the first text of each look, on whichever page that is.
AUDIT = """async (seen) => {
  const remove = (selector) => document.querySelectorAll(selector).forEach((each) => each.remove());
  remove(".long tbody tr:nth-child(n + 9), mjx-assistive-mml math > *");
  if (seen.length) remove(".bd-docs-nav > * > :is(p, ul:not(:has(.current))), .bd-docs-nav li:not(.current)");
  document.getAnimations().forEach((each) => each.finish());
  const [known, fresh, markup, grounds] = [new Set(seen), [], [], new Map()];
  for (const each of document.querySelectorAll("html, body, body *")) {
    const { color, backgroundColor, opacity, fontSize, fontWeight } = getComputedStyle(each);
    const own = backgroundColor == "rgba(0, 0, 0, 0)" && opacity == 1 ? "" : backgroundColor + opacity;
    grounds.set(each, (grounds.get(each.parentNode) ?? "") + own);
    const look = [each.tagName, color, fontSize, fontWeight, grounds.get(each)].join();
    const hasText = each.matches("input") || [...each.childNodes].some((node) => /\\w\\w/.test(node.nodeValue ?? ""));
    const shows = hasText && each.checkVisibility({ visibilityProperty: true }) && each.offsetWidth > 1;
    if (shows && !known.has(look)) known.add(look), fresh.push(each);
    else if (each.matches(":is(pre, code, .sig) :is(span, em):not(table *)")) markup.push(each);
  }
  for (const each of markup.reverse()) {
    const isPlain = !each.children.length && each.getAttributeNames().every((name) => name == "class");
    if (isPlain) each.replaceWith(each.textContent);
  }
  const options = { resultTypes: ["violations"], preload: false };
  const runs = [await axe.run({ ...options, rules: { "color-contrast": { enabled: false } } })];
  if (fresh.length) runs.push(await axe.run(fresh, { ...options, runOnly: ["color-contrast"] }));
  const grave = runs.flatMap((run) => run.violations).filter((each) => ["serious", "critical"].includes(each.impact));
  return [[...known], grave.map((each) => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`)];
}"""

HIDES_A_COLUMN = """async () => {
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll("article table")].some(
    ({ parentNode: box }) => box.scrollWidth > box.clientWidth + 1);
}"""


@pytest.fixture
def visit(browser, book):
    """Return a function that opens a page. Any console error or request beyond the site fails the test."""
    site, problems = (book / "html").resolve().as_uri(), []
    page = browser.new_page(reduced_motion="reduce", offline=True)
    page.on("request", lambda each: each.url.startswith(site) or problems.append(f"request: {each.url}"))
    page.on("console", lambda line: line.type == "error" and problems.append(f"{page.url}: {line.text}"))
    page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))

    def visit(name, viewport=DESKTOP, scheme="light"):
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        page.goto(f"{site}/{name}")
        page.evaluate("window.MathJax?.startup?.promise?.then(() => null)")
        return page

    yield visit
    page.close()
    assert not problems


@pytest.mark.parametrize(
    ("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desktop", "phone"]
)
def test_every_page_is_accessible_fits_and_renders_its_maths(visit, book, axe, viewport, scheme):
    paths = [path.relative_to(book / "html") for path in sorted(book.glob("html/**/*.html"))]
    paths = [
        path for path in paths if path.parts[0] != "module" or path.stem.endswith("-1")
    ]  # Cards are alike.
    findings, formulas, looks = [], 0, []
    for name in (path.as_posix() for path in paths if path.parts[0] != "_static"):
        page = visit(name, viewport, scheme)
        assert page.get_attribute("html", "data-theme") == scheme
        if page.evaluate(HIDES_A_COLUMN):
            findings.append(f"{name}: a table hides a column")
        if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
            findings.append(f"{name}: wider than the screen")
        if page.locator(".math:not(:has(mjx-container)), mjx-merror, mjx-mtext[style*=red]").count():
            findings.append(f"{name}: a formula is not rendered")
        formulas += page.locator("mjx-container").count()
        page.evaluate(axe)
        looks, faults = page.evaluate(AUDIT, looks)
        findings += [f"{name}: {fault}" for fault in faults]
    assert not findings, "\n".join(findings[:20])
    assert formulas > 20


def test_the_audit_notices_faint_code_among_looks_that_it_has_passed(visit, axe):
    page = visit("training.html")
    page.evaluate(axe)
    looks, _ = page.evaluate(AUDIT, [])
    page.reload()
    page.evaluate(axe)
    page.locator("pre span.n:visible", has_text="cohort").last.evaluate("each => each.style.color = '#ddd'")
    (fault,) = page.evaluate(AUDIT, looks)[1]
    assert fault.startswith("color-contrast") and "cohort" in fault


def test_search_finds_a_chapter(visit):
    page = visit("index.html")
    page.locator(".search-button-field:visible").click()
    page.keyboard.type("eigengene")
    page.keyboard.press("Enter")
    page.locator("ul.search a[href^='modules.html']").first.click()
    page.wait_for_url("**/modules.html*")


def test_the_sidebar_opens_on_a_phone(visit):
    page = visit("index.html", PHONE)
    page.locator("button.primary-toggle:visible").click()
    page.locator("dialog[open] a[href='training.html']").click()
    page.wait_for_url("**/training.html")


def test_the_sidebar_folds_on_a_desktop(visit):
    page = visit("index.html")
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href='training.html']").wait_for(state="hidden")


def test_a_solution_opens_on_a_click(visit):
    solution = visit("training.html").locator("details.solution").first
    assert not solution.locator("pre").first.is_visible()
    solution.locator("summary").click()
    assert solution.locator("pre").first.is_visible()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_leading_module_is_one_click_away(visit, book, viewport):
    leader = pd.read_csv(book / "results" / "importance.csv").query("kind == 'module'")["name"].iloc[0]
    genes = pd.read_csv(book / "results" / "module-genes.csv").query("module == @leader")["gene"]
    page = visit("index.html", viewport)
    page.locator("li:has-text('The leading module') a.module").click()
    assert page.inner_text("article h1").startswith(f"{leader}:")
    assert re.search("(earlier|later) death", page.inner_text(".answer"))
    assert page.locator("#genes td:first-child").all_text_contents() == genes.tolist()


def test_search_finds_a_gene_s_card_and_quotes_it(visit, book):
    gene, module = (
        pd.read_csv(book / "results" / "module-genes.csv")
        .query("gene == 'FOXA1'")
        .iloc[0][["gene", "module"]]
    )
    result = visit(f"search.html?q={gene}").locator(
        f"ul.search li:has(a[href^='module/{module.replace(' ', '-')}.'])"
    )
    assert gene in result.locator(".context").inner_text()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_drugs_can_be_sorted_and_filtered(visit, book, downloads, viewport):
    drugs = pd.read_csv(book / "results" / "drug-ranking.csv")
    best = drugs.loc[drugs["r"].idxmax()]
    front = visit("index.html", viewport).inner_text("li:has-text('best-predicted drug')")
    assert best["drug"] in front and best["biomarker"] in front
    ranking = visit("drug-response.html", viewport).locator("#every-drug-with-its-biomarker .result-table")
    names = ranking.locator("tbody tr:visible td:first-child")
    assert names.all_text_contents() == drugs["drug"].tolist()
    ranking.locator("th button", has_text=re.compile("^r$")).click()
    assert names.first.text_content() == drugs.at[drugs["r"].idxmin(), "drug"]
    ranking.locator("input").fill(best["biomarker"].lower())
    assert {*names.all_text_contents()} == {
        *drugs["drug"][drugs["biomarker"].str.contains(best["biomarker"], na=False)]
    }

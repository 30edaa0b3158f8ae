"""Writing the manuscript as a Word file."""

import io

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.section import Section
from docx.shared import Inches, Pt
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt
from PIL import Image

from salmonlib.analysis.prose import escape
from salmonlib.publishing.bibliography import references
from salmonlib.publishing.manuscript.contents import Manuscript
from salmonlib.publishing.markup import printable

#: In inches: a page's sides and margins, and the largest figure that leaves room for its caption.
_SHORT, _LONG, _MARGIN = 8.27, 11.69, 0.9
_FIGURE_WIDTH, _FIGURE_HEIGHT = 5.6, 8.6
_MARKDOWN = MarkdownIt(options_update={"html": False})


def word_file(manuscript: Manuscript) -> bytes:
    """Return the bytes of ``manuscript.docx``. Its references are the works that its text cites."""
    document, cited = _blank(manuscript.title), set()

    def write(markdown: str, style: str | None = None) -> Paragraph:
        paragraph = document.add_paragraph(style=style)
        cited.update(_fill(paragraph, markdown))
        return paragraph

    write(escape(manuscript.title), "Title")
    write("Summary", "Heading 1")
    for text in manuscript.summary:
        write(text)
    if manuscript.caveats:
        write("Keep in mind", "Heading 2")
    for text in manuscript.caveats:
        write(text, "List Bullet")
    for heading, sections in {"Methods": manuscript.methods, "Results": manuscript.results}.items():
        write(heading, "Heading 1")
        for title, text in sections:
            write(title, "Heading 2")
            write(text)

    _turn(document.add_section(), landscape=True)
    write("Tables", "Heading 1")
    for number, table in enumerate(manuscript.tables.values(), 1):
        write(f"**Table {number}.** {escape(table.title)}.").paragraph_format.keep_with_next = True
        _add_table(document, table.cells)
    _turn(document.add_section(), landscape=False)
    write("Figures", "Heading 1")
    for number, figure in enumerate(manuscript.figures.values(), 1):
        _add_picture(document, figure.png, figure.alt)
        write(f"**Figure {number}.** {figure.caption}")
    for name, (about, items) in manuscript.checklists().items():
        write(f"{name} checklist", "Heading 1").paragraph_format.page_break_before = True
        write(about)
        _add_table(document, [list(items.columns), *items.to_numpy().tolist()])
    write("References", "Heading 1")
    for key, text in references("text").items():
        if key in cited:
            write(escape(text))

    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank(title: str) -> Document:
    document = docx.Document()
    properties, (page,) = document.core_properties, document.sections
    properties.title, properties.author, properties.comments = printable(title)[:255], "", ""
    page.left_margin = page.right_margin = Inches(_MARGIN)
    _turn(page, landscape=False)
    document.styles["Normal"].font.name = "Times New Roman"
    cell = document.styles.add_style("Table text", WD_STYLE_TYPE.PARAGRAPH)
    cell.font.name = "Arial"
    cell.font.size, cell.paragraph_format.space_before, cell.paragraph_format.space_after = (
        Pt(8),
        Pt(1),
        Pt(1),
    )
    return document


def _turn(page: Section, landscape: bool) -> None:
    page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    page.page_width, page.page_height = map(Inches, (_LONG, _SHORT) if landscape else (_SHORT, _LONG))


def _fill(paragraph: Paragraph, markdown: str) -> list[str]:
    """Write a paragraph of Markdown with its bold and italics, and return the keys of the works that it cites."""
    cited, bold, italic = [], False, False
    for token in _MARKDOWN.parseInline(" ".join(markdown.split()))[0].children or ():
        if token.tag == "strong":
            bold = token.nesting > 0
        elif token.tag == "em":
            italic = token.nesting > 0
        elif token.type == "link_open":
            cited.append(str(token.attrs["href"]).removeprefix("cite:"))
        elif token.content:
            run = paragraph.add_run(printable(token.content))
            run.bold, run.italic = bold or None, italic or None
    return cited


def _add_table(document: Document, cells: list[list[str]]) -> None:
    """Give each column a width between that of its longest word and that of its longest cell."""
    needs = []
    for heading, *body in zip(*cells, strict=True):
        word = max(map(len, " ".join([heading, *body]).split()), default=0)
        needs.append(4 + min(word, 20) + 0.8 * min(max(0, *(len(text) - word for text in ["", *body])), 30))
    room = (_LONG if document.sections[-1].orientation == WD_ORIENT.LANDSCAPE else _SHORT) - 2 * _MARGIN
    widths = [Inches(need * min(0.09, room / sum(needs))) for need in needs]
    table = document.add_table(0, len(widths), "Table Grid")
    table.autofit, style = False, document.styles["Table text"].style_id
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for number, texts in enumerate(cells):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit" if number else "w:tblHeader"))
        for cell, text in zip(row.cells, texts, strict=True):
            (paragraph,) = cell.paragraphs
            paragraph._p.style = (
                style  # The public setter searches every style, for each of thousands of cells.
            )
            paragraph.add_run(printable(text)).bold = not number or None
    document.add_paragraph()


def _add_picture(document: Document, png: bytes, alt: str) -> None:
    width, height = Image.open(io.BytesIO(png)).size
    picture = document.add_picture(
        io.BytesIO(png), Inches(min(_FIGURE_WIDTH, _FIGURE_HEIGHT * width / height))
    )
    picture._inline.docPr.set("descr", printable(alt))
    document.paragraphs[-1].paragraph_format.keep_with_next = True

"""Pieces of HTML as trees that can be changed, and the text that such a tree can hold."""

import re

from lxml import html

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Leave out the control characters, which lxml refuses in a page and in a Word file."""
    return _NOT_IN_XML.sub("", text)


def parsed(piece: str) -> html.HtmlElement:
    """Return an element that holds a piece of HTML."""
    # libxml2 does not know that <wbr> is empty. Without huge_tree, it would cut off an image of over 10 MB.
    page = "<body>" + printable(piece).replace("<wbr>", "<wbr/>")
    return html.document_fromstring(page, html.HTMLParser(huge_tree=True)).body


def written(body: html.HtmlElement) -> str:
    """Undo `parsed`."""
    page = html.tostring(body, encoding="unicode").replace("</wbr>", "")
    return page.removeprefix("<body>").removesuffix("</body>")

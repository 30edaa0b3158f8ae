"""The page of the works in ``book/references.bib``."""

from pybtex.database import parse_file
from pybtex.style.formatting.plain import Style

from salmonlib.core.paths import asset
from salmonlib.publishing import myst


def references_page() -> str:
    """List every work by author, each under the target ``cite-KEY``."""
    style = Style(name_style="lastfirst", abbreviate_names=True)
    works = style.format_bibliography(parse_file(asset("book", "references.bib"), "bibtex", encoding="utf-8"))
    return myst.blocks("# References", *(f"(cite-{w.key})=\n{w.text.render_as('markdown')}" for w in works))

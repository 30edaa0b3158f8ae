"""The works in ``book/references.bib``."""

import functools

from pybtex.database import parse_file
from pybtex.plugin import find_plugin
from pybtex.style import FormattedBibliography
from pybtex.style.formatting.plain import Style

from salmonlib.core.paths import asset
from salmonlib.publishing import myst


def references(form: str) -> dict[str, str]:
    """Write every work, by key and in the order of the authors, as ``text`` or as ``markdown``."""
    backend = find_plugin("pybtex.backends", form)()
    return {work.key: work.text.render(backend) for work in _works()}


@functools.cache
def _works() -> FormattedBibliography:
    style = Style(name_style="lastfirst", abbreviate_names=True)
    return style.format_bibliography(parse_file(asset("book", "references.bib"), "bibtex", encoding="utf-8"))


def references_page() -> str:
    """List every work, each under the target ``cite-KEY``."""
    return myst.blocks(
        "# References", *(f"(cite-{key})=\n{text}" for key, text in references("markdown").items())
    )

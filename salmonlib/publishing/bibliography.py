"""The page of the works in ``book/references.bib``."""

from typing import Any

from pybtex.database import parse_file
from pybtex.richtext import Text

from salmonlib.analysis.prose import escape
from salmonlib.core.paths import asset
from salmonlib.publishing import myst


def references_page() -> str:
    """List every work by author, each under the target ``cite-KEY``."""
    entries = parse_file(asset("book", "references.bib"), "bibtex", encoding="utf-8").entries
    works = sorted((_reference(entry), key) for key, entry in entries.items())
    return myst.blocks("# References", *(f"(cite-{key})=\n{text}" for text, key in works))


def _reference(entry: Any) -> str:
    fields = entry.fields
    authors = ", ".join(map(_name, entry.persons["author"])).replace(", others", " et al.")
    title, venue = _plain(fields["title"]), _plain(fields.get("journal") or fields["booktitle"])
    link = f" [doi:{escape(fields['doi'])}](<https://doi.org/{fields['doi']}>)" if "doi" in fields else ""
    stop = "" if title.endswith("?") else "."
    return f"**{escape(authors)}** ({fields['year']}). {escape(title)}{stop} *{escape(venue)}*.{link}"


def _name(person: Any) -> str:
    initials = "".join(_plain(name)[0] for name in person.first_names + person.middle_names)
    return f"{_plain(' '.join(person.prelast_names + person.last_names))} {initials}".strip()


def _plain(latex: str) -> str:
    return str(Text.from_latex(latex))

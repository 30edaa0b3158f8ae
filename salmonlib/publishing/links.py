"""Links to works, glossary terms and chapters, rewritten for the site or for a student's notebook.

Sources write ``[Cox, 1972](cite:cox1972)``, ``[censored](term:censoring)`` or ``[text](training.ipynb)``.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from myst_parser.mdit_to_docutils.base import default_slugify

# Only the last form is a link. The others are matched so that nothing inside them is taken for one.
_PIECE = re.compile(
    r"""
    \\.
    | ^(?P<fence>`{3,})(?:\w+|\{raw\}\ html)\n.*?^(?P=fence)$
    | `[^`\n]+`
    | (?<!!)\[(?P<text>(?:\\.|[^\[\]\\])+)\]\((?P<target>[^\s()]+)\)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def for_site(markdown: str, chapters: Collection[str], absent: tuple[str, ...] = ()) -> str:
    """Make real references. A link becomes text if it leaves the book, is to a chapter that is not among
    ``chapters``, or is to a page whose name begins as one of ``absent`` does.
    """

    def resolve(target: str) -> str | None:
        file, mark, anchor = target.partition("#")
        path = PurePosixPath(file)
        if target.removeprefix("../book/").startswith(absent):
            return None
        if target.startswith("cite:"):
            return f"#cite-{target.removeprefix('cite:')}"
        if target.startswith("term:"):
            return f"/glossary.md#{target.removeprefix('term:').casefold()}"
        if ":" not in file and path.suffix == ".ipynb":
            return f"/{path.stem}.md{mark}{anchor}" if path.stem in chapters else None
        if path.parent.as_posix() == "../book" and path.suffix == ".md":
            return f"/{path.name}{mark}{anchor}"
        return None if target.startswith("../") else target

    return _rewrite(markdown, resolve)


def for_workshop(markdown: str, headings: Mapping[str, Iterable[str]], here: str) -> str:
    """Keep the links that work among some notebooks, and turn the rest into text.

    ``headings`` has those of each notebook, and ``here`` names the one that holds this Markdown.
    """

    def resolve(target: str) -> str | None:
        if target.startswith("https://"):
            return target
        file, _, anchor = re.sub("^term:", "glossary#", target).partition("#")
        stem = PurePosixPath(file).stem or here
        if stem not in headings:
            return None
        for heading in headings[stem]:
            # JupyterLab's anchor is the heading as it is written, with hyphens for spaces.
            if default_slugify(heading) == anchor.casefold():
                return ("#" if stem == here else f"{stem}.ipynb#") + quote(heading.replace(" ", "-"))
        return f"{stem}.ipynb"

    return _rewrite(markdown, resolve)


def _rewrite(markdown: str, resolve: Callable[[str], str | None]) -> str:
    def piece(match: re.Match[str]) -> str:
        if not match["target"]:
            return match[0]
        target = resolve(match["target"])
        return f"[{match['text']}]({target})" if target else match["text"]

    return _PIECE.sub(piece, markdown)

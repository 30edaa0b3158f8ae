"""Links to works, glossary terms and chapters, rewritten for the site or for a student's notebook.

Sources write ``[Cox, 1972](cite:cox1972)``, ``[censored](term:censoring)`` or ``[text](training.ipynb)``.
"""

import re
from collections.abc import Callable, Collection
from pathlib import PurePosixPath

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


def for_site(markdown: str, chapters: Collection[str]) -> str:
    """Make real references. A link to an absent chapter, or to a file outside the book, becomes text."""

    def resolve(target: str) -> str | None:
        file, mark, anchor = target.partition("#")
        path = PurePosixPath(file)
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


def for_workshop(markdown: str, notebooks: Collection[str]) -> str:
    """Keep the links that work in a folder of these notebooks, and turn the rest into text."""

    def resolve(target: str) -> str | None:
        if target.startswith(("https://", "#")):
            return target
        stem = "glossary" if target.startswith("term:") else PurePosixPath(target.partition("#")[0]).stem
        return f"{stem}.ipynb" if stem in notebooks else None

    return _rewrite(markdown, resolve)


def _rewrite(markdown: str, resolve: Callable[[str], str | None]) -> str:
    def piece(match: re.Match[str]) -> str:
        if not match["target"]:
            return match[0]
        target = resolve(match["target"])
        return f"[{match['text']}]({target})" if target else match["text"]

    return _PIECE.sub(piece, markdown)

"""The errors that users are meant to read. The command prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The user's data or settings cannot be used. The message gives the cause and the remedy.

    Examples
    --------
    >>> try:
    ...     sl.cross_validate(sl.ClinicalCox(), cohort, cv=0)
    ... except sl.InputError as error:
    ...     print(error)
    `cv` cannot be 0. Give a whole number above zero, or a list of (train, test) positions.
    """


class UnavailableError(RuntimeError):
    """A data set cannot be downloaded. The message gives the command that fetches it.

    Examples
    --------
    >>> try:
    ...     other = sl.load_cohort("scan-b")
    ... except sl.UnavailableError as error:
    ...     print(error)
    """


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that proposes the known name nearest to a mistyped one."""
    by_folded = {str(each).casefold(): str(each) for each in known}
    if nearest := get_close_matches(str(name).casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {some(by_folded.values(), 12)}." if by_folded else "There are none."


def some(names: Iterable[object], most: int = 3) -> str:
    """List the first few names for a message, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest

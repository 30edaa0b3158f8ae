"""Computed sentences, and the pieces that they are made of."""

import re
from collections.abc import Iterable


class Prose(str):
    """Markdown that a notebook renders. Text from the user's files goes through `escape` first."""

    def _repr_markdown_(self) -> str:
        return str(self)


def sentences(*parts: str) -> Prose:
    """Join the sentences that are not empty into a paragraph."""
    return Prose(" ".join(part for part in parts if part))


def escape(text: object) -> str:
    """Keep text as text in Markdown, by putting a backslash before its punctuation."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))


def count(number: int, singular: str, plural: str | None = None) -> str:
    """Write ``1 module`` or ``1,024 modules``."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(names: Iterable[object]) -> str:
    """Write ``a, b and c``, with each name escaped."""
    *first, last = [escape(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def signed(value: float, digits: int = 3) -> str:
    """Write a difference with its sign."""
    return f"{value:+z.{digits}f}".replace("-", "−")


def interval(value: float, low: float, high: float, digits: int = 3) -> str:
    """Write a difference with its 95% interval."""
    return f"{signed(value, digits)} (95% interval {signed(low, digits)} to {signed(high, digits)})"


def p_value(p: float) -> str:
    """Write a p-value."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"

"""Pieces of MyST Markdown in which the content cannot break out of its place."""

import json
import re


def fenced(info: str, body: str) -> str:
    """Fence a body with more backticks than it holds in a row."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence}{info}\n{body}\n{fence}"


def directive(name: str, argument: str, body: str, **options: str) -> str:
    """Write a directive. In an option's name an underscore stands for a hyphen."""
    lines = [
        f":{key.strip('_').replace('_', '-')}: {json.dumps(' '.join(value.split()), ensure_ascii=False)}"
        for key, value in options.items()
    ]
    return fenced(f"{{{name}}} {argument}".strip(), "\n".join([*lines, "", body]))


def blocks(*parts: str) -> str:
    """Join the blocks that are not empty."""
    return "\n\n".join(part for part in parts if part)


def figure(image: str, alt: str, caption: str) -> str:
    """Write a figure that opens at full size when it is clicked. The caption is one paragraph of Markdown."""
    return directive("figure", image, " ".join(caption.split()), alt=alt, width="100%", figclass="result")

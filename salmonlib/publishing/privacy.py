"""Keeping patients out of what is published."""

import html
import re
from collections.abc import Collection


def names_patients(text: str, patients: Collection[str]) -> bool:
    """Look for their ids and, as those may be plain numbers, for the heading of a cohort's rows."""
    if re.search(r"<th>patient</th>|^\s*patient\s*$|name='patient'", text, re.MULTILINE):
        return True
    text = html.unescape(re.sub(r"<[^<>]*>", " ", text)).replace("\\", "")
    distinctive = (each for each in patients if len(each) > 3 and not each.isalpha() and not each.isdecimal())
    return any(each in text and re.search(rf"(?<!\w){re.escape(each)}(?!\w)", text) for each in distinctive)

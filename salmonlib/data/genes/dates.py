"""Gene symbols that a spreadsheet turned into dates."""

import re
from datetime import timedelta

from salmonlib.data.tables.dates import EXCEL_EPOCH

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_NAMED = "|".join(_MONTHS)
_START = re.compile(r"\w{1,4}[-. /]")
_MIDNIGHT = r"(?:[ T]0?0:00(?::00)?)?"
#: Each way of reading a date. Where two fit, both readings count.
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"(?P<number>\d\d?)[-. /]+(?P<month>{_NAMED})(?:[-. /]+(?:19|20)?\d\d)?",
        rf"(?P<month>{_NAMED})[-. /]+(?P<number>\d\d?)",
        rf"\d{{4}}-(?P<month>0[1-9]|1[0-2])-(?P<number>\d\d){_MIDNIGHT}",
        rf"(?P<month>0?[1-9]|1[0-2])/(?P<number>\d\d?)/(?:19|20)?\d\d{_MIDNIGHT}",
        rf"(?P<number>\d\d?)[./](?P<month>0?[1-9]|1[0-2])[./](?:19|20)?\d\d{_MIDNIGHT}",
        # In some countries SEPT7 becomes the first of September 2007.
        rf"20(?P<number>0\d|1[0-5])-(?P<month>0[1-9]|1[0-2])-01{_MIDNIGHT}",
    )
)
#: The stems that a spreadsheet reads as each month, among symbols that have been official.
_STEMS = {"MAR": ("MARCH", "MARC"), "SEP": ("SEPT",), "DEC": ("DEC",), "OCT": ("OCT",)}
_SERIALS = range(36526, 51136)


def former_symbols(name: str) -> list[str] | None:
    """Return the spellings that could have become this date, or None if it is no date."""
    if not _START.match(name):
        return None
    readings = [found for form in _FORMS if (found := form.fullmatch(name.upper()))]
    spellings = []
    for found in readings:
        month = _MONTHS[int(found["month"]) - 1] if found["month"].isdigit() else found["month"]
        spellings += [f"{stem}{int(found['number'])}" for stem in _STEMS.get(month, ())]
    return spellings if readings else None


def from_serial(number: str) -> str:
    """Write Excel's count of days as a date, if it falls in the years 2000 to 2039."""
    is_serial = len(number) == 5 and int(number) in _SERIALS
    return (EXCEL_EPOCH + timedelta(int(number))).isoformat() if is_serial else number

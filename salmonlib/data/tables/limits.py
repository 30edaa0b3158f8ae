"""The sizes past which an input is refused. Each is well above what studies bring."""

from salmonlib.core.errors import InputError

LIMITS = {
    "patients": 200_000,
    "features": 1_000_000,
    "values in one table": 400_000_000,
    "cells of text in one table": 30_000_000,
    "rows": 5_000_000,
    "characters in one line": 32_000_000,
    "bytes, unpacked": 8_000_000_000,
    "bytes of R data, unpacked": 4_000_000_000,
    "files": 100_000,
    "bytes of YAML": 200_000,
    "levels of nesting": 20,
    "items, with aliases expanded": 50_000,
}
#: An archive may grow to this many times its size, or to the floor if that is more.
EXPANSION, EXPANSION_FLOOR = 100, 250_000_000


def check_limit(source: str, what: str, count: int) -> None:
    """Refuse ``source`` if it has more of ``what`` than ``LIMITS`` allows."""
    if count > LIMITS[what]:
        raise over_limit_error(source, what)


def over_limit_error(source: str, what: str) -> InputError:
    """Make the error for an input that is past one of the ``LIMITS``."""
    remedy = "Check that it is the right file, or make it smaller."
    return InputError(f"{source} is over the limit of {LIMITS[what]:,} {what}. {remedy}")


def check_expansion(source: str, packed: int, unpacked: int) -> None:
    """Refuse an archive that unpacks to far more than data would."""
    check_limit(source, "bytes, unpacked", unpacked)
    if unpacked > max(EXPANSION_FLOOR, EXPANSION * packed):
        raise InputError(
            f"{source} unpacks to over {EXPANSION} times its size, which is the limit. "
            "If it really is a table, unpack it yourself."
        )

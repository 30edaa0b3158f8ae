"""What a page says of the rivals that this installation cannot run."""

from collections.abc import Iterable

from salmonlib.analysis.prose import Prose, listing
from salmonlib.models.rivals import INSTALL_RIVALS, RIVALS, make_rivals, rival_names


def left_out(names: Iterable[str] | None) -> Prose:
    """Say which of these rivals (None is all) cannot run, and how to add them."""
    wanted = rival_names(names)
    absent = [RIVALS[key]().name for key in wanted if not make_rivals([key])]
    if not absent:
        return Prose("")
    return Prose(
        f"Left out of the rivals, because scikit-survival is not installed: {listing(absent)}. "
        f"{INSTALL_RIVALS} to add it."
    )

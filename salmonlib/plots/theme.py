"""What every figure shares: its look, its size, and the check of its table."""

import textwrap
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from salmonlib.core.errors import InputError

#: Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
    "#666666",
)
#: In inches: narrow enough for the text to stay legible on a phone.
WIDTH = 6.4

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#444444",
    "axes.grid": True,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.facecolor": "white",
    "font.size": 11,
    "grid.color": "#EBEBEB",
    "legend.fontsize": 10,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "salmonlib",
    "text.hinting": "no_hinting",  # Quicker, and text is as wide as in the SVG and the PDF.
    "text.parse_math": False,  # A `$` in a user's label is text. Log axes then need plain tick labels.
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
}


def use_theme() -> None:
    """Apply the theme to the figures that follow."""
    mpl.rcParams.update(_STYLE)


def panels(rows: int = 1, columns: int = 1, height: float = 3.6, **options: Any) -> list[Axes]:
    """Return the axes of a new figure, row by row. ``height`` is the whole figure's, in inches."""
    use_theme()
    grid = plt.subplots(
        rows, columns, figsize=(WIDTH, height), layout="constrained", squeeze=False, **options
    )
    return list(grid[1].flat)


def new_axes(height: float = 3.6) -> Axes:
    """Return the axes of a new figure with one panel."""
    return panels(height=height)[0]


def rows_height(rows: int) -> float:
    """Return the height of a figure that has one labelled row per item."""
    return 1.3 + 0.3 * rows


def shorten(label: object, most: int = 36) -> str:
    """Cut a label that would crowd out the data."""
    text = " ".join(str(label).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def wrapped(label: object, width: int = 38) -> str:
    """Break a long label over two lines. Only what does not fit on those is cut."""
    return textwrap.fill(" ".join(str(label).split()), width, max_lines=2, placeholder="…")


def check_table(table: object, columns: list[str], wanted: str) -> None:
    """Refuse what is not a table with these columns. ``wanted`` says what the figure takes."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"This figure takes {wanted}, and not a {type(table).__name__}.")
    for column in columns:
        if column not in table:
            raise InputError(f"This figure takes {wanted}. The table has no column {column!r}.")

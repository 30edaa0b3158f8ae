"""A notebook's table as a reader wants it: headings in words, and an interval in one column."""

import re

from lxml.html import HtmlElement, builder

from salmonlib.analysis.html_tables import LONG
from salmonlib.publishing.markup import parsed, written

#: The library's names of columns that a capital letter and spaces would not explain.
_HEADINGS = {
    "adjusted_p": "p of the adjusted ratio",
    "always": "Accuracy of always saying “responds”",
    "adjusted_q": "Adjusted q (FDR)",
    "adjusted_ratio": "Adjusted hazard ratio",
    "auc": "AUC",
    "brier": "Brier score",
    "chi_squared": "χ²",
    "detectable": "Detectable gain",
    "drug_mean": "Accuracy of the drug's mean",
    "explained": "Variance explained",
    "gamma": "γ",
    "beta": "β",
    "i_squared": "I²",
    "median_r": "Median r",
    "min_size": "Smallest size",
    "mse": "Mean squared error",
    "p": "p",
    "p_heterogeneity": "p of heterogeneity",
    "p_holm": "p (Holm)",
    "adjusted p": "p (Holm)",
    "pooled_r": "Pooled r",
    "q": "q (FDR)",
    "r": "r",
    "random_as_strong": "Share of random ones as strong",
    "random_clear": "Share of random ones with p < 0.05",
    "ratio": "Hazard ratio",
    "ratio_here": "Hazard ratio here",
    "std": "SD",
    "tau": "τ",
    "uno": "Uno's C",
}
#: The library's other names of several words. Any heading that is not listed may be a user's, and stays as it is.
_SPACED = [
    "adjusted_for",
    "also_in_training",
    "balanced_accuracy",
    "data_set",
    "drug_layer",
    "drug_rank",
    "drug_weight",
    "survival_layer",
    "survival_rank",
    "survival_weight",
    "false_positive_rate",
    "fold_enrichment",
    "group_size",
    "holds_in",
    "same_direction_in",
    "set_size",
    "top_term",
]


def readable_html(html: str) -> str:
    """Rewrite the plain tables in a piece of HTML, and put each in a box that the page's script can use."""
    piece = parsed(html)
    for box in piece.find_class("tex2jax_ignore"):
        box.attrib.pop("style", None)
    for table in piece.findall(".//table"):
        if _is_plain(table):
            _rewrite(table)
        is_long = len(table.findall(".//tbody//tr")) > LONG
        box = builder.DIV(builder.CLASS("table-box long" if is_long else "table-box"), tabindex="0")
        box.tail, table.tail = table.tail, None
        table.getparent().replace(table, box)
        box.append(table)
    return written(piece)


def readable_cells(html: str) -> list[list[str]]:
    """Return the text of a table's heading and rows, as `readable_html` shows them."""
    (table,) = parsed(html).iter("table")
    _rewrite(table)
    return [[str(cell.text_content()) for cell in row] for row in _rows(table)]


def _rows(table: HtmlElement) -> list[list[HtmlElement]]:
    return [list(row.iterchildren("th", "td")) for row in table.iter("tr")]


def _is_plain(table: HtmlElement) -> bool:
    return len(table.findall(".//thead//tr")) == 1 and len({len(row) for row in _rows(table)}) == 1


def _rewrite(table: HtmlElement) -> None:
    heading, *body = _rows(table)
    names = [cell.text_content() for cell in heading]
    dropped = (
        [names.index("layer")] if {"layer", "module"} <= {*names} else []
    )  # A module's name has its layer.
    for k, name in enumerate(names):
        _put(heading[k], _HEADINGS.get(name) or _in_words(name))
        if name == "mean" and "verdict" in names:
            _put(heading[k], "Difference")
        words = name.split("_")
        partner = "_".join("high" if word == "low" else word for word in words)
        if "low" in words and names[k + 1 : k + 2] == [partner]:
            _put(heading[k], "95% interval")
            for row in body:
                low, high = row[k].text_content(), row[k + 1].text_content()
                _put(row[k], f"{low} to {high}" if low else "")
            dropped.append(k + 1)
    for row in (heading, *body):
        for k in dropped:
            row[k].drop_tree()


def _put(cell: HtmlElement, text: str) -> None:
    cell[:], cell.text = [], text


def _in_words(name: str) -> str:
    if name in _SPACED:
        return name.replace("_", " ").capitalize()
    return name[:1].upper() + name[1:] if re.fullmatch(r"[a-z]+( .+)?", name) else name

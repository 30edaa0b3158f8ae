"""A notebook's table as a reader wants it: headings in words, and an interval in one column."""

import re

from bs4 import BeautifulSoup, Tag

from salmonlib.analysis.html_tables import LONG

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
    soup = BeautifulSoup(html, "html.parser")
    for box in soup.select("div.tex2jax_ignore[style]"):
        del box["style"]
    for table in soup.select("table"):
        if _is_plain(table):
            _rewrite(table)
        long = ["long"] if len(table.select("tbody tr")) > LONG else []
        table.wrap(soup.new_tag("div", attrs={"class": " ".join(["table-box", *long]), "tabindex": "0"}))
    return str(soup)


def readable_cells(html: str) -> list[list[str]]:
    """Return the text of a table's heading and rows, as `readable_html` shows them."""
    (table,) = BeautifulSoup(html, "html.parser").select("table")
    _rewrite(table)
    return [[cell.text for cell in row] for row in _rows(table)]


def _rows(table: Tag) -> list[list[Tag]]:
    return [list(row.find_all(["th", "td"], recursive=False)) for row in table.find_all("tr")]


def _is_plain(table: Tag) -> bool:
    return len(table.select("thead tr")) == 1 and len({len(row) for row in _rows(table)}) == 1


def _rewrite(table: Tag) -> None:
    heading, *body = _rows(table)
    names = [cell.text for cell in heading]
    dropped = (
        [names.index("layer")] if {"layer", "module"} <= {*names} else []
    )  # A module's name has its layer.
    for k, name in enumerate(names):
        heading[k].string = _HEADINGS.get(name) or _in_words(name)
        if name == "mean" and "verdict" in names:
            heading[k].string = "Difference"
        words = name.split("_")
        partner = "_".join("high" if word == "low" else word for word in words)
        if "low" in words and names[k + 1 : k + 2] == [partner]:
            heading[k].string = "95% interval"
            for row in body:
                row[k].string = f"{row[k].text} to {row[k + 1].text}" if row[k].text else ""
            dropped.append(k + 1)
    for row in (heading, *body):
        for k in dropped:
            row[k].decompose()


def _in_words(name: str) -> str:
    if name in _SPACED:
        return name.replace("_", " ").capitalize()
    return name[:1].upper() + name[1:] if re.fullmatch(r"[a-z]+( .+)?", name) else name

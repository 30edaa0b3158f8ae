"""Which kind of tissue a sample is, from the words that a table or its id has for it."""

import re

import pandas as pd

from salmonlib.data.tables.values import name_key

TYPE_COLUMNS = (
    *("sample_type", "tissue_type", "tumor_descriptor"),
    *("sample_type_samples", "tissue_type_samples", "tumor_descriptor_samples"),  # Xena's
)
#: The name, beside those of a table's columns, of what `id_endings` finds.
ENDING = "the ending of their ids"
#: Where columns disagree, the earliest of these holds.
_WORDS = {
    "normal": r"(?<!ab)normal|control|healthy|adjacent|germline|uninvolved"
    r"|(?<![a-z])(non?|para|peri)_?(tumou?r|cancer|carcinom|malignan|neoplas)",
    "metastatic": r"(?<!non)(?<!non_)metasta",
    "recurrent": r"(?<!non)(?<!non_)(recur|relapse)",
    "primary": r"tumou?r|primary|cancer|carcinoma|^(t|tp|pt|tum)$",
}
#: These mean something only beside a word for the tumour: in leukaemia, blood is the tumour.
_BESIDE_TUMOUR = {
    "normal": r"n|nt|nb|nat|ant|norm|adj|ctrl|pbmc|(whole_|peripheral_)?blood|buffy_coat|saliva",
    "metastatic": r"m|tm|mets?",
    "recurrent": r"tr",
}
#: Replicates may differ in these without being of different kinds.
_TECHNICAL = re.compile(
    r"(^|_)(file|data|batch|plate|lane|run|rep|repl|replicate|aliquot|vial|portion|platform|preservation"
    r"|specimen|project|id|date|purity|depth|rin)($|_)"
)
_ABOUT_TISSUE = re.compile("tissue|sample|specimen|source")
#: In these, "cancer" and "no cancer" are no tissues.
_ABOUT_PATIENT = re.compile(
    "death|cause|history|prior|previous|family|follow|outcome|response|treatment|therapy"
)
_MOST_KINDS = 6


def id_endings(samples: pd.Series) -> pd.Series:
    """Return the letters that end each id, such as the T of ``P12-T1``, or NaN."""
    return samples.str.extract(r"(?:[-_. ]|\d)([A-Za-z]+)[-_.]?\d*$", expand=False).str.casefold()


def _kinds(column: pd.Series) -> pd.Series:
    """Return the kind of tissue that each cell names, or NaN."""

    def kind_of(text: str, beside_tumour: bool) -> str | None:
        # A file made from a tumour and its matched normal lists both.
        parts = [name_key(part).rstrip("0123456789_") for part in text.split(", ")]
        found = []
        for part in parts:
            plain = [kind for kind, words in _WORDS.items() if re.search(words, part)]
            short = [kind for kind, words in _BESIDE_TUMOUR.items() if re.fullmatch(words, part)]
            found += plain[:1] or (short if beside_tumour else [])
        return next((kind for kind in reversed(_WORDS) if kind in found), None)

    distinct = column.dropna().unique()
    beside_tumour = any(kind_of(text, False) == "primary" for text in distinct)
    return column.map({text: kind_of(text, beside_tumour) for text in distinct})


def tissue_kinds(described: pd.DataFrame, named: list[str | None], owners: pd.Series) -> pd.Series:
    """Return each sample's kind, or NaN where no column says.

    The ``named`` columns give types. Any other counts if all its values name tissues, and they either include
    both tumour and normal tissue or differ between the samples of a patient. Failing that, a column that is
    about tissue still marks the normal samples.
    """
    found = []
    for name, column in described.items():
        if name in named:
            found.append(_kinds(column))
        elif 1 < column.nunique() <= _MOST_KINDS and not _ABOUT_PATIENT.search(name_key(name)):
            kinds = _kinds(column)
            is_type = {"primary", "normal"} <= set(kinds) or (kinds.groupby(owners).nunique() > 1).any()
            if is_type and kinds.count() == column.count():
                found.append(kinds)
            elif _ABOUT_TISSUE.search(name_key(name)):
                found.append(kinds.where(kinds == "normal"))
    kinds = pd.Series(None, described.index, dtype=object)
    for kind in reversed(_WORDS):
        for column in found:
            kinds[column == kind] = kind
    return kinds


def sample_traits(described: pd.DataFrame) -> pd.DataFrame:
    """Keep the columns in which two samples of one patient would differ if they were not replicates."""
    traits = described.loc[:, described.nunique().between(2, _MOST_KINDS)]
    technical = [name for name in traits if _TECHNICAL.search(name_key(name))]
    if described[ENDING].dropna().str.fullmatch("[a-f]|rep|repl|r").all():  # These only count the replicates.
        technical.append(ENDING)
    return traits.drop(columns=technical, errors="ignore")

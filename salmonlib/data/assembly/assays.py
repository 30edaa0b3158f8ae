"""`features`: which columns of a wide table are a layer. One table often holds several assays side by side."""

import re
from collections import Counter
from collections.abc import Iterable

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.study.schema import LayerSpec, SpanSpec

#: What marks a column as one of an assay, after a gene's name or before it.
_MARKS = {
    "mrna": "rnaseq|rna|mrna|exp|expr|expression|gex",
    "mirna": "mirna",
    "methylation": "meth|methyl|methylation",
    "protein": "prot|protein|rppa",
    "cnv": "cnv|cna|scna|cn",
    "mutation": "mut|mutation|mutated|snv",
}
_KINDS = {word: kind for kind, words in _MARKS.items() for word in words.split("|")}
_MARKED = re.compile(
    rf"(?P<before>(?P<first>{'|'.join(_KINDS)})[_.: ]+).+|.+?(?P<after>[_.: ]+(?P<last>{'|'.join(_KINDS)}))",
    re.IGNORECASE,
)
_FEWEST = 3


def assay_patterns(names: Iterable[str]) -> dict[str, str]:
    """Return, by kind of layer, the pattern of the names that are marked as that assay, such as ``*_cnv``."""
    found = Counter(
        (_KINDS[(each["first"] or each["last"]).casefold()], f"{each['before'] or ''}*{each['after'] or ''}")
        for each in map(_MARKED.fullmatch, names)
        if each
    )
    return {kind: pattern for (kind, pattern), count in reversed(found.most_common()) if count >= _FEWEST}


def matching(names: list[str], wanted: list[str] | SpanSpec) -> dict[int, str]:
    """Return, by position, the new names of the features that are ``wanted``."""
    if isinstance(wanted, SpanSpec):
        folded = [name.casefold() for name in names]
        if not {wanted.first.casefold(), wanted.last.casefold()} <= set(folded):
            return {}
        first, last = sorted(folded.index(end.casefold()) for end in (wanted.first, wanted.last))
        return {position: names[position] for position in range(first, last + 1)}
    exact = {name.casefold() for name in wanted if "*" not in name}
    ends = [pattern.split("*", 1) for pattern in wanted if "*" in pattern]
    found: dict[int, str] = {}
    for position, name in enumerate(names):
        for start, end in ends:
            middle = name[len(start) : len(name) - len(end)]
            if middle and (start + middle + end).casefold() == name.casefold():
                found.setdefault(position, middle)
        if name.casefold() in exact:
            found[position] = name
    return found


def chosen_features(names: list[str], spec: LayerSpec, kind: str, source: str) -> dict[int, str]:
    """Return, by position, the names of a layer's features."""
    if not spec.features:
        ask_which_assay(names, kind, source)
        return dict(enumerate(names))
    wanted = spec.features
    required = [wanted.first, wanted.last] if isinstance(wanted, SpanSpec) else wanted
    known = {name.casefold() for name in names}
    for name in required:
        if name.casefold() not in known and not ("*" in name and matching(names, [name])):
            patterns = assay_patterns(names).values()
            advice = suggest(name, patterns if "*" in name and patterns else names)
            raise InputError(f"{source} has no feature that fits {name!r} under `features:`. {advice}")
    return matching(names, spec.features)


def ask_which_assay(names: list[str], kind: str, source: str) -> None:
    """Stop where a layer's table holds another assay too."""
    patterns = assay_patterns(names)
    if kind in _MARKS and set(patterns) - {kind}:
        counts = [f"{len(matching(names, [each])):,} named {each}" for each in patterns.values()]
        answer = f'"{patterns[kind]}"' if kind in patterns else "{from: FIRST, to: LAST}"
        raise InputError(
            f"{source} holds several assays: of its {len(names):,} columns, {some(counts, 6)}. Which columns are "
            f'the {kind} layer? Give it `features: {answer}`, or `features: "*"` for all.'
        )

"""The tables in an R file: data frames, matrices, and Bioconductor's ExpressionSet and SummarizedExperiment."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from salmonlib.core.errors import InputError, some, suggest
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.r_objects import RObject, parse
from salmonlib.data.tables.rows import damage_reported
from salmonlib.data.tables.values import has_name, name_key

#: What DESeq2, edgeR, recount and TCGAbiolinks call a matrix of read counts.
_COUNTS = ("counts", "raw_counts", "raw_count", "unstranded", "htseq_counts")
_NESTED_LISTS = 2


@dataclass
class Stored:
    """A table from a format that is not read row by row."""

    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    holds_counts: bool = False
    #: What the file says of each feature, such as a probe's gene.
    annotation: pd.DataFrame | None = None


@dataclass
class Experiment:
    """Matrices of features by samples, with a table that describes each side."""

    samples: pd.DataFrame
    features: pd.DataFrame
    #: The first is the one to use.
    assays: dict[str, RObject]


def r_contents(plain: Path, source: str) -> dict[str, pd.DataFrame | Experiment]:
    """Return a file's tables and experiments by name. One inside a list is named as in ``list$name``."""
    with damage_reported(source, "R data file"):
        top = parse(plain, source)
        objects = top.items() if top.type == "LIST" else [("", top)]
        found = dict(pair for name, each in objects for pair in _contents(name, each, source))
        if not found:
            held = some(dict.fromkeys((each.classes or ["no table"])[0] for _, each in objects))
            raise InputError(
                f"{source} holds {held or 'nothing'}. Save a data frame, a matrix, an ExpressionSet or a "
                "SummarizedExperiment with `saveRDS`."
            )
    return found


def read_r(plain: Path, source: str, name: str | None, expect: Collection[str], matrix: bool) -> Stored:
    """Return the table or assay of this ``name``, or the only one that fits.

    Of an experiment that is its measurements if a ``matrix`` is wanted, and else the table of its samples.
    """
    contents = r_contents(plain, source)
    if name is not None:
        named = {key: each for key, each in contents.items() if name_key(key) == name_key(name)}
        named = named or {key: each for key, each in contents.items() if has_name(_assays(each), name)}
        if not named:
            known = [*filter(None, contents), *(a for each in contents.values() for a in _assays(each))]
            raise InputError(f"{source} has no object or assay {name!r}. {suggest(name, known)}")
        contents = named
    scores = {key: _fit(each, expect, matrix) for key, each in contents.items()}
    best = [key for key, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"{source} holds several tables: {some(best, 8)}. Choose one with `sheet:`.")
    chosen = contents[best[0]]
    if isinstance(chosen, pd.DataFrame):
        return Stored(chosen)
    if not matrix:
        return Stored(chosen.samples)
    with damage_reported(source, "R data file"):
        return _assay(chosen, name, source)


def _assays(content: pd.DataFrame | Experiment) -> list[str]:
    return list(content.assays) if isinstance(content, Experiment) else []


def _fit(content: pd.DataFrame | Experiment, expect: Collection[str], matrix: bool) -> int:
    """Score a table by the expected columns, or by being all numbers where a ``matrix`` is wanted."""
    if matrix:
        return isinstance(content, Experiment) or content.select_dtypes(object).columns.empty
    table = content.samples if isinstance(content, Experiment) else content
    return sum(has_name(table.columns, name) for name in expect)


def _assay(experiment: Experiment, name: str | None, source: str) -> Stored:
    names = list(experiment.assays)
    if not names:
        raise InputError(f"{source} holds an experiment with no assay. Save it again with its measurements.")
    used = next((each for each in names if name and name_key(each) == name_key(name)), names[0])
    assay = experiment.assays[used]
    if len(assay.shape or ()) != 2:
        raise InputError(
            f"{source}: the assay {used!r} is a {some(assay.classes) or 'list'}, which is not read. "
            "Convert it with `as.matrix`, and save it again."
        )
    frame = _matrix(assay, source).set_axis(experiment.samples.index, axis=1, copy=False)
    if not isinstance(experiment.features.index, pd.RangeIndex):
        frame.index = experiment.features.index
    notes = [f"{source}: of the assays {some(names, 8)}, {used} was read."] if len(names) > 1 else []
    return Stored(frame, notes, name_key(used) in _COUNTS, experiment.features)


def _contents(name: str, value: RObject, source: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Experiments are told by their slots, so that classes derived from them, such as DESeq2's, are read too."""
    if value.slot("assayData") and value.slot("phenoData"):
        yield name, _expression_set(value, source)
    elif value.slot("assays") and value.slot("colData"):
        yield name, _summarized_experiment(value, source)
    elif "data.frame" in value.classes or (value.slot("listData") and value.slot("nrows")):
        yield name, _frame(value, source)
    elif len(value.shape or ()) == 2:
        yield name, _matrix(value, source)
    elif value.type == "VEC" and depth < _NESTED_LISTS:
        for number, (inner, element) in enumerate(value.items(), 1):
            yield from _contents(f"{name}${inner or number}".lstrip("$"), element, source, depth + 1)


def _expression_set(value: RObject, source: str) -> Experiment:
    assays = sorted(value.attributes["assayData"].items(), key=lambda pair: pair[0] != "exprs")
    samples, features = (_frame(value.slot(side, "data"), source) for side in ("phenoData", "featureData"))
    return Experiment(samples, features, dict(assays))


def _summarized_experiment(value: RObject, source: str) -> Experiment:
    holder = value.attributes["assays"]
    if environment := holder.slot(".xData"):  # Before Bioconductor 3.10 the assays were in a reference class.
        fields = dict(environment.items())
        listed = (fields.get(".->data") or fields["data"]).slot("listData")
    else:
        listed = holder.slot("data", "listData")
    assays = {
        name or str(number): each for number, (name, each) in enumerate(listed.items() if listed else [], 1)
    }
    described = value.slot("rowRanges") or value
    features = _frame(described.slot("elementMetadata"), source)
    paths = (["NAMES"], ["ranges", "NAMES"], ["partitioning", "NAMES"])
    if names := next(filter(None, (described.names(*path) for path in paths)), None):
        features = features.set_axis(names)
    return Experiment(_frame(value.slot("colData"), source), features, assays)


def _frame(value: RObject | None, source: str) -> pd.DataFrame:
    """Convert a data frame, or Bioconductor's DataFrame. Columns that hold lists or matrices are passed over."""
    if value is None:
        return pd.DataFrame()
    columns = [pair for pair in (value.slot("listData") or value).items() if len(pair[1].shape or ()) == 1]
    check_limit(source, "features", len(columns))
    check_limit(source, "values in one table", sum(sum(each.shape or ()) for _, each in columns))
    index: Any = value.names("rownames") or value.names("row.names")
    if index is None and (length := value.slot("nrows")):
        check_limit(source, "rows", int(length.values()[0]))
        index = range(int(length.values()[0]))
    # Numbered rows are ids only if no column of text comes first. R marks its own numbering with an NA.
    numbers = value.slot("row.names")
    if index is None and numbers and not pd.isna(numbers.values()).any():
        has_names = bool(columns) and (columns[0][1].type == "STR" or "factor" in columns[0][1].classes)
        index = None if has_names else numbers.values()
    frame = pd.DataFrame({position: each.column() for position, (_, each) in enumerate(columns)}, index)
    return frame.set_axis([name for name, _ in columns], axis=1, copy=False)


def _matrix(value: RObject, source: str) -> pd.DataFrame:
    rows, columns = value.shape or (0, 0)
    check_limit(source, "features", max(rows, columns))
    check_limit(source, "values in one table", rows * columns)
    sides = value.slot("dimnames")
    names = (
        [each.values() if each.type == "STR" else None for _, each in sides.items()] if sides else [None] * 2
    )
    return pd.DataFrame(value.values().reshape((rows, columns), order="F"), *names, copy=False)

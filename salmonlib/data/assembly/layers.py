"""From a matrix of numbers to a layer: patients in rows, named features, a log-like scale."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.codes import ask_about_layer
from salmonlib.data.assembly.copies import outcomes_in_layer
from salmonlib.data.assembly.leaks import is_known_later, names_an_outcome
from salmonlib.data.assembly.ledger import Ledger
from salmonlib.data.assembly.patients import Roster, which_sample
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.assembly.scale import ask_about_scale, choose_reading
from salmonlib.data.genes.dates import from_serial
from salmonlib.data.genes.symbols import date_genes, feature_names, is_gene
from salmonlib.data.study.schema import LayerSpec
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.matrices import Matrix
from salmonlib.data.tables.values import name_key, not_a_number

GENE_LEVEL = ("mrna", "methylation", "cnv", "mutation")
_SYMBOL_COLUMN = re.compile(r"((hugo|gene|hgnc)_?)?symbol|gene(_?name)?|composite_element_ref")
_ID_COLUMN = re.compile(r"(entrez|ncbi|ensembl|gene|locus)(_?gene)?_?id|entrez|ensembl")
_COMPARED_ROWS, _MOVED_AT_ONCE = 5000, 100_000
#: How many pairs of samples of one patient can show that they are no replicates.
_FEWEST_PAIRS, _COMPARED_PAIRS = 5, 50
#: Names such as TP53, ENSG00000141510 or cg00000029, which need no search for clinical words.
_ACCESSION = re.compile(r"[A-Z]+\d|cg\d")
#: STAR's and HTSeq's tallies of the reads that fell in no gene.
_TALLY = re.compile(r"N_(unmapped|multimapping|noFeature|ambiguous)|__[a-z]+_\w+|__ambiguous")


def to_layer(
    matrix: Matrix,
    name: str,
    kind: str,
    roster: Roster,
    ledger: Ledger,
    spec: LayerSpec | None = None,
    clinical: Collection[str] = (),
    outcome: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return patients by features, for the patients of ``roster`` who have a usable sample.

    Features that are named in ``clinical``, are named like an outcome or copy the ``outcome`` are left out: one
    sheet often holds both. An ``outcome`` without columns marks patients who are only to be scored. Their
    scale and codes raise no question, since the model knows them. The matrix's values may be overwritten.
    """
    ledger.notes += matrix.notes
    spec = spec or LayerSpec(path=matrix.source)
    values, samples, features = _oriented(matrix, name, roster, ledger)
    check_limit(matrix.source, "features", len(features))
    chosen = roster.choose(samples, name, ledger).sort_values()
    if chosen.empty:
        raise InputError(
            f"{matrix.source} has no {' or '.join(roster.sample_types)} tumour among {some(samples)}. "
            "To use other tumours, list them, as in `sample_types: [primary, metastatic]`."
        )
    kept = _measurements(features, name, kind, set(map(name_key, clinical)), ledger)
    pairs = np.array(roster.replicates(samples)[:_COMPARED_PAIRS], int).reshape(-1, 2)
    replicates = values[np.ix_(pairs.ravel(), kept)]
    values = _take(_take(values, kept, axis=1), chosen.to_numpy(), axis=0)
    features = [features[i] for i in kept]
    if spec.missing:
        values[np.isin(values, np.array(spec.missing, values.dtype))] = np.nan
    if outcome is not None and "time" in outcome:
        values, features = _without_outcomes(values, features, outcome.loc[chosen.index], name, ledger)
    if np.isnan(np.fmax.reduce(values, axis=None, initial=np.nan)):
        raise InputError(
            f"{matrix.source} has no value for any of the patients. Check that it is the right file."
        )
    written = pd.DataFrame(values, chosen.index, _named(features, name, kind, ledger), copy=False)
    reading = _reading(matrix, values, kind, spec, ask=outcome is None or "time" in outcome).totalling(
        written
    )
    if _differ_in_kind(replicates, reading, kind):
        first, second = (samples[i] for i in pairs[0])
        raise which_sample(
            first, second, name, "their values differ in the same way as those of other such pairs"
        )
    layer = reading.convert(written, kind)
    empty = np.isnan(np.fmax.reduce(layer.to_numpy(), axis=1))
    ledger.drop("sample", [samples[i] for i in chosen[empty]], name, "has no values")
    layer = layer[~empty] if empty.any() else layer
    settled_by = "key" if spec.scale != "auto" else "column" if matrix.holds_counts else "values"
    ledger.add_layer(name, Written(written, reading, layer, settled_by))
    return layer


def _reading(matrix: Matrix, values: np.ndarray, kind: str, spec: LayerSpec, ask: bool) -> Reading:
    """Decide how the values are converted. With ``ask``, stop where they leave that in doubt."""
    if ask and spec.missing != []:
        ask_about_layer(values, matrix.source)
    scale = "counts" if spec.scale == "auto" and matrix.holds_counts else spec.scale
    reading = choose_reading(values, kind, scale)
    if ask and scale == "auto":
        ask_about_scale(values, kind, reading.scale, matrix.source)
    return replace(reading, missing=tuple(map(str, spec.missing or ())))


def _without_outcomes(
    values: np.ndarray, features: list[str], outcome: pd.DataFrame, name: str, ledger: Ledger
) -> tuple[np.ndarray, list[str]]:
    """Leave out copies of the outcome, before they can sway the scale or the totals of counts."""
    known = outcome.notna().all(axis=1).to_numpy()
    time, event = outcome["time"].to_numpy(), outcome["event"].to_numpy() == 1
    copies = outcomes_in_layer(values, np.where(known, time, np.nan), event)
    for position, part in copies.items():
        ledger.drop("feature", [features[position]], name, f"a copy of {part}")
    kept = np.delete(np.arange(len(features)), list(copies))
    return _take(values, kept, axis=1), [features[i] for i in kept]


def _differ_in_kind(replicates: np.ndarray, reading: Reading, kind: str) -> bool:
    """Tell whether the first of each pair of rows differs from the second in one way, as replicates would not."""
    if len(replicates) < 2 * _FEWEST_PAIRS:
        return False
    table = replace(reading, shares=None).convert(pd.DataFrame(replicates), kind)
    changes = table.iloc[::2].reset_index(drop=True) - table.iloc[1::2].reset_index(drop=True)
    size = changes.mean().abs()
    return bool(((size > 5 * changes.sem()) & (size > 0.5 * table.std())).mean() > 0.1)


def _take(values: np.ndarray, positions: np.ndarray, axis: int) -> np.ndarray:
    """Select ascending positions by moving them up in place: fresh memory is the slow part of a copy."""
    if len(positions) == values.shape[axis]:
        return values
    if values.flags.f_contiguous and not values.flags.c_contiguous:
        return _take(values.T, positions, 1 - axis).T
    values = np.ascontiguousarray(values)
    rows = positions if axis == 0 else np.arange(len(values))
    width = values.shape[1] if axis == 0 else len(positions)
    packed = values.ravel()[: len(rows) * width].reshape(len(rows), width)
    step = 1 + _MOVED_AT_ONCE // values.shape[1]
    for start in range(0, len(rows), step):
        block = values[rows[start : start + step]]
        packed[start : start + step] = block if axis == 0 else block.take(positions, 1)
    return packed


def _measurements(
    features: list[str], name: str, kind: str, clinical: set[str], ledger: Ledger
) -> np.ndarray:
    """Return the positions of the features that are measurements, and record the rest."""
    kept = []
    for position, feature in enumerate(features):
        if not feature:
            ledger.drop("feature", [f"number {position + 1}"], name, "has no name")
        elif _TALLY.fullmatch(feature):
            ledger.drop("feature", [feature], name, "a tally of unassigned reads")
        elif feature.endswith("_PAR_Y"):
            ledger.drop("feature", [feature], name, "the Y chromosome's empty copy of a gene on X")
        elif not _ACCESSION.match(feature) and _is_clinical(feature, kind, clinical):
            ledger.drop("feature", [feature], name, "a clinical column or an outcome")
        else:
            kept.append(position)
    return np.array(kept, dtype=int)


def _is_clinical(feature: str, kind: str, clinical: set[str]) -> bool:
    if name_key(feature) in clinical or names_an_outcome(feature):
        return True
    # Pathways and proteins have names such as "inflammatory response". Genes do not.
    return kind in GENE_LEVEL and is_known_later(feature) and not is_gene(feature)


def _oriented(
    matrix: Matrix, name: str, roster: Roster, ledger: Ledger
) -> tuple[np.ndarray, list, list[str]]:
    """Let the patients' ids decide the direction. Return samples by features, and the names of both."""
    labels = matrix.labels
    if (
        matrix.other_names
    ):  # of several header rows, the one with the patients, else the lowest that tells most apart
        headers = [matrix.columns, *matrix.other_names][::-1]
        matrix = replace(
            matrix, columns=max(headers, key=lambda names: (roster.count(names), len(set(names))))
        )
    across = roster.count(matrix.columns)
    # A column of row numbers, as R and pandas write, gives way to any other that names the patients.
    step = 1 + len(labels) // _COMPARED_ROWS if across else 1
    counts = [step * roster.count(column.iloc[::step]) for _, column in labels.items()]
    best = max(
        range(len(counts)), key=lambda i: (counts[i] > 0 and not _is_row_count(labels.iloc[:, i]), counts[i])
    )
    down = counts[best]
    if across and down:
        # Numbered patients can meet Entrez ids by chance, but then only a few of the genes match.
        shares = across / len(matrix.columns), down / len(labels)
        across, down = (
            (across, 0)
            if shares[0] > 5 * shares[1]
            else (0, down)
            if shares[1] > 5 * shares[0]
            else (across, down)
        )
    if bool(across) == bool(down):
        raise InputError(
            f"{matrix.source}: {'both its rows and' if across else 'neither its rows nor'} its columns match the "
            f"patients. Its rows are {some(labels.iloc[:, best])}; its columns are {some(matrix.columns)}; "
            f"the clinical table has {some(roster.patients)}. Use the same ids, or join them with `samples:`."
        )
    if down:
        if (
            labels.shape[1] > 1
            and len(matrix.columns) <= 3
            and 2 * labels.iloc[:, best].nunique() <= len(labels)
        ):
            raise InputError(
                f"{matrix.source} seems to have a row for each pair of patient and feature. "
                "Pivot it, so that each patient has one row or one column."
            )
        ledger.drop(
            "feature",
            [c for i, c in enumerate(labels) if i != best and c],
            name,
            "a label, not a measurement",
        )
        return matrix.values, labels.iloc[:, best].to_list(), matrix.columns
    if roster.count(labels.columns[:1]):
        raise InputError(
            f"{matrix.source} begins with a patient's column. Put the features' names in the first column."
        )
    for title, cells in labels.items():
        if roster.count([title]):
            raise not_a_number(matrix.source, cells.first_valid_index(), title, str(cells.dropna().iloc[0]))
    return matrix.values.T, matrix.columns, row_names(labels)


def _is_row_count(cells: pd.Series) -> bool:
    unnamed = name_key(cells.name) in ("", "unnamed_0", "x", "index", "row", "no")
    return unnamed and any(cells.to_list() == [str(i + first) for i in range(len(cells))] for first in (0, 1))


def row_names(labels: pd.DataFrame) -> list[str]:
    """Name each row by its first label. Where that is a gene's symbol or id, add the other after a bar."""
    columns = [column.fillna("") for _, column in labels.items()]
    while len(columns) > 1 and (_is_row_count(columns[0]) or not columns[0].any()):
        columns.pop(0)
    symbols, ids = (
        next((column for column in columns if pattern.fullmatch(name_key(column.name))), None)
        for pattern in (_SYMBOL_COLUMN, _ID_COLUMN)
    )
    if symbols is None or ids is None or not (columns[0] is symbols or columns[0] is ids):
        return columns[0].to_list()
    return [
        symbol if gene in ("", "0") else gene if _TALLY.fullmatch(gene) else f"{symbol}|{gene}"
        for symbol, gene in zip(symbols, ids, strict=True)
    ]


def _named(features: list[str], name: str, kind: str, ledger: Ledger) -> list[str]:
    if kind == "mirna":
        return [re.sub("[._]", "-", f) if f.casefold().startswith("hsa") else f for f in features]
    if kind not in GENE_LEVEL:
        return features
    symbols = feature_names(features)
    mostly_named = 2 * sum(map(str.isdecimal, features)) < len(features)
    dates = {
        old: new
        for old, new in zip(features, symbols, strict=True)
        if date_genes(from_serial(old) if old.isdecimal() and mostly_named else old) is not None
    }
    if restored := [f"{old} as {new}" for old, new in dates.items() if old != new]:
        ledger.notes.append(
            f"{name}: genes that a spreadsheet made into dates were read as: {some(restored, 30)}."
        )
    if unclear := [old for old, new in dates.items() if old == new]:
        ledger.notes.append(
            f"{name}: no single gene fits these dates, so they keep their names: {some(unclear, 30)}."
        )
    # Two rows called 1-Mar are two genes, MARCH1 and MARC1, and must not be merged.
    repeat = pd.Series(symbols).groupby(symbols, sort=False).cumcount() if unclear else [0] * len(symbols)
    return [f"{s} ({n + 1})" if n and s in unclear else s for s, n in zip(symbols, repeat, strict=True)]

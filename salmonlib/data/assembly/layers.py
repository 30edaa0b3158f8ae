"""From a matrix of numbers to a layer: patients in rows, named features, a log-like scale."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from salmonlib.core.errors import InputError, some
from salmonlib.data.assembly.assays import chosen_features
from salmonlib.data.assembly.codes import check_layer_for_codes
from salmonlib.data.assembly.copies import outcomes_in_layer
from salmonlib.data.assembly.leaks import is_known_later, names_an_outcome
from salmonlib.data.assembly.load_report import LoadReport
from salmonlib.data.assembly.patients import SampleMap, which_tumour_error
from salmonlib.data.assembly.readings import Reading, Written
from salmonlib.data.assembly.scale import check_scale, choose_reading
from salmonlib.data.frames import has_layer
from salmonlib.data.genes.dates import from_serial
from salmonlib.data.genes.probes import genes_of
from salmonlib.data.genes.symbols import date_genes, feature_names, is_gene
from salmonlib.data.study.schema import LayerSpec
from salmonlib.data.tables.limits import check_limit
from salmonlib.data.tables.matrices import Matrix
from salmonlib.data.tables.reader import Table
from salmonlib.data.tables.values import name_key, not_a_number_error

GENE_LEVEL = ("mrna", "methylation", "cnv", "mutation")
_SYMBOL_COLUMN = re.compile(r"((hugo|gene|hgnc)_?)?symbol|gene(_?name)?|composite_element_ref")
_ID_COLUMN = re.compile(r"(entrez|ncbi|ensembl|gene|locus)(_?gene)?_?id|entrez|ensembl")
_COMPARED_ROWS = 5000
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
    sample_map: SampleMap,
    report: LoadReport,
    spec: LayerSpec | None = None,
    clinical: Collection[str] = (),
    outcome: pd.DataFrame | None = None,
    platform: Table | None = None,
) -> pd.DataFrame:
    """Return patients by features, for the patients of ``sample_map`` who have a usable sample.

    Features that are named in ``clinical``, are named like an outcome or copy the ``outcome`` are left out: one
    sheet often holds both. An ``outcome`` without columns marks patients who are only to be scored. Their
    scale and codes raise no question, since the model knows them. Codes are emptied in the matrix itself.
    ``platform`` gives each probe's gene.
    """
    report.notes += matrix.notes
    spec = spec or LayerSpec(path=matrix.source)
    to_score = outcome is not None and "time" not in outcome
    values, samples, features = _oriented(matrix, name, sample_map, LoadReport() if spec.features else report)
    check_limit(matrix.source, "features", len(features))
    if not to_score:
        sample_map.ask_about_other_tumours(samples, matrix.source)
    chosen = sample_map.choose(samples, name, report).sort_values()
    if chosen.empty:
        raise InputError(
            f"{matrix.source} has no {' or '.join(sample_map.sample_types)} tumour among {some(samples)}. "
            "To use other tumours, list them, as in `sample_types: [primary, metastatic]`."
        )
    named = chosen_features(features, spec, kind, matrix.source)
    named = _measurements(named, features, name, kind, set(map(name_key, clinical)), report)
    if kind in GENE_LEVEL or platform:
        named = _as_genes(named, matrix, platform, name, report)
    kept, features = np.array(list(named), int), list(named.values())
    pairs = np.array(sample_map.replicates(samples)[:_COMPARED_PAIRS], int).reshape(-1, 2)
    replicates = values[np.ix_(pairs.ravel(), kept)]
    values = _select(values, chosen.to_numpy(), kept)
    if spec.missing:
        values[np.isin(values, np.array(spec.missing, values.dtype))] = np.nan
    if outcome is not None and "time" in outcome:
        values, features = _without_outcomes(values, features, outcome.loc[chosen.index], name, report)
    if not has_layer(values).any():
        raise InputError(
            f"{matrix.source} has no value for any of the patients. Check that it is the right file."
        )
    written = pd.DataFrame(values, chosen.index, _named(features, name, kind, report), copy=False)
    reading = _reading(matrix, values, kind, spec, to_score).with_shares(written)
    if _differ_systematically(replicates, reading, kind):
        difference = "their values differ in the same way as those of other such pairs"
        raise which_tumour_error(samples[pairs[0, 0]], samples[pairs[0, 1]], name, difference)
    layer = reading.convert(written, kind)
    if (empty := ~has_layer(layer)).any():
        report.drop("sample", [samples[i] for i in chosen[empty]], name, "has no values")
        layer = layer[~empty]
    settled_by = "column" if matrix.holds_counts else "values"
    if spec.scale != "auto":
        settled_by = "key"
    report.add_layer(name, Written(written, reading, layer, settled_by))
    return layer


def _reading(matrix: Matrix, values: np.ndarray, kind: str, spec: LayerSpec, to_score: bool) -> Reading:
    """Decide how the values are converted. Stop if that is in doubt, unless a model is to decide."""
    if matrix.may_hold_codes and not to_score and spec.missing != []:
        check_layer_for_codes(values, matrix.source)
    scale = "counts" if spec.scale == "auto" and matrix.holds_counts else spec.scale
    reading = choose_reading(values, kind, scale)
    # An array's intensities may be whole numbers, but are no counts.
    if matrix.platform and scale == "auto" and reading.scale == "counts":
        reading = choose_reading(values, kind, "log" if reading.base else "linear")
    if not to_score and scale == "auto":
        check_scale(values, kind, reading.scale, matrix.source)
    return replace(reading, missing=tuple(map(str, spec.missing or ())))


def _without_outcomes(
    values: np.ndarray, features: list[str], outcome: pd.DataFrame, name: str, report: LoadReport
) -> tuple[np.ndarray, list[str]]:
    """Leave out copies of the outcome, before they can sway the scale or the totals of counts."""
    time = outcome["time"].where(outcome["event"].notna()).to_numpy()
    event = outcome["event"].to_numpy() == 1
    while copies := outcomes_in_layer(values, time, event):  # One search tests only the most suspect.
        for position, part in copies.items():
            report.drop("feature", [features[position]], name, f"a copy of {part}")
        kept = np.delete(np.arange(len(features)), list(copies))
        values = _select(values, np.arange(len(values)), kept)
        features = [features[i] for i in kept]
    report.without_outcomes.add(name)
    return values, features


def _differ_systematically(replicates: np.ndarray, reading: Reading, kind: str) -> bool:
    """Tell whether the first of each pair of rows differs from the second in one way, as replicates would not."""
    if len(replicates) < 2 * _FEWEST_PAIRS:
        return False
    table = replace(reading, shares=None).convert(pd.DataFrame(replicates), kind)
    changes = table.iloc[::2].reset_index(drop=True) - table.iloc[1::2].reset_index(drop=True)
    size = changes.mean().abs()
    return bool(((size > 5 * changes.sem()) & (size > 0.5 * table.std())).mean() > 0.1)


def _select(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Take ascending rows and columns in at most one copy, reading memory in the order in which it lies."""
    if (len(rows), len(columns)) == values.shape:
        return values
    if values.flags.c_contiguous:
        return values[np.ix_(rows, columns)]
    return values.T[np.ix_(columns, rows)].T


def _measurements(
    features: dict[int, str], written: list[str], name: str, kind: str, clinical: set[str], report: LoadReport
) -> dict[int, str]:
    """Return, by position, the measurements, and record the other features. ``written`` has the file's names."""
    kept = {}
    for position, feature in features.items():
        if not feature:
            report.drop("feature", [f"number {position + 1}"], name, "has no name")
        elif _TALLY.fullmatch(feature):
            report.drop("feature", [feature], name, "a tally of unassigned reads")
        elif feature.endswith("_PAR_Y"):
            report.drop("feature", [feature], name, "the Y chromosome's empty copy of a gene on X")
        elif not _ACCESSION.match(feature) and _is_clinical(written[position], kind, clinical):
            report.drop("feature", [feature], name, "a clinical column or an outcome")
        else:
            kept[position] = feature
    return kept


def _as_genes(
    probes: dict[int, str], matrix: Matrix, platform: Table | None, name: str, report: LoadReport
) -> dict[int, str]:
    """Name probes by their genes, where a table gives those, and leave out the probes that have no single gene."""
    genes = genes_of(list(probes.values()), matrix, platform)
    if genes is None:
        # GEO's numbered probes would pass for Entrez ids.
        prefix = f"{matrix.platform}_" if matrix.platform else ""
        return {i: prefix + probe if probe.isdecimal() else probe for i, probe in probes.items()}
    for reason, count in (("has no gene in the platform's table", 0), ("a probe of several genes", 2)):
        report.drop(
            "feature", [probe for probe, each in genes.items() if min(len(each), 2) == count], name, reason
        )
    report.notes.append(
        f"{name}: probes were named by their genes, and the probes of one gene were averaged."
    )
    return {position: genes[probe][0] for position, probe in probes.items() if len(genes[probe]) == 1}


def _is_clinical(feature: str, kind: str, clinical: set[str]) -> bool:
    if name_key(feature) in clinical or names_an_outcome(feature):
        return True
    # Pathways and proteins have names such as "inflammatory response". Genes do not.
    return kind in GENE_LEVEL and is_known_later(feature) and not is_gene(feature)


def _oriented(
    matrix: Matrix, name: str, sample_map: SampleMap, report: LoadReport
) -> tuple[np.ndarray, list, list[str]]:
    """Let the patients' ids decide the direction. Return samples by features, and the names of both."""
    labels = matrix.labels
    # Of several header rows, the one with the patients, or else the lowest that tells the most columns apart.
    headers = [*reversed(matrix.other_names), matrix.columns]
    header = headers[0]
    if len(headers) > 1:
        header = max(headers, key=lambda names: (sample_map.count(names), len(set(names))))
    across = sample_map.count(header)
    step = 1 + len(labels) // _COMPARED_ROWS if across else 1
    counts = [step * sample_map.count(column.iloc[::step]) for _, column in labels.items()]
    # A column of row numbers, as R and pandas write, gives way to any other that names the patients.
    ranks = [(count > 0 and not _is_row_count(labels.iloc[:, i]), count) for i, count in enumerate(counts)]
    best = ranks.index(max(ranks))
    ids = labels.iloc[:, best]
    # Numbered patients can meet Entrez ids by chance, but then only a few of the genes match.
    row_share, column_share = counts[best] / len(labels), across / len(header)
    if row_share > 5 * column_share:
        if labels.shape[1] > 1 and len(header) <= 3 and 2 * ids.nunique() <= len(ids):
            raise InputError(
                f"{matrix.source} seems to have a row for each pair of patient and feature. "
                "Pivot it, so that each patient has one row or one column."
            )
        others = [title for i, title in enumerate(labels) if i != best and title]
        report.drop("feature", others, name, "a label, not a measurement")
        return matrix.values, ids.to_list(), header
    if column_share <= 5 * row_share:
        raise InputError(
            f"{matrix.source}: {'both its rows and' if across else 'neither its rows nor'} its columns match the "
            f"patients. Its rows are {some(ids)}; its columns are {some(header)}; "
            f"the clinical table has {some(sample_map.patients)}. Use the same ids, or join them with `samples:`."
        )
    if sample_map.count(labels.columns[:1]):
        raise InputError(
            f"{matrix.source} begins with a patient's column. Put the features' names in the first column."
        )
    for title, cells in labels.items():
        if sample_map.count([title]):
            raise not_a_number_error(matrix.source, cells.first_valid_index(), title, cells.dropna().iloc[0])
    return matrix.values.T, header, row_names(labels)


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
    return [_symbol_with_id(symbol, gene_id) for symbol, gene_id in zip(symbols, ids, strict=True)]


def _symbol_with_id(symbol: str, gene_id: str) -> str:
    if gene_id in ("", "0"):
        return symbol
    return gene_id if _TALLY.fullmatch(gene_id) else f"{symbol}|{gene_id}"


def _named(features: list[str], name: str, kind: str, report: LoadReport) -> list[str]:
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
    if restored := some((f"{old} as {new}" for old, new in dates.items() if old != new), 30):
        report.notes.append(f"{name}: genes that a spreadsheet made into dates were read as: {restored}.")
    if unclear := [old for old, new in dates.items() if old == new]:
        listed = some(unclear, 30)
        report.notes.append(f"{name}: no single gene fits these dates, so they keep their names: {listed}.")
    for date in unclear:  # Two rows called 1-Mar are two genes, MARCH1 and MARC1, and must not be merged.
        positions = [i for i, symbol in enumerate(symbols) if symbol == date]
        for number, position in enumerate(positions[1:], 2):
            symbols[position] = f"{date} ({number})"
    return symbols

"""Write a random cohort in random dialects, and read the same cohort back."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pytest

from salmonlib import load_cohort
from salmonlib.data.portals.drafting import draft_study

GENES = [
    ("TP53", "7157", "ENSG00000141510", "LFS1"),
    ("ESR1", "2099", "ENSG00000091831", "NR3A1"),
    ("ERBB2", "2064", "ENSG00000141736", "HER2"),
    ("KMT2C", "58508", "ENSG00000055609", "MLL3"),
    ("SEPTIN7", "989", "ENSG00000122545", "7-Sep"),
]
GENE_STYLES = ["{0}", "{1}", "{2}.7", "{3}", "{3}|{1}"]
EVENTS = [("0", "1"), ("false", "TRUE"), ("No", "Yes"), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED")]
STAGES = [
    ["Stage IA", "stage i", "1"],
    ["Stage IIB", "IIa", "2"],
    ["STAGE IIIC", "iii", "3"],
    ["Stage IV", "4"],
]


def save(rng, path, rows):
    """Write rows of text and floats in a random dialect."""

    def pick(*options):
        return options[rng.integers(len(options))]

    missing, mark = pick("", "NA", "[Not Available]", "'--", "#N/A"), pick(".", ".", ",")
    rows = [[missing if cell != cell else cell for cell in row] for row in rows]
    above = pick(
        [], [], [["Étude 7: exported table"], []], [["#version 2"], ["#" + rows[0][0], *rows[0][1:]]]
    )
    rows.insert(rng.integers(1, len(rows) + 1), [])
    if pick(*range(6)) == 0:
        book = openpyxl.Workbook()
        for row in above + rows:
            book.active.append(row)
        book.save(path)
        return
    delimiter, ending = pick(",", "\t", ";"), pick("\n", "\r\n", "\r")
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=delimiter,
        lineterminator=ending,
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows(
        [f"{c:.4f}".replace(".", mark) if isinstance(c, float) else c for c in row] for row in above + rows
    )
    raw = text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    path.write_bytes(pick(raw, raw, gzip.compress(raw)))


@pytest.mark.parametrize("seed", range(80))
def test_round_trip(tmp_path, seed):
    rng = np.random.default_rng(seed)
    count, tcga = rng.integers(3, 12), rng.random() < 0.5
    ids = [
        f"TCGA-A{i % 3}-{i:04d}" if tcga else ["00{}", "{}e5", "pat-{}"][seed % 3].format(i)
        for i in range(count)
    ]
    months, event = rng.uniform(0, 150, count).round(1), rng.permutation(count) % 2
    stage, age = rng.permutation(np.arange(count) % 4), rng.uniform(30, 90, count).round(1)
    values = rng.normal(6, 3, (count, len(GENES))).round(4)
    values[rng.integers(count), rng.integers(len(GENES))] = age[rng.integers(count)] = np.nan

    unit, per_month = [("days", 30.4375), ("months", 1), ("years", 1 / 12)][rng.integers(3)]
    words, spell = EVENTS[rng.integers(len(EVENTS))], [str.lower, str.upper, " {} ".format][rng.integers(3)]
    columns = {
        "Patient ID": ids,
        f"OS ({unit})": (months * per_month).tolist(),
        "OS status": [words[each] for each in event],
        "Age": age.tolist(),
        "Stage": [str(rng.choice(STAGES[each])) for each in stage],
    }
    order = [list(columns)[i] for i in rng.permutation(len(columns))]
    save(
        rng, tmp_path / "clinical.txt", [list(map(spell, order)), *zip(*map(columns.get, order), strict=True)]
    )

    samples = [f"{each}{rng.choice(['', '-01', '-01A-11R-A41B-07'])}" if tcga else each for each in ids]
    samples = [each.replace("-", ".").lower() for each in samples] if rng.random() < 0.3 else samples
    style = GENE_STYLES[rng.integers(len(GENE_STYLES))]
    rows = [["id", *(style.format(*gene) for gene in GENES)]]
    rows += [[samples[i], *values[i].tolist()] for i in rng.permutation(count)]
    rows += [[f"{ids[0]}-11A", *[0.5] * len(GENES)]] if tcga else []
    save(rng, tmp_path / "expression.txt", list(zip(*rows, strict=True)) if rng.random() < 0.5 else rows)

    (study := tmp_path / "study.yml").write_text(draft_study(tmp_path), encoding="utf-8")
    cohort = load_cohort(study)
    assert list(cohort.patients) == ids
    assert list(cohort.layers["mrna"]) == [gene[0] for gene in GENES]
    np.testing.assert_allclose(cohort.layers["mrna"], values, rtol=1e-6)
    np.testing.assert_allclose(cohort.time, months, atol=1e-3)
    np.testing.assert_array_equal(cohort.event, event)
    np.testing.assert_array_equal(cohort.clinical.iloc[:, 0], age)
    np.testing.assert_array_equal(cohort.clinical.iloc[:, 1].cat.codes, stage + 1)

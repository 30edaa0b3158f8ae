import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from salmonlib import InputError
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.tables import limits
from salmonlib.data.tables.matrices import read_matrix
from salmonlib.data.tables.reader import read_table

CLEAN = "patient,site,months\n007,Zürich,1.5\n1e5,Lund,20\nC3,Oslo,\n"
MATRIX = "gene,A,B,C\nTP53,1.5,-2,NA\nESR1,4,5.25,6e2\n"
VALUES = [[1.5, -2, np.nan], [4, 5.25, 600]]


def zipped(raw, names=("table.csv",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, raw)
    return buffer.getvalue()


def tarred(raw):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name in ("run/MANIFEST.txt", "run/table.txt"):
            member = tarfile.TarInfo(name)
            member.size = len(raw)
            archive.addfile(member, io.BytesIO(raw))
    return buffer.getvalue()


def quoted(text):
    return "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in text.splitlines())


FORMS = {
    "csv": lambda text: text,
    "tsv": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: quoted(text).replace(",", " "),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode(), 1),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: zipped(text, ["table.csv", "__MACOSX/._table.csv"]),
    "tar.gz": lambda text: tarred(text.encode()),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Table S1\n\n" + text,
    "padded title": lambda text: "Table S1,,\nExported today,,\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "comments": lambda text: "#one, two, three, four\n#STRING,NUMBER,NUMBER\n" + text + "# the end\n",
    "blank rows": lambda text: "\n,,\n" + text.replace("\n", "\n\n,,\n"),
    "spaces round cells": lambda text: text.replace(",", " , "),
    "trailing delimiter": lambda text: text.replace("\n", ",\n"),
    "r header": lambda text: quoted(text.partition(",")[2]),
    "remark and total": lambda text: text + "Total,9,9\nSource: the registry\n",
    "typographic minus": lambda text: text.replace("-", "−"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_in_every_form(write, form):
    table = read_table(write("t.txt", FORMS[form](CLEAN)))
    assert table.cells.iloc[:, 0].str.strip().tolist() == ["007", "1e5", "C3"]
    assert table.text("site").tolist() == ["Zürich", "Lund", "Oslo"]
    np.testing.assert_array_equal(table.numbers(" MONTHS "), [1.5, 20, np.nan])


@pytest.mark.parametrize("form", FORMS)
def test_a_matrix_reads_the_same_in_every_form(write, form):
    frame = read_matrix(write("m.txt", FORMS[form](MATRIX))).to_frame()
    assert (list(frame.index), list(frame)) == (["TP53", "ESR1"], ["A", "B", "C"])
    np.testing.assert_array_equal(frame, VALUES)


@pytest.mark.parametrize("form", ["xlsx", "parquet", "parquet with a column of names", "h5ad", "sparse h5ad"])
def test_binary_formats(tmp_path, form):
    frame, path = pd.DataFrame(VALUES, ["007", "1e5"], ["A", "B", "C"]), tmp_path / f"m.{form.split()[0]}"
    if form == "xlsx":
        frame.to_excel(path, startrow=2, startcol=1)
    elif "h5ad" in form:
        values = sparse.csr_matrix(frame) if "sparse" in form else frame.to_numpy()
        anndata.AnnData(values, frame[[]], frame.T[[]]).write_h5ad(path)
    else:
        (frame.reset_index() if "names" in form else frame).to_parquet(path)
    pd.testing.assert_frame_equal(read_matrix(path).to_frame(), frame.astype("float32"), check_names=False)


def test_a_large_sheet_is_recalled_only_if_it_was_read_whole_and_is_unchanged(tmp_path, monkeypatch):
    def save(**sheets):
        with pd.ExcelWriter(path) as writer:
            for name, start in sheets.items():
                pd.DataFrame({"age": range(start, start + 300)}).to_excel(writer, sheet_name=name)

    monkeypatch.setattr("salmonlib.data.tables.rows.CACHED_FROM_BYTES", 0)
    path = tmp_path / "b.xlsx"
    save(One=0, Two=1)
    assert len(read_table(path, "One", rows=5).cells) == 5
    assert read_table(path, "One").numbers("age").tolist() == [*range(300)]
    assert read_table(path, "Two").numbers("age").tolist() == [*range(1, 301)]
    with monkeypatch.context() as patch:
        patch.setattr("salmonlib.data.tables.rows._sheet_rows", lambda sheet: iter(()))
        assert read_table(path, "One").numbers("age").tolist() == [*range(300)]
    save(One=2, Two=1)
    assert read_table(path, "One").numbers("age").tolist() == [*range(2, 302)]


def test_a_workbook_with_several_tables_needs_a_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "b.xlsx") as writer:
        pd.DataFrame({"read me": ["hello"]}).to_excel(writer, sheet_name="Notes", index=False)
        pd.DataFrame({"id": ["a"], "age": [50]}).to_excel(writer, sheet_name="One", index=False)
        pd.DataFrame({"id": ["a"], "size": [2]}).to_excel(writer, sheet_name="Two", index=False)
    with pytest.raises(InputError, match=r"sheets One, Two. Choose one with `sheet:`"):
        read_table(path)
    assert read_table(path, "two").numbers("size").tolist() == [2]
    assert read_table(path, expect=["id", "age"]).numbers("age").tolist() == [50]
    with pytest.raises(InputError, match=r"no sheet 'Tw'. Did you mean 'Two'"):
        read_table(path, "Tw")


@pytest.mark.parametrize(
    "token", ["NA", "[Not Available]", "[Unknown]", "--", "'--", "#N/A", "", " n/a ", "NaN"]
)
def test_missing_values(write, token):
    path = write("t.csv", f"id,a,b\nx,{token},2\ny,3,{token}\n")
    np.testing.assert_array_equal(read_matrix(path).values, [[np.nan, 2], [3, np.nan]])
    np.testing.assert_array_equal(read_table(path).numbers("a"), [np.nan, 3])


@pytest.mark.parametrize("read", [read_matrix, lambda path: read_table(path).numbers("b")])
@pytest.mark.parametrize("value", ["high", "<5", "1.2.3", "12 kg"])
def test_text_among_numbers_is_named(write, read, value):
    with pytest.raises(InputError, match=f"t.csv, row 3, column 'b': '{value}' is not a number"):
        read(write("t.csv", f"title\nid,a,b\nx,1,{value}\ny,3,4\nz,5,6\n"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('id,a\nx,"1,250"\ny,850\n', [1250, 850]),
        ("id\ta\nx\t1,250\ny\t2.5\n", [1250, 2.5]),
        ("id;a\nx;1.250,5\ny;2\n", [1250.5, 2]),
        ("id;a\nx;1,250\ny;2,125\n", [1.25, 2.125]),
        ("id;a\nx;1 250\ny;0,5\n", [1250, 0.5]),
        ("id,a\nx,1.250\ny,850\n", [1.25, 850]),
    ],
)
def test_thousands_and_decimal_marks(write, text, expected):
    path = write("t.csv", text)
    assert read_table(path).numbers("a").tolist() == read_matrix(path).values[:, 0].tolist() == expected


@pytest.mark.parametrize("text", ["id\ta\nx\t1,250\ny\t850\n", "id;a\nx;1.250\ny;850\n"])
def test_a_mark_that_could_be_either_is_asked_about(write, text):
    with pytest.raises(InputError, match=r"decimal mark or a thousands mark. Add `decimal"):
        read_table(path := write("t.csv", text)).numbers("a")
    assert {read_table(path, decimal=mark).numbers("a").iloc[0] for mark in ".,"} == {1.25, 1250}


def test_quoted_cells_keep_delimiters_and_line_breaks(write):
    table = read_table(write("t.csv", 'id,note,a\nx,"one, ""two""\nthree",1\ny,5" wide,2\n#3,,3\n'))
    assert table.text("note").tolist()[:2] == ['one, "two" three', '5" wide']
    assert table.numbers("a").to_dict() == {2: 1, 4: 2, 5: 3}


@pytest.mark.parametrize(
    "extra",
    ["bcr_id,days_to_death\nCDE_ID:1,CDE_ID:2\n", "id,days\n", ",(days)\n"],
    ids=["biotab", "again", "units"],
)
def test_header_rows_below_the_header(write, extra):
    assert read_table(write("t.csv", f"id,days\n{extra}x,1\ny,2\n")).numbers("days").tolist() == [1, 2]


def test_firehose_measures(write):
    text = "Hybridization REF,A,A,B,B\ngene_id,raw_count,transcript_id,raw_count,transcript_id\n"
    matrix = read_matrix(write("t.csv", text + "TP53|7157,1,uc1,2,uc1\nESR1|2099,3,uc2,4,uc2\n"))
    assert matrix.to_frame().to_dict("list") == {"A": [1, 3], "B": [2, 4]}


def test_many_blocks_with_late_surprises(write):
    values = np.random.default_rng(0).normal(size=(700, 300)).round(3)
    rows = [[f"g{i}", *map(str, row)] for i, row in enumerate(values)]
    rows[500][7], rows[699][300], values[500, 6], values[699, 299] = "NA", " 2 ", np.nan, 2

    def read():
        return read_matrix(write("t.tsv", "\n".join(map("\t".join, [[f"c{i}" for i in range(301)], *rows]))))

    np.testing.assert_array_equal(read().values, values.astype("float32"))
    rows[650][9] = "oops"
    with pytest.raises(InputError, match="row 652, column 'c9': 'oops'"):
        read()
    rows[320][5] = "first"
    with pytest.raises(InputError, match="row 322, column 'c5': 'first'"):
        read()
    rows[650][9] = rows[320][5] = "1"
    rows += [*rows, *rows, *rows, ["cut", "1"]]
    with pytest.raises(InputError, match="row 2802 has 2 cells"):
        read()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"gene,A,B\n", "has a header and no rows"),
        (gzip.compress(MATRIX.encode())[:-12], "truncated or damaged"),
        (zipped(MATRIX)[:-30], "truncated or damaged"),
        (zipped(MATRIX, ["a.csv", "b.csv"]), "holds 2 files"),
        (zipped("<a", ["xl/workbook.xml"]), "not a whole Excel workbook"),
        (b"PAR1 cut", "not a whole Parquet file"),
        (b"\x89HDF\r\n", "not a whole AnnData file"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected Excel"),
        (b"\x80\x04\x95", "Python pickle, which is not read"),
        (bytes(range(256)), "is not text"),
        (MATRIX[:-10], "row 3 has 2 cells where the header has 4. The file may be cut off"),
        (MATRIX + "KRT5,1,5,2,3\n", "row 4 has 5 cells where the header has 4"),
        (MATRIX.replace("TP53", '"TP53'), "row 2: a quotation mark is not closed"),
        (MATRIX.replace("-2", "-Inf"), "row 2, column 'B' is infinite"),
        ("gene,name\na,b\nc,d\n", "no column of numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_broken_files(write, content, message):
    with pytest.raises(InputError, match=f"m.csv.*{message}"):
        read_matrix(write("m.csv", content))


def test_a_missing_file_or_column_gets_a_suggestion(write):
    path = write("table.csv", "id,age,age,size,size\nx,1,2,3,3\n")
    with pytest.raises(InputError, match=r"does not exist. Did you mean 'table.csv'"):
        read_table(path.with_name("tabel.csv"))
    with pytest.raises(InputError, match=r"no column 'sise'. Did you mean 'size'"):
        read_table(path).column("sise")
    with pytest.raises(InputError, match="different columns that are all named 'age'"):
        read_table(path).column("age")
    assert read_table(path).numbers("size").tolist() == [3]


@pytest.mark.parametrize("pack", [gzip.compress, zipped, tarred])
def test_an_archive_that_expands_too_far(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 10_000)
    with pytest.raises(InputError, match="unpacks to over 100 times its size"):
        read_matrix(write("m.bin", pack(b"0" * 1_000_000)))


@pytest.mark.parametrize(
    "what",
    [
        "patients",
        "features",
        "values in one table",
        "cells of text in one table",
        "rows",
        "characters in one line",
        "bytes, unpacked",
    ],
)
def test_limits(load, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 2)
    with pytest.raises(InputError, match=f"over the limit of 2 {what}"):
        load()


@pytest.mark.parametrize(
    ("file", "column", "rows", "first"),
    [
        ("formats/metabric/data_clinical_patient.txt", "os_months", 2509, 140.5),
        (
            "tcga-brca-full/nationwidechildrens.org_clinical_patient_brca.txt",
            "last_contact_days_to",
            1097,
            3767,
        ),
        ("formats/cbioportal/data_mutations_extended.maf", "start_position", 36, 16449539),
        ("tcga-brca-full/drug_response.txt", "start.time", 2572, 378),
    ],
)
def test_real_files(downloads, file, column, rows, first):
    numbers = read_table(fetch(file)).numbers(column)
    assert (len(numbers), numbers.iloc[0]) == (rows, first)


def test_a_real_truncated_archive(downloads):
    with pytest.raises(InputError, match="truncated"):
        read_matrix(fetch("formats/firehose/BRCA.mRNAseq.tar.gz"))

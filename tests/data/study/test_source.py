import pytest

from salmonlib import InputError, load_cohort
from salmonlib.core.paths import asset
from salmonlib.data.assembly import own_cohort
from salmonlib.data.study.parameters import resolve
from salmonlib.data.study.source import read_study

STUDY = """\
title: 2024
cohort:
  clinical:
    path: in\\clinical.csv
    id: no
    time: t
    Time Unit: Months
    event: status
    covariates: age, 007
  layers:
    mrna: in/mrna.csv
parameters:
  folds: 3
  fdr: 1e-2
  gene_sets: [hallmark, sets/own.gmt]
"""
LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}, *a{i - 1}]\n" for i in range(1, 15)
)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace(" ", "\u00a0").replace("2024", "“2024”"),
    ],
    ids=["plain", "notepad", "utf-16", "tabs", "word"],
)
def test_a_study_file_as_people_type_it(write, tmp_path, saved):
    write("in/clinical.csv", "no,t,status,age,007\nA,5,1,50,x\n"), write("in/mrna.csv", "gene,A\nTP53,1\n")
    study = read_study(write("study.yml", saved(STUDY)))
    parameters = resolve(study.parameters)
    assert (study.title, study.builtin, parameters.folds, parameters.fdr) == ("2024", None, 3, 0.01)
    assert parameters.gene_sets == ["hallmark", str(tmp_path.resolve() / "sets" / "own.gmt")]
    cohort = study.load()
    assert cohort.clinical.to_dict("list") == {"age": [50], "007": ["x"]}
    assert list(cohort.origin.hashes) == ["in/clinical.csv", "in/mrna.csv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("event:", "evnt:"), "cohort > clinical: there is no key 'evnt'. Did you mean 'event'"),
        (STUDY.replace("    event: status\n", ""), "give both `time` and `event`"),
        (STUDY.replace("    path: in\\clinical.csv\n", ""), "cohort > clinical > path: this key is needed"),
        (STUDY.replace("Months", "decades"), "time_unit: .* does not fit.*'days'"),
        (STUDY.replace("mrna:", "rna:"), "layer 'rna' needs a `kind:`.*Did you mean 'mrna'"),
        (STUDY + "  folds: 4\n", "line 16: 'folds' is given a second time"),
        (STUDY.replace("2024", "Kidney: a study"), "line 1 is not valid YAML.*single quotes"),
        ("cohort: tcga_brca", "Did you mean 'tcga-brca'"),
        ("cohort: [a]", "cohort: .*indented"),
        ("patient,age\nA,1\n", "top level"),
        ("# nothing yet\n", "describes 0 studies"),
        ("title: !!python/name:builtins.len x", "tags are not read"),
        ("title: " + "[" * 5000, "limit of 20 levels of nesting"),
        (LAUGHS, "items, with aliases expanded"),
        ("title: &a [*a]", "inside its own anchor"),
        ("#" * 300_000, "bytes of YAML"),
    ],
    ids=lambda value: value[-25:],
)
def test_refused_study_files(write, text, message):
    with pytest.raises(InputError, match=f"study.yml.*{message}"):
        read_study(write("study.yml", text))


def test_a_mistyped_cohort():
    with pytest.raises(InputError, match="Did you mean 'salmon-2019'"):
        load_cohort("salmon2019")


@pytest.mark.parametrize("name", ["tcga-brca", "tcga-brca-full", "salmon-2019", "scan-b"])
def test_the_books_studies(name):
    study = read_study(asset("book", "studies", f"{name}.yml"))
    assert study.builtin == name
    inherited = {key: read_study(name).parameters.get(key) for key in ("replicate", "signatures")}
    assert resolve(study.parameters) == resolve(inherited)


def test_large_files_are_parsed_once_until_they_change(load, monkeypatch, tmp_path):
    monkeypatch.setenv("SALMONLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(own_cohort, "CACHED_FROM_BYTES", 0)
    calls, read = [], own_cohort.read_parts
    monkeypatch.setattr(own_cohort, "read_parts", lambda *arguments: calls.append(1) or read(*arguments))
    assert load().fingerprint() == load().fingerprint()
    assert len(calls) == 1
    assert load(mrna="gene,A1\nTP53,9\n").layers["mrna"].to_numpy().tolist() == [[9]]
    assert list(load(covariates=["age"]).clinical) == ["age"]

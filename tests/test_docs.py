"""The examples of the README and the manual, run from top to bottom, each page in a folder of its own.

- ``python`` examples share one namespace.
- A ``yaml`` example is saved under the name in its first line's comment, or else as ``study.yml``, and is
  checked as a study file, or as part of one.
- ``sh`` examples run in bash. To spare time, a build that does not say otherwise gets the quick preset, the
  report edition and ``cohort``, with ``training`` if it is of a study file. Builds and sweeps get one core. And
  ``make``, which runs these tests, only checks that it knows the target.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml

import salmonlib
from salmonlib.data.study.parameters import resolve
from salmonlib.data.study.source import read_study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
SHELL = """
set -euo pipefail
python() { "$PYTHON" "$@"; }
make() { command make --dry-run --directory "$ROOT" "$@"; }
salmonlib() {
  if [[ $1 == build ]]; then
    [[ $* == *preset=* ]] || set -- "$@" -p preset=quick
    [[ $* == *--chapters* || $* != *.yml* ]] || set -- "$@" --chapters cohort,training
    [[ $* == *--chapters* ]] || set -- "$@" --chapters cohort
    [[ $* == *edition=* ]] || set -- "$@" -p edition=report
  fi
  [[ $1 != build && $1 != sweep ]] || set -- "$@" -p n_jobs=1
  python -m salmonlib "$@"
}
"""


def examples(page):
    return re.findall(r"^```(python|yaml|sh)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def run_shell(source):
    source = re.sub(r"^(\.|source) \.venv/bin/activate.*", "", source, flags=re.M).replace(".venv/bin/", "")
    environment = os.environ | {"PYTHON": sys.executable, "ROOT": str(ROOT)}
    subprocess.run([shutil.which("bash"), "-c", SHELL + source], env=environment, check=True)


def save_yaml(source):
    named = re.match(r"# (\S+\.ya?ml)", source)
    path, content = Path(named[1] if named else "study.yml"), yaml.safe_load(source)
    if named or "cohort" in content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source, encoding="utf-8")
        resolve(read_study(path).parameters)
    else:
        resolve(content["parameters"])


@pytest.mark.book
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    found = examples(page)
    if re.search(
        r"gdsc|salmon-2019|scan-b|nki|brca-full|fetch|MIRROR", "".join(source for _, source in found)
    ):
        request.getfixturevalue("downloads")
    shutil.copytree(ROOT / "book" / "studies", tmp_path / "book" / "studies")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    run = {"python": lambda source: exec(source, namespace), "yaml": save_yaml, "sh": run_shell}
    for language, source in found:
        run[language](source)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_a_title_known_fences_and_links_that_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    assert text.startswith("# ")
    assert {*re.findall(r"^```(.*)", text, re.M)[::2]} <= {"python", "yaml", "sh", "text", "json"}
    targets = re.findall(r"\]\(([^\s():#]+)[#)]", re.sub(r"^```.*?^```", "", text, flags=re.M | re.S))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == salmonlib.__version__

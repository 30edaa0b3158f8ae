import subprocess
import sys

import pytest

COMMAND = """
import atexit, sys
from salmonlib.cli import main
atexit.register(lambda: print("loaded:", *sorted({"torch", "pandas", "papermill"} & {*sys.modules})))
main()
"""


def run(folder, line):
    command = [sys.executable, "-c", COMMAND, *line.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def test_help_loads_no_heavy_library(tmp_path):
    result = run(tmp_path, "--help")
    assert all(name in result.stdout for name in ("build", "sweep", "workshop"))
    assert result.stdout.endswith("loaded:\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build -p gama=0.5", "Did you mean 'gamma'?"),
        ("build --chapters cohort,traning", "Did you mean 'training'?"),
        ("sweep --out x -p folds=3,1", "folds cannot be '1'"),
    ],
)
def test_a_typo_is_refused_at_once(tmp_path, line, message):
    result = run(tmp_path, line)
    assert (result.returncode, result.stdout) == (1, "loaded:\n")
    assert result.stderr.startswith("Error: ") and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_missing_study_is_a_plain_message(tmp_path):
    result = run(tmp_path, "build absent.yml")
    assert result.returncode == 1
    assert "absent.yml" in result.stderr and "Traceback" not in result.stderr
    assert "torch" not in result.stdout

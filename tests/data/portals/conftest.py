import numpy as np
import pandas as pd
import pytest

from salmonlib.data.portals.drafting import draft_study


@pytest.fixture
def drafted(write, tmp_path):
    """Put files in a folder, and return the text and the path of the study file that `init` drafts for it.

    A file is text, a table, or the path of a file to copy.
    """

    def drafted(files):
        for name, content in files.items():
            if isinstance(content, pd.DataFrame):
                content = content.to_csv(sep="\t", index=content.index.name is not None)
            if isinstance(content, str):
                write(f"data/{name}", content)
            else:
                write(f"data/{name}.tmp", content.read_bytes()).rename(tmp_path / "data" / name)
        text = draft_study(tmp_path / "data", tmp_path)
        return text, write("study.yml", text)

    return drafted


@pytest.fixture(scope="session")
def expression():
    """Make a table of 25 genes by these samples."""

    def expression(samples):
        genes = pd.Index(
            [f"RPL{i}" for i in (*range(3, 20), *range(21, 25), *range(26, 30))], name="Hugo_Symbol"
        )
        return pd.DataFrame(
            np.random.default_rng(0).normal(8, 1, (25, len(samples))).round(3), genes, list(samples)
        )

    return expression


@pytest.fixture
def twelve():
    """Twelve patients, of whom every other one died."""
    days = [400, 1250, 2100, 910, 1760, 570, 1420, 2270, 1080, 1930, 740, 1590]
    table = {"days": days, "dead": [True, False] * 6, "age": range(50, 62), "stage": ["I", "IIA", "IIIB"] * 4}
    return pd.DataFrame(table, [f"TCGA-ZZ-A{i:03}" for i in range(12)])

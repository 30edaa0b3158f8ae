import pandas as pd
import pytest

import salmonlib as sl
from salmonlib.data.datasets.downloads import fetch
from salmonlib.data.datasets.malik import load_malik_session


def test_the_files_are_as_the_chapter_describes_them(downloads):
    survival, response = load_malik_session("survival"), load_malik_session("drugs")
    assert survival.inputs["clinical", 1].agg(["min", "max"]).tolist() == [21, 5176]
    assert (response.inputs.shape, response.best_epoch) == ((42, 72), 0)
    sheet = pd.read_excel(fetch("malik-2021/DR_100-screened_drugs_imputed.xlsx"), index_col=0)
    assert sheet.to_numpy(float) == pytest.approx(response.targets.to_numpy())


def test_another_session_is_refused_with_a_suggestion():
    with pytest.raises(sl.InputError, match="Did you mean 'drugs'"):
        load_malik_session("drug")

from types import SimpleNamespace

import pytest

from salmonlib.analysis.contents import CHAPTERS, choose
from salmonlib.core.errors import InputError
from salmonlib.data.study.parameters import Parameters

OPT_IN = {"drug-response", "drug-transfer", "salmon-2019", "malik-2021", "leakage"}


def chosen(cohort, names=(), builtin=None, others=("nki",)):
    parameters = Parameters(replicate=others)
    run = SimpleNamespace(cohort=cohort, study=SimpleNamespace(builtin=builtin), parameters=parameters)
    chapters, left_out = choose(run, names, CHAPTERS)
    return [chapter.name for chapter in chapters], left_out


def test_some_chapters_are_opt_in_for_a_user_s_cohort(cohort):
    assert chosen(cohort, builtin="tcga-brca") == ([*CHAPTERS], {})
    assert {*CHAPTERS} - {*chosen(cohort)[0]} == OPT_IN
    assert chosen(cohort, ["leakage", "cohort"])[0] == ["cohort", "leakage"]


def test_chapters_that_do_not_apply_are_left_out(cohort):
    bare = cohort.replace(kinds=dict.fromkeys(cohort.layers, "eigengenes"), clinical=None)
    assert {*chosen(bare, others=[])[1]} == {"preprocessing", "selection", "subgroups", "replication"}
    with pytest.raises(InputError, match="selection: every layer holds eigengenes"):
        chosen(bare, ["selection"])


def test_a_mistyped_chapter_is_refused(cohort):
    with pytest.raises(InputError, match="Did you mean 'training'"):
        chosen(cohort, ["traning"])

import pytest

from salmonlib.interpret.enrichment import enrich
from salmonlib.interpret.labels import label_modules

GENES = [f"G{i}" for i in range(2000)]


@pytest.mark.parametrize(
    "term, members, label",
    [
        pytest.param("Mitosis", GENES[:30], "Mitosis (G7)", id="enriched"),
        pytest.param(
            "Transcriptional regulation of white adipocyte differentiation",
            GENES[:30],
            "G7",
            id="too long to show whole",
        ),
        pytest.param("HCMV late events", GENES[:30], "G7", id="named after a virus"),
        pytest.param("Mitosis", GENES[99:400], "G7", id="chance overlap"),
        pytest.param("Mitosis", GENES[:6], "G7", id="significant, but a sliver of the module"),
    ],
)
def test_a_module_is_named_by_its_term_and_hub(term, members, label):
    table = enrich({("mrna", "1"): GENES[:100]}, GENES, {"lib": {term: members}})
    assert label_modules({("mrna", "1"): None}, table) == {
        ("mrna", "1"): label.removesuffix("G7").removesuffix(" (G7)")
    }
    hubs = {("mrna", "1"): "G7", ("mirna", "1"): "mir-21"}
    assert label_modules(hubs, table) == {("mrna", "1"): label, ("mirna", "1"): "mir-21"}

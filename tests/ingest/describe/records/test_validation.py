import pytest

from ingest.describe.records.validation import typed_statements
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element
from ingest.text.languages import typed_language


@pytest.mark.parametrize(
    ("element", "typed", "values"),
    [
        ("language", "sl, en", ["sl", "en"]),
        ("language", "sl-SI; en_gb / sl-SI", ["sl-SI", "en-GB"]),
        ("language", "angleščina in NEMŠKI jezik", ["en", "de"]),
        ("language", "anglescina, madzarsko, slovenski, slovaški", ["en", "hu", "sl", "sk"]),
        ("type", "Besedilo", ["Text"]),
        ("type", "slika", ["Image"]),
        ("type", "MIRUJOCA SLIKA", ["StillImage"]),
        ("type", "interactive resource", ["InteractiveResource"]),
    ],
)
def test_a_value_is_read_whole_and_in_slovene(element, typed, values):
    assert [statement.value for statement in typed_statements(Element(element), typed)] == values


@pytest.mark.parametrize("typed", ["sl, marsovski", "sl en", ","])
def test_no_language_is_dropped_from_a_list(typed):
    with pytest.raises(Refusal):
        typed_statements(Element.LANGUAGE, typed)


@pytest.mark.parametrize("read", [typed_language, lambda text: typed_statements(Element.LANGUAGE, f"en, {text}")])
@pytest.mark.parametrize("typed", ["slo", " SLO", "slo-SI"])
def test_slo_is_asked_about(read, typed):
    with pytest.raises(Refusal, match="sl for Slovene, or sk for Slovak"):
        read(typed)


def test_where_one_language_is_wanted_a_list_is_refused():
    assert typed_language("nemski") == "de"
    with pytest.raises(Refusal):
        typed_language("sl-SI, en")

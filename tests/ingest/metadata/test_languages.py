import pytest
from django.utils import translation

from ingest.metadata.languages import language_tag, marc_language
from ingest.text.languages import display_name


@pytest.mark.parametrize(
    ("text", "tag", "marc"),
    [
        ("sl_si", "sl-SI", "slv"),
        ("Slovenščina", "sl", "slv"),
        ("Slovene", "sl", "slv"),
        ("slo", "sk", "slo"),
        ("deu", "de", "ger"),
        ("français", "fr", "fre"),
        ("cz", "cs", "cze"),
        ("sr-latn", "sr-Latn", "srp"),
        ("xx", "xx", "und"),
        ("yue", "yue", "und"),
        ("und", "und", "und"),
        ("default", None, "und"),
    ],
)
def test_a_code_or_name_gives_a_tag_and_marcs_bibliographic_code(text, tag, marc):
    assert (language_tag(text), marc_language(text)) == (tag, marc)


def test_a_language_is_named_in_the_interfaces_language():
    with translation.override("sl"):
        assert list(map(display_name, ["sl-SI", "la", "xx"])) == ["Slovenščina", "Latinščina", "xx"]
    with translation.override("en"):
        assert display_name("en-GB") == "British English"

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.describe.extraction.evaluator import apply_template
from ingest.describe.extraction.template_parser import read_template
from ingest.describe.extraction.templates import Template, ValueType, with_ancestors
from ingest.describe.extraction.url_patterns import matches, template_for
from ingest.exceptions import Refusal
from tests import needs
from tests.ingest.describe.extraction.sample_templates import description, page_with, statement, template

TITLE = statement("dc:title", "//h1", more="<rdfs:label>Naslov članka o čebelah, žitu in češnjah</rdfs:label>")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (template(statement("dc:title", "//h1[")), "Line 4: “//h1[” is not a valid XPath"),
        (template(statement("dc:title", "//h1[ends-with(., 'a')]")), "no function ends-with()"),
        (template(statement("dc:title", "h1 >", format="css")), "not a CSS selector"),
        (template(statement("dc:title", "h1", format="cs")), "“cs” cannot stand here. Write: css"),
        (template(statement("title", "//h1")), "“title” is not a URI"),
        (template(statement("dc:title", attributes='minOccurs="2" maxOccurs="1"')), "greater than"),
        (template(statement("dc:title", attributes='maxOccurs="many"')), "whole number"),
        (template(statement("dc:title", attributes='dxl:as="time"')), "date | number | money"),
        (template(statement("dc:title", more="<dxl:locaton/>")), "Write: dxl:location"),
        (template(description(TITLE, attributes='dxl:each="//li["')), "not a valid XPath"),
        (template(TITLE, match="ftp://x/*"), "not a URL pattern"),
        (template(TITLE, name="../up"), "name is up to"),
        ('<!DOCTYPE a [<!ENTITY e "text">]>' + template(TITLE), "entities"),
        (('<!DOCTYPE a [<!ENTITY e "text">]>' + template(TITLE)).encode("utf-16"), "entities"),
        (template(TITLE)[:-5], "Line 5: the XML is not well-formed"),
        ("<html/>", "DescriptionSetTemplate"),
        (" ", "empty"),
        pytest.param(template(TITLE) + " " * 300_000, "256 KiB", id="large"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_faulty_template_is_refused_with_the_cause(source, message):
    with pytest.raises(Refusal) as refusal:
        read_template(source)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "saved",
    [
        template(TITLE).encode("utf-8-sig"),
        template(TITLE).encode("utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>' + template(TITLE)).encode("iso8859-2"),
        '\n <?xml version="1.0" encoding="UTF-16"?>\r\n' + template(TITLE).replace("\n", "\r\n"),
    ],
    ids=["bom", "utf-16", "declared", "pasted"],
)
def test_a_template_reads_the_same_however_it_was_saved(saved):
    assert read_template(saved) == read_template(template(TITLE))


def test_a_template_in_a_legacy_encoding_that_it_does_not_declare_is_refused_with_the_line():
    with pytest.raises(Refusal, match="Line 4: the XML is not well-formed"):
        read_template(template(TITLE).encode("cp1250"))


def test_the_profiles_own_examples_are_templates():
    examples = sorted(needs.shared_data("schemas/dsp/examples").glob("*.xml"))
    results = {path.stem: apply_template(read_template(path.read_bytes()), page_with("<p>a")) for path in examples}
    assert len(results) == 8
    assert [violation.kind for violation in results["spec-2-property"].breaches] == ["too-few"]


def test_an_heir_replaces_locations_and_keeps_the_rest():
    limits = 'minOccurs="1" maxOccurs="infinity" dxl:as="date"'
    parent = read_template(template(TITLE, statement("dc:date", "//time", attributes=limits), name="news"))
    heir = read_template(template(statement("dc:date", "//em"), statement("dc:creator", "//i"), extends="news"))
    title, date, creator = with_ancestors(heir, {"news": parent}).descriptions[0].statements
    assert (title.name, creator.name) == ("Naslov članka o čebelah, žitu in češnjah", "creator")
    assert [location.path for location in date.locations] == ["//em"]
    assert (date.least, date.most, date.reading) == (1, math.inf, ValueType.DATE)


def test_a_loop_and_a_missing_parent_are_named():
    a, b = Template("a", "b"), Template("b", "a")
    with pytest.raises(Refusal, match="a → b → a"):
        with_ancestors(a, {"a": a, "b": b})
    with pytest.raises(Refusal, match="extends “b”"):
        with_ancestors(a, {})


@pytest.mark.parametrize(
    ("pattern", "url", "expected"),
    [
        ("https://a.example/*", "http://www.a.example/x", True),
        ("A.example", "https://a.example/x?y", True),
        ("*://*.a.example/*", "https://b.a.example/", True),
        ("*.a.example/*", "https://a.example/", True),
        ("*.a.example/*", "https://other.test/x.a.example/", False),
        ("https://a.example/*", "https://a.example.test/", False),
        ("https://a.example*", "https://a.example/x", True),
        ("*", "https://a.example/x", True),
        ("*/novice/*", "https://a.example/novice/1", True),
        ("https://čebela.si/članki/*", "https://xn--ebela-gya.si/%c4%8dlanki/1", True),
        ("https://a.example/*/x*.html", "https://a.example/a/b/x1.html", True),
        ("https://a.example/?q=*&a=1", "https://a.example/?q=med&a=1", True),
        ("https://a.example/sport/*", "https://a.example/sportal", False),
        ("http://127.0.0.1:*/*", "http://127.0.0.1:8123/x", True),
    ],
)
def test_patterns_cover_what_their_author_means(pattern, url, expected):
    assert matches(pattern, url) is expected


def test_the_most_specific_pattern_wins():
    templates = [Template(name, patterns=(name,)) for name in ("*", "a.example/*", "a.example/sport/*", "*.example")]
    assert template_for("https://a.example/sport/1", templates).name == "a.example/sport/*"
    assert template_for("https://a.example/", templates).name == "a.example/*"
    assert template_for("https://b.test/", templates[1:]) is None


PIECES = [*"/[]()@*.|,=:'\"<>$#- \0č1", "//", "h1", "text()", "count", "::", "namespace", "comment()", " div "]


@given(
    st.lists(st.sampled_from(PIECES), max_size=6).map("".join),
    st.sampled_from(["general_html", "css", "rdfa", "microdata", "microformats", "jsonld", "meta"]),
    st.sampled_from(["", 'type="nonliteral"', 'dxl:as="money"', 'dxl:as="date"']),
)
def test_any_location_is_applied_or_refused(path, format, attributes):
    page = page_with('<h1 itemscope property="a">1 €</h1><!-- c -->')
    source = template(statement("dc:title", path, format=format, attributes=attributes), match="x.example/" + path[:1])
    try:
        assert all(value.text for value in apply_template(read_template(source), page).values)
    except Refusal as refusal:
        assert str(refusal)


WHOLE = template(statement("dc:title", "//h1", attributes='dxl:as="money" minOccurs="1" maxOccurs="2" type="literal"'))
PARTS = re.findall(r"\w+|\W", WHOLE)


@given(
    st.dictionaries(st.integers(0, len(PARTS) - 1), st.sampled_from([*PIECES, *PARTS, "", "²", "9" * 5000]), max_size=2)
)
def test_a_mistyped_template_is_applied_or_refused(mistakes):
    source = "".join(mistakes.get(place, part) for place, part in enumerate(PARTS))
    try:
        assert all(value.text for value in apply_template(read_template(source), page_with("<h1>1 €</h1>")).values)
    except Refusal as refusal:
        assert str(refusal)

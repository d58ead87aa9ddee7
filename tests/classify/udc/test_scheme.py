import gzip

import pytest

from classify.udc.notation import parse
from classify.udc.outline import LANGUAGE_AUXILIARIES, outline
from classify.udc.scheme import Scheme, current_scheme
from tests import needs

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://udc.example/1> a skos:Concept; skos:notation "638.2"; skos:prefLabel "Svilogojstvo, reja sviloprejk"@sl-SI .
"""
RDF_XML = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE rdf:RDF [<!ENTITY ours "http://udc.example/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="&ours;1"><skos:notation>638.2</skos:notation><skos:note xml:lang="sl">Murve, žive</skos:note>
<skos:prefLabel xml:lang="sl">Svilogojstvo, reja sviloprejk</skos:prefLabel></skos:Concept></rdf:RDF>"""
NESTED_ENTITIES = "".join(f'<!ENTITY e{level + 1} "' + f"&e{level};" * 10 + '">' for level in range(6))
ENTITY_BOMB = RDF_XML.replace("]>", f'<!ENTITY e0 "0123456789">{NESTED_ENTITIES}]>').replace("Murve", "&e6;")


def test_the_outline_is_well_formed_and_in_both_languages():
    notations = [entry.notation for entry in outline()]
    assert len(set(notations)) == len(notations) >= 300
    assert set(LANGUAGE_AUXILIARIES.values()) <= set(notations)
    for entry in outline():
        assert parse(entry.notation).text == entry.notation
        assert set(entry.captions) == {"sl", "en"}
        assert set(entry.words) in ({"sl", "en"}, set()), entry.notation


@pytest.mark.parametrize(
    "data",
    [
        TURTLE.encode(),
        gzip.compress(TURTLE.encode()),
        b'<http://udc.example/1> <http://www.w3.org/2004/02/skos/core#notation> "638.2" .\n'
        b'<http://udc.example/1> <http://www.w3.org/2004/02/skos/core#prefLabel> "Svilogojstvo, reja sviloprejk"@sl .',
        RDF_XML.format("utf-8").encode("utf-8-sig"),
        RDF_XML.format("utf-16").encode("utf-16"),
        RDF_XML.format("ISO-8859-2").encode("iso-8859-2"),
        b'notation,caption\n638.2,"Svilogojstvo, reja sviloprejk"\n',
        "Naše tablice\r\n\r\nNaziv (sl);UDK\r\nSvilogojstvo, reja sviloprejk;UDK 638.2\r\n;\r\n".encode("cp1250"),
        b"638.2\tSvilogojstvo, reja sviloprejk\n",
    ],
    ids=lambda data: str(len(data)),
)
def test_a_scheme_loads_from_any_format_and_then_suggests(udc, suggested, data):
    assert udc("load", data).json["classes"] == 1
    assert current_scheme().label("638.2", "sl") == "Svilogojstvo, reja sviloprejk"
    assert suggested("Svilogojstvo in sviloprejke", "--depth", "4")[0]["notation"] == "638.2"


def test_a_table_may_give_captions_in_both_languages(udc):
    udc("load", b"notation,caption_sl,caption_en\n638.2,Svilogojstvo,Sericulture\n", "--edition", "MRF 2025")
    scheme = current_scheme()
    assert (scheme.label("638.2", "sl"), scheme.label("638.2", "en")) == ("Svilogojstvo", "Sericulture")
    assert scheme.edition == "MRF 2025"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (gzip.compress(TURTLE.encode())[:40], "gzip"),
        (TURTLE.encode()[:-20], "not valid Turtle"),
        (b"<html><body>Not found</body></html>", "no UDC classes"),
        (b"name,age\nAna,7\n", "no UDC classes"),
        (RDF_XML.replace('"http://udc.example/"', 'SYSTEM "other.xml"').format("utf-8").encode(), "not valid RDF/XML"),
        (ENTITY_BOMB.format("utf-8").encode(), "not valid RDF/XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_scheme_is_refused_and_the_one_in_use_stays(udc, data, cause):
    udc("load", TURTLE.encode(), "--edition", "good")
    assert cause in udc("load", data, status=1).errors
    assert current_scheme().edition == "good"


def test_the_summary_loads_and_leaves_the_outlines_slovene(udc):
    assert udc("load", needs.shared_data("udc/summary/udcs-skos.rdf.gz")).json["classes"] == 2452
    scheme = current_scheme()
    assert scheme.label("630", "fi").startswith("Metsä")
    assert scheme.label("638.1", "sl") == "Čebelarstvo"
    assert scheme.classes["638"].uri == "http://udcdata.info/052779"


def test_the_tree_skips_digits_that_are_no_class():
    scheme = Scheme()
    assert [entry.notation for entry in scheme.children("")] == [*"012356789"]
    assert "638.1" in [entry.notation for entry in scheme.children("63")]
    assert [entry.notation for entry in scheme.path("638143")] == ["6", "63", "638.1"]


@pytest.mark.parametrize("query", ["cebelarstvo", "ČEBELE", "beekeep", "638", "6381", " 638.1 "])
def test_a_class_is_found_by_caption_word_or_number(query):
    assert Scheme().find(query, 5)[0].notation == "638.1"

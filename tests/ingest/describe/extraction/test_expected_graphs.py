"""Pages' graphs against the results that extruct's and the Microformats community's test suites expect."""

import json
import re
from urllib.parse import unquote, urljoin

import rdflib
from pyoxigraph import BlankNode, Literal, RdfFormat, serialize
from rdflib.compare import isomorphic

from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import markup_triples, page_triples
from ingest.describe.extraction.vocabularies import local_name
from ingest.text.charsets import decode
from tests import needs

BASE = "http://example.com/"
MARKUP_PREDICATES = ("http://www.w3.org/ns/rdfa#usesVocabulary", "http://www.w3.org/1999/xhtml/vocab#role")
OTHER_BASES = {
    "microdata.7.1": "http://blog.example.com/progress-report",
    "microdata.object": "http://www.example.com/microdata/test",
}


def cases(*patterns):
    """Each page's name, markup and expected JSON."""
    folder = needs.shared_data("metadata/structured")
    for expected in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        page = expected.with_name(re.sub(r"(\.expanded)?\.json(ld)?$", ".html", expected.name))
        if page.exists():
            base = "http://www.example.com/index.html" if "expanded" in expected.name else BASE
            markup = PageMarkup(decode(page.read_bytes()), OTHER_BASES.get(page.stem, base))
            yield f"{page.parent.name}/{page.stem}", markup, json.loads(expected.read_text())


class Graph:
    def __init__(self, markup):
        self.things = {}
        for subject, predicate, value in page_triples(markup):
            self.things.setdefault(subject, {}).setdefault(local_name(unquote(predicate.value)), []).append(value)

    def lacks(self, items):
        """An item is a mapping from names to lists of texts and items."""
        return [item for item in items if not any(self.fits(thing, item) for thing in self.things)]

    def fits(self, term, expected, name=""):
        if isinstance(expected, dict):
            held = self.things.get(term, {})
            return not isinstance(term, Literal) and all(
                any(self.fits(candidate, value, name) for candidate in held.get(local_name(name), []))
                for name, values in expected.items()
                for value in values
            )
        if isinstance(term, BlankNode):
            return False
        if isinstance(term, Literal):
            return term.value.split() == expected.split()
        if name == "type":
            return local_name(term.value) == local_name(expected)
        return unquote(term.value).split(":", 1)[1] == unquote(urljoin(BASE, expected)).split(":", 1)[-1]


def listed(value):
    return value if isinstance(value, list) else [value]


def item_of(found):
    """Microdata and Microformats have one shape. An empty value makes no triple."""
    if not isinstance(found, dict):
        return found
    if "properties" not in found:
        return found.get("value")
    properties = found["properties"] | {"type": found.get("type", []), "children": found.get("children", [])}
    return {name: list(filter(None, map(item_of, listed(values)))) for name, values in properties.items()}


def json_ld_item(found):
    if not isinstance(found, dict):
        return json.dumps(found) if not isinstance(found, str) else found
    pairs = ((name.lstrip("@"), values) for name, values in found.items() if name not in ("@context", "@id"))
    return {name: [json_ld_item(value) for value in listed(values) if value is not None] for name, values in pairs}


def differing(patterns, items_in, count):
    pages = [(name, Graph(markup).lacks(items_in(expected))) for name, markup, expected in cases(*patterns)]
    assert len(pages) == count
    return [name for name, lacking in pages if lacking]


def test_rdfa_gives_exactly_the_expected_graphs():
    same = {}
    for name, markup, expected in cases("extruct/*/*.expanded.json"):
        wanted = rdflib.Graph().parse(data=json.dumps(expected), format="json-ld")
        for remark in MARKUP_PREDICATES:
            wanted.remove((None, rdflib.URIRef(remark), None))
        found = rdflib.Graph().parse(data=serialize(markup_triples(markup), format=RdfFormat.N_TRIPLES), format="nt")
        same[name] = isomorphic(found, wanted)
    assert (len(same), [name for name in same if not same[name]]) == (13, [])


def test_microdata_gives_the_expected_items():
    patterns = ["extruct/w3c/*.json", "extruct/schema.org/*.json", "extruct/websites/*.json"]

    def items_in(items):
        return [item_of(item) if "properties" in item else {"value": [item["value"]]} for item in items]

    assert differing(patterns, items_in, 22) == []


def test_json_ld_gives_the_expected_items_even_when_it_is_malformed():
    def items_in(items):
        blocks = items["items"] if isinstance(items, dict) else items
        return [json_ld_item(item) for block in blocks for item in listed(block)]

    assert differing(["extruct/*/*.jsonld"], items_in, 13) == []


def test_microformats_give_the_expected_items():
    pages = differing(["microformats/*/*/*.json"], lambda parsed: list(map(item_of, parsed["items"])), 36)
    assert pages == []


def test_open_graph_gives_the_expected_properties():
    def properties(items):
        return [{name: [value]} for item in items for name, value in item["properties"] if value]

    assert differing(["extruct/misc/opengraph*_test.json"], properties, 2) == []

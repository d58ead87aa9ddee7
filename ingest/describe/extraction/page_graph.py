"""A page's RDF graph: its structured markup and its template's values, merged under its URL."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, serialize

from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.rdf_terms import TYPE, Term, Thing, literal, page_node
from ingest.describe.extraction.results import ExtractedValue, Extraction, ValueKind
from ingest.describe.extraction.syntaxes.items import item_triples
from ingest.describe.extraction.syntaxes.jsonld import json_ld_triples
from ingest.describe.extraction.templates import LocationFormat
from ingest.describe.extraction.vocabularies import MICROFORMATS, PREFIXES, SCHEMA

MAX_TRIPLES = 20_000
TOPIC = NamedNode(f"{PREFIXES['foaf']}topic")


def n_triples(markup: PageMarkup, extraction: Extraction | None) -> bytes:
    return serialize(page_triples(markup, extraction), format=RdfFormat.N_TRIPLES) or b""


def page_triples(markup: PageMarkup, extraction: Extraction | None = None) -> list[Triple]:
    page = page_node(markup.url)
    templated = _value_triples(page, extraction.classes, extraction.values) if extraction else ()
    triples = list(dict.fromkeys(islice(chain(templated, markup_triples(markup)), MAX_TRIPLES)))
    return [*triples, *(Triple(page, TOPIC, thing) for thing in _unconnected(page, triples))]


def markup_triples(markup: PageMarkup) -> Iterator[Triple]:
    page, base = page_node(markup.url), NamedNode(markup.base)
    for triple in markup.rdfa:
        # RDFa calls the page by its <base>, which is often the site's front page.
        yield Triple(page, triple.predicate, triple.object) if triple.subject == base else triple
    yield from json_ld_triples(markup.tree, markup.base)
    yield from item_triples(markup.items(LocationFormat.MICRODATA), markup.base, SCHEMA)
    yield from item_triples(markup.items(LocationFormat.MICROFORMATS), markup.base, MICROFORMATS)


def _value_triples(subject: Thing, classes: Iterable[str], values: Iterable[ExtractedValue]) -> Iterator[Triple]:
    yield from (Triple(subject, TYPE, NamedNode(name)) for name in classes)
    for value in values:
        end: Term
        if value.kind is ValueKind.THING:
            end = BlankNode()
            yield from _value_triples(end, value.classes, value.values)
        elif value.kind is ValueKind.URI:
            end = NamedNode(value.text)
        else:
            end = literal(value.text, value.language, value.datatype)
        yield Triple(subject, NamedNode(value.property_uri), end)
        if value.currency:
            yield Triple(subject, NamedNode(f"{SCHEMA}priceCurrency"), literal(value.currency))


def _unconnected(page: NamedNode, triples: list[Triple]) -> Iterator[Thing]:
    """Yield the outermost nodes that no chain of triples reaches from the page."""
    inside: dict[object, list[object]] = {}
    for triple in triples:
        inside.setdefault(triple.subject, []).append(triple.object)
    nested = {triple.object for triple in triples}
    for start in [page, *sorted(inside, key=lambda subject: subject in nested)]:
        if start in inside and start != page and isinstance(start, NamedNode | BlankNode):
            yield start
        waiting: list[object] = [start]
        while waiting:
            waiting += inside.pop(waiting.pop(), [])

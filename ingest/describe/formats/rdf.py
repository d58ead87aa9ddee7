"""A record as triples about its page's address."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from rdflib import DC, DCTERMS, FOAF, RDFS, XSD, BNode, Graph, Literal, Namespace, URIRef

from ingest.characters import UNSTORABLE
from ingest.describe.formats.export_record import NO_ADDRESS, ExportRecord
from ingest.metadata.statements import UDC, Element, Source, Statement
from ingest.metadata.strings import tidy
from ingest.warc.urls import URL_PUNCTUATION

Triple = tuple[URIRef | BNode, URIRef, URIRef | Literal]
SCHEMA = Namespace("http://schema.org/")
PREFIXES = {"dc": str(DC), "dcterms": str(DCTERMS), "foaf": str(FOAF), "schema": str(SCHEMA)}
LINKING_ELEMENTS = (Element.RELATION, Element.SOURCE, Element.RIGHTS)
XML_NAME_AT_END = re.compile(r"[/#:][A-Za-z_][\w.-]*$")
WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#]\S*)?", re.ASCII)


def iri(url: str) -> URIRef:
    """Make an IRI of a URL, escaping the characters that no RDF syntax allows."""
    path, mark, fragment = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", url).partition("#")
    safe = re.sub(r"[][#]", "", URL_PUNCTUATION)
    return URIRef(quote(path, safe=safe, errors="replace") + mark + quote(fragment, safe=safe, errors="replace"))


def record_triples(page: URIRef | BNode, statements: Iterable[Statement]) -> Iterator[Triple]:
    """Yield a record's triples, without suggested classes. An authority URI is added as a `dcterms` property."""
    for statement in statements:
        if statement.source is Source.CLASSIFIER or not (value := tidy(statement.value)):
            continue
        name = statement.element.value
        if statement.element in LINKING_ELEMENTS and WEB_ADDRESS.fullmatch(value):
            yield page, DC[name], iri(value)
        else:
            yield page, DC[name], Literal(value, datatype=DCTERMS.UDC if statement.scheme == UDC else None)
        if statement.uri:
            yield page, DCTERMS[name], iri(statement.uri)
            yield iri(statement.uri), RDFS.label, Literal(value)


def graph_of(entries: Iterable[ExportRecord]) -> Graph:
    graph = Graph(bind_namespaces="core")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for entry in entries:
        page = iri(entry.url) if entry.url else BNode()
        for triple in (*record_triples(page, entry.statements), *_about_record(entry)):
            graph.add(triple)
        for subject, predicate, value in Graph().parse(data=entry.triples, format="nt") if entry.triples else ():
            if str(value).strip():
                graph.add((page if subject == URIRef(NO_ADDRESS) else subject, predicate, value))
    return graph


def _about_record(entry: ExportRecord) -> Iterator[Triple]:
    if entry.address:
        record = iri(entry.address)
        yield record, FOAF.primaryTopic, iri(entry.url)
        yield record, SCHEMA.creativeWorkStatus, Literal("approved" if entry.approved else "draft")
        yield record, DCTERMS.modified, Literal(entry.changed_at.replace(microsecond=0), datatype=XSD.dateTime)
        if entry.number:
            yield record, DCTERMS.identifier, Literal(entry.number)
    if entry.archived_at:
        yield iri(entry.url), SCHEMA.archivedAt, iri(entry.archived_at)


def serialised(graph: Graph, syntax: str) -> str:
    """Serialise a graph in an rdflib syntax. JSON-LD embeds its context, so that nothing has to be fetched."""
    if syntax == "json-ld":
        return graph.serialize(format=syntax, context=PREFIXES, indent=2) + "\n"
    if syntax == "nt":
        return "".join(f"{line}\n" for line in sorted(graph.serialize(format=syntax).split("\n")) if line)
    if syntax == "xml":
        # RDF/XML cannot write a property whose URI does not end in a name, nor a control character.
        for triple in list(graph):
            if not XML_NAME_AT_END.search(str(triple[1])) or UNSTORABLE.search(str(triple[2])):
                graph.remove(triple)
    return graph.serialize(format=syntax)

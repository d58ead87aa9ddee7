"""A record as triples about its page's address."""

import re
from collections.abc import Iterable, Iterator

from rdflib import DC, DCTERMS, FOAF, XSD, BNode, Graph, Literal, Namespace, URIRef

from ingest.characters import UNSTORABLE
from ingest.describe.formats.export_record import NO_ADDRESS, ExportRecord
from ingest.describe.formats.plain_triples import escaped_iri, plain_triples
from ingest.metadata.statements import Statement

Triple = tuple[URIRef | BNode, URIRef, URIRef | Literal]
SCHEMA = Namespace("http://schema.org/")
PREFIXES = {"dc": str(DC), "dcterms": str(DCTERMS), "foaf": str(FOAF), "schema": str(SCHEMA)}
XML_NAME_AT_END = re.compile(r"[/#:][A-Za-z_][\w.-]*$")


def iri(url: str) -> URIRef:
    return URIRef(escaped_iri(url))


def record_triples(page: URIRef | BNode, statements: Iterable[Statement]) -> Iterator[Triple]:
    for triple in plain_triples(statements):
        value = URIRef(triple.value) if triple.is_iri else Literal(triple.value, datatype=triple.datatype or None)
        yield URIRef(triple.subject) if triple.subject else page, URIRef(triple.predicate), value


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

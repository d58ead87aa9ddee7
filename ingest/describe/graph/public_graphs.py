"""The triples that the store publishes for a page or a site: its graph, its record, and the record's state."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from ingest.access import Policy
from ingest.archive.models import Document, Resource
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.rdf_terms import from_rdflib, page_node
from ingest.describe.extraction.vocabularies import DC, HRAMBA, PREFIXES, RDF
from ingest.describe.formats.rdf import iri, record_triples
from ingest.describe.graph.graph_index import GraphEntry
from ingest.describe.records.models import Review
from ingest.describe.records.record_values import record_of, records_of
from ingest.metadata.statements import Statement
from ingest.warc.urls import site_of


class PublicGraph(NamedTuple):
    entry: GraphEntry
    triples: list[Triple]


def published_pages(resource_ids: Iterable[str], policy: Policy) -> list[PublicGraph]:
    newest = policy.newest_documents(resource_ids, readable=True)
    documents = list(Document.objects.filter(id__in=newest.values()).defer("content"))
    records = records_of(documents, policy)
    extractions = StoredExtraction.objects.defer("extraction").in_bulk(newest.values())
    reviews = Review.objects.filter(resource_id__in=newest, state=Review.State.APPROVED)
    approved = set(reviews.values_list("resource_id", flat=True))
    pages = []
    for document in documents:
        page = page_node(document.url)
        state = "approved" if document.resource_id in approved else "draft"
        facts = {"id": document.resource_id, "site": document.site, "state": state}
        triples = list(_record_triples(page, "Page", records[document.id], facts))
        triples += _extracted_triples(page, extractions.get(document.id))
        pages.append(PublicGraph(GraphEntry(document.resource_id, page.value, document.id), triples))
    return pages


def published_site(site: Resource) -> PublicGraph:
    """Return a site's graph. It is named by the site's permanent id, since the URL names the front page's graph."""
    subject = NamedNode(f"{HRAMBA}site:{site.id}")
    facts = {"id": site.id, "site": site_of(site.url), "state": "approved"}
    home = Triple(subject, NamedNode(f"{PREFIXES['foaf']}homepage"), page_node(site.url))
    entry = GraphEntry(site.id, subject.value, site.changed_at.isoformat(), is_site=True)
    return PublicGraph(entry, [home, *_record_triples(subject, "Site", record_of(site), facts)])


def _record_triples(subject: NamedNode, kind: str, record: list[Statement], facts: dict[str, str]) -> Iterator[Triple]:
    yield Triple(subject, NamedNode(f"{RDF}type"), NamedNode(f"{HRAMBA}{kind}"))
    for name, value in facts.items():
        yield Triple(subject, NamedNode(f"{HRAMBA}{name}"), Literal(value))
    yield from from_rdflib(record_triples(iri(subject.value), record))


def _extracted_triples(page: NamedNode, stored: StoredExtraction | None) -> Iterator[Triple]:
    if stored is None:
        return
    if stored.template:
        yield Triple(page, NamedNode(f"{HRAMBA}template"), Literal(stored.template))
    for quad in parse(zlib.decompress(stored.triples), RdfFormat.N_TRIPLES, rename_blank_nodes=True):
        # Dublin Core elements come only from the record, and a page cannot declare itself, or another, approved.
        of_record = quad.predicate.value.startswith(DC) and quad.subject == page
        if not (of_record or quad.predicate.value.startswith(HRAMBA)):
            yield quad.triple

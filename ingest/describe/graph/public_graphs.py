"""The graph that the store publishes for a page or a site: its markup, its record, and the record's state.

Graphs are put together as lines of N-Quads, which costs a fraction of what an RDF library's objects do.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pyoxigraph import NamedNode

from ingest.access import Policy
from ingest.archive.models import Document, Resource
from ingest.describe.extraction.models import StoredExtraction
from ingest.describe.extraction.rdf_terms import literal, named, page_node
from ingest.describe.extraction.vocabularies import DC, HRAMBA, PREFIXES, RDF, normal_uri
from ingest.describe.formats.plain_triples import plain_triples
from ingest.describe.records.described_resources import described_resources
from ingest.describe.records.models import Review, Site
from ingest.describe.records.record_values import records_of
from ingest.describe.records.sites import documents_of
from ingest.metadata.statements import Statement
from ingest.warc.urls import site_of


class PublicGraph(NamedTuple):
    resource_id: str
    name: str
    quads: bytes


def page_graphs(pages: Sequence[Resource], public: Policy) -> Iterator[PublicGraph]:
    """Yield the graphs of those of the pages that the public may read."""
    newest = public.newest_documents([page.id for page in pages], readable=True)
    documents = list(Document.objects.filter(id__in=newest.values()).defer("content"))
    records = records_of(documents, public)
    extractions = StoredExtraction.objects.defer("extraction").in_bulk(newest.values())
    reviews = Review.objects.filter(resource_id__in=newest, state=Review.State.APPROVED)
    approved = set(reviews.values_list("resource_id", flat=True))
    for document in documents:
        name, key = page_node(document.url).value, document.resource_id
        facts = {"id": key, "site": document.site, "state": "approved" if key in approved else "draft"}
        triples = list(_record_triples(name, "Page", records[document.id], facts))
        if extraction := extractions.get(document.id):
            triples += _extracted_triples(name, key, extraction)
        yield _graph(key, name, triples)


def site_graphs(sites: Sequence[Resource], public: Policy) -> Iterator[PublicGraph]:
    """Yield the graphs of those of the sites that are approved, and have a page that the public may read.

    A site's graph is named by its permanent id, since the URL names the front page's graph.
    """
    approved = Site.objects.filter(resource__in=sites, resource__review__state=Review.State.APPROVED)
    shown = [site.pk for site in approved if documents_of(site, public, readable=True).exists()]
    for site in described_resources(shown, public) if shown else ():
        key = site.resource.id
        name, facts = f"{HRAMBA}site:{key}", {"id": key, "site": site_of(site.url), "state": "approved"}
        home = f"<{name}> <{PREFIXES['foaf']}homepage> {page_node(site.url)}"
        yield _graph(key, name, [*_record_triples(name, "Site", site.statements, facts), home])


def _graph(resource_id: str, name: str, triples: Iterable[str]) -> PublicGraph:
    end = f" <{name}> .\n"
    return PublicGraph(resource_id, name, (end.join(triples) + end).encode())


def _record_triples(name: str, kind: str, record: list[Statement], facts: dict[str, str]) -> Iterator[str]:
    for fact, text in facts.items():
        yield f"<{name}> <{HRAMBA}{fact}> {literal(text)}"
    yield f"<{name}> <{RDF}type> <{HRAMBA}{kind}>"
    for triple in plain_triples(record):
        subject = _iri_term(triple.subject) if triple.subject else f"<{name}>"
        value = _iri_term(triple.value) if triple.is_iri else str(literal(triple.value, datatype=triple.datatype))
        if subject and value:
            yield f"{subject} <{triple.predicate}> {value}"


@lru_cache(maxsize=1024)
def _iri_term(iri: str) -> str:
    """Return an IRI as N-Quads write it, or an empty string if escaping cannot repair it."""
    try:
        return str(NamedNode(normal_uri(iri)))  # Nearly all need no repair, which is slow.
    except ValueError:
        return str(named(iri) or "")


def _extracted_triples(name: str, resource_id: str, stored: StoredExtraction) -> Iterator[str]:
    page = f"<{name}>"
    if stored.template:
        yield f"{page} <{HRAMBA}template> {literal(stored.template)}"
    lines = zlib.decompress(stored.triples).decode().split("\n") if stored.triples else []
    for line in filter(None, lines):
        subject, predicate, value = line.removesuffix(" .").split(" ", 2)
        # Dublin Core elements come only from the record, and a page cannot declare itself, or another, approved.
        if not ((predicate.startswith(f"<{DC}") and subject == page) or predicate.startswith(f"<{HRAMBA}")):
            yield f"{_scoped(subject, resource_id)} {predicate} {_scoped(value, resource_id)}"


def _scoped(term: str, resource_id: str) -> str:
    """Give a blank node a label that no other page has, since many graphs are loaded as one document."""
    return f"_:r{resource_id}{term[2:]}" if term.startswith("_:") else term

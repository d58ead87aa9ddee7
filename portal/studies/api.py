from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status

from ingest.archive.access import Role
from ingest.archive.urls import site_of, typed_url
from ingest.outside.origins import oai_origin, queue_for_review, start_harvest
from portal.permissions import ApiRole, Request, SignedInRequest
from portal.studies import kinds
from portal.studies.forms import listed_words
from portal.studies.waiting import Pending, outcome_of
from search.studies import comparing, contexts, similar, sites, vocabulary
from search.studies.changes import Changes, changes_of
from search.studies.clusters import Clusters
from search.studies.corpus import Corpus
from search.studies.trends import Step, Trends
from search.studies.vocabulary import Idf, Weight

router = Router(tags=["studies"])

Answer = Status[Any]


class Pasted(Schema):
    text: str
    limit: int = similar.LIMIT


class Repository(Schema):
    url: str
    collection: str
    set: str = ""


class StartedHarvest(Schema):
    collection: str
    job: str


class QueuedItems(Schema):
    queued: int


@router.get("/similar", response=similar.Similar, summary="Pages and library items like the page at an address")
def similar_to_address(request: Request, url: str, limit: int = similar.LIMIT) -> similar.Similar:
    return similar.similar_to_document(similar.document_at(url, request.policy), request.policy, limit)


@router.post("/similar", response=similar.Similar, summary="Pages and library items like a text")
def similar_to_text(request: Request, body: Pasted) -> similar.Similar:
    return similar.similar_to_text(body.text, request.policy, body.limit)


@router.get("/documents/{slug:id}/similar", response=similar.Similar, summary="Pages and library items like a document")
def similar_to_document(request: Request, id: str, limit: int = similar.LIMIT) -> similar.Similar:
    document = get_object_or_404(request.policy.documents(readable=True), id=id)
    return similar.similar_to_document(document, request.policy, limit)


@router.get("/sites/{host}/related", response=sites.RelatedSites, summary="The sites nearest to one")
def related_sites(request: Request, host: str) -> sites.RelatedSites:
    return sites.related_sites(Corpus(request.policy), site_of(typed_url(host)))


@router.get(
    "/studies/sites", response={200: sites.SiteTable, 202: Pending}, summary="A scope's sites, each against each"
)
def site_table(request: Request, q: str = "", limit: int = sites.SITES) -> Answer:
    return _answer(outcome_of(kinds.SITES, request, scope=q, limit=limit))


@router.get("/studies/terms", response={200: vocabulary.Vocabulary, 202: Pending}, summary="A scope's leading words")
def terms(
    request: Request, q: str = "", weight: Weight = Weight.TFIDF, idf: Idf = Idf.ARCHIVE, limit: int = vocabulary.TERMS
) -> Answer:
    return _answer(outcome_of(kinds.TERMS, request, scope=q, weight=weight.value, idf=idf.value, limit=limit))


@router.get("/studies/contexts", response={200: contexts.Contexts, 202: Pending}, summary="A word in its contexts")
def word_contexts(request: Request, word: str, q: str = "", limit: int = contexts.PAGES) -> Answer:
    return _answer(outcome_of(kinds.CONTEXTS, request, scope=q, word=word, limit=limit))


@router.get("/studies/compare", response={200: comparing.Comparison, 202: Pending}, summary="Compare scopes' words")
def compare(
    request: Request, a: str, b: str, c: str = "", limit: int = comparing.LEADING, idf: Idf = Idf.ARCHIVE
) -> Answer:
    return _answer(outcome_of(kinds.COMPARE, request, scopes=[a, b, c] if c else [a, b], limit=limit, idf=idf.value))


@router.get("/studies/trends", response={200: Trends, 202: Pending}, summary="The share of pages that use some words")
def trends(request: Request, words: str, q: str = "", by: Step = Step.YEAR) -> Answer:
    return _answer(outcome_of(kinds.TRENDS, request, scope=q, words=listed_words(words), by=by.value))


@router.get("/studies/clusters", response={200: Clusters, 202: Pending}, summary="A scope's themes")
def themes(request: Request, q: str = "", clusters: int | None = None) -> Answer:
    return _answer(outcome_of(kinds.CLUSTERS, request, scope=q, count=clusters))


@router.get("/studies/changes", response=Changes, summary="What changed between two captures of an address")
def changes(request: Request, url: str, old: str = "", new: str = "") -> Changes:
    return changes_of(url, request.policy, old, new)


@router.post("/outside", response={202: StartedHarvest}, auth=ApiRole(Role.LIBRARIAN), summary="Harvest by OAI-PMH")
def harvest_outside(request: SignedInRequest, body: Repository) -> Answer:
    origin = oai_origin(body.url, body.collection, body.set)
    return Status(202, {"collection": origin.collection.name, "job": str(start_harvest(origin, request.user).id)})


@router.post(
    "/outside/{name}/review",
    response=QueuedItems,
    auth=ApiRole(Role.LIBRARIAN),
    summary="Put an outside collection's items in the review queue",
)
def review_outside(request: SignedInRequest, name: str) -> dict[str, int]:
    return {"queued": queue_for_review(get_object_or_404(request.policy.collections(), name=name, outside=True))}


def _answer(outcome: object) -> Answer:
    return Status(202 if isinstance(outcome, Pending) else 200, outcome)

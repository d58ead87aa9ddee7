from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status

from ingest.access import Role
from ingest.describe.external.origins import oai_origin, queue_for_review, start_harvest
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest
from portal.studies import registry
from portal.studies.forms import listed_words
from portal.studies.jobs import PendingStudy, run_study
from portal.studies.views.studies import related_or_404
from search.studies import comparison, concordance, similar_pages, sites, vocabulary
from search.studies.changes import CaptureDiff, diff_captures
from search.studies.clusters import Clusters
from search.studies.comparison import Comparison
from search.studies.concordance import Concordance
from search.studies.similar_pages import Measure, SimilarPages
from search.studies.sites import RelatedSites, SiteTable
from search.studies.trends import TrendAxis, Trends, TrendStep
from search.studies.vocabulary import Idf, ScopeVocabulary, Weight

router = Router(tags=["studies"])

Response = Status[Any]


class Pasted(Schema):
    text: str
    limit: int = similar_pages.LIMIT
    measure: Measure = Measure.TFIDF


class Repository(Schema):
    url: str
    collection: str
    set: str = ""


class StartedHarvest(Schema):
    collection: str
    job: str


class QueuedItems(Schema):
    queued: int


@router.get("/similar", response=SimilarPages, summary="Pages and library items like the page at an address")
def similar_to_address(
    request: PortalRequest, url: str, limit: int = similar_pages.LIMIT, measure: Measure = Measure.TFIDF
) -> SimilarPages:
    document = similar_pages.document_at(url, request.policy)
    return similar_pages.similar_to_document(document, request.policy, limit, measure)


@router.post("/similar", response=SimilarPages, summary="Pages and library items like a text")
def similar_to_text(request: PortalRequest, body: Pasted) -> SimilarPages:
    return similar_pages.similar_to_text(body.text, request.policy, body.limit, body.measure)


@router.get("/documents/{slug:id}/similar", response=SimilarPages, summary="Pages and library items like a document")
def similar_to_document(
    request: PortalRequest, id: str, limit: int = similar_pages.LIMIT, measure: Measure = Measure.TFIDF
) -> SimilarPages:
    document = get_object_or_404(request.policy.documents(readable=True), id=id)
    return similar_pages.similar_to_document(document, request.policy, limit, measure)


@router.get("/sites/{host}/related", response=RelatedSites, summary="The sites nearest to one")
def related_sites(request: PortalRequest, host: str) -> RelatedSites:
    return related_or_404(host, request.policy)


@router.get(
    "/studies/sites", response={200: SiteTable, 202: PendingStudy}, summary="A scope's sites, each against each"
)
def site_table(request: PortalRequest, q: str = "", limit: int = sites.SITES) -> Response:
    return _run(registry.SITES, request, scope=q, limit=limit)


@router.get("/studies/terms", response={200: ScopeVocabulary, 202: PendingStudy}, summary="A scope's leading words")
def terms(
    request: PortalRequest,
    q: str = "",
    weight: Weight = Weight.TFIDF,
    idf: Idf = Idf.ARCHIVE,
    limit: int = vocabulary.TERMS,
) -> Response:
    return _run(registry.TERMS, request, scope=q, weight=weight.value, idf=idf.value, limit=limit)


@router.get("/studies/contexts", response={200: Concordance, 202: PendingStudy}, summary="A word in its contexts")
def word_contexts(request: PortalRequest, word: str, q: str = "", limit: int = concordance.PAGES) -> Response:
    return _run(registry.CONTEXTS, request, scope=q, word=word, limit=limit)


@router.get("/studies/compare", response={200: Comparison, 202: PendingStudy}, summary="Compare scopes' words")
def compare(
    request: PortalRequest, a: str, b: str, c: str = "", limit: int = comparison.LEADING, idf: Idf = Idf.ARCHIVE
) -> Response:
    scopes = [a, b, c] if c else [a, b]
    return _run(registry.COMPARE, request, scopes=scopes, limit=limit, idf=idf.value)


@router.get(
    "/studies/trends", response={200: Trends, 202: PendingStudy}, summary="The share of pages that use some words"
)
def trends(
    request: PortalRequest,
    words: str,
    q: str = "",
    by: TrendStep = TrendStep.YEAR,
    axis: TrendAxis = TrendAxis.CAPTURED,
) -> Response:
    return _run(registry.TRENDS, request, scope=q, words=listed_words(words), by=by.value, axis=axis.value)


@router.get("/studies/clusters", response={200: Clusters, 202: PendingStudy}, summary="A scope's themes")
def themes(request: PortalRequest, q: str = "", clusters: int | None = None) -> Response:
    return _run(registry.CLUSTERS, request, scope=q, count=clusters)


@router.get("/studies/changes", response=CaptureDiff, summary="What changed between two captures of an address")
def changes(request: PortalRequest, url: str, old: str = "", new: str = "") -> CaptureDiff:
    return diff_captures(url, request.policy, old, new)


@router.post("/outside", response={202: StartedHarvest}, auth=ApiRole(Role.LIBRARIAN), summary="Harvest by OAI-PMH")
def harvest_outside(request: SignedInRequest, body: Repository) -> Response:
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


def _run(study: registry.Study[Any], request: PortalRequest, **arguments: Any) -> Response:
    result = run_study(study, request, **arguments)
    return Status(202 if isinstance(result, PendingStudy) else 200, result)

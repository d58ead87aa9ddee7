from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal

from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.pagination import paginate

from ingest.access import Role
from ingest.access.exposure import opened_by_release, still_public
from ingest.archive.collections import describe
from ingest.archive.models import Collection
from ingest.exceptions import Refusal
from ingest.summaries.site_lists import SiteList
from ingest.summaries.visible_counts import VisibleCounts
from perma.links.actions import set_published
from portal.access.api import PublicRemainder
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest
from portal.reading.forms import MAX_DESCRIPTION
from portal.reading.page_counts import collections_by_size, site_list, versions_of
from portal.reading.views.documents import visible_document_or_404

router = Router(tags=["reading"])


class SearchAsked(Schema):
    q: str = Field(description="A query, as in the search box")
    limit: int = 10
    offset: int = 0
    sort: Literal["relevance", "newest", "oldest", "published"] = "relevance"
    match: Literal["all", "best"] = Field("all", description="Pages with every word, or the pages that fit best")


class SearchHit(Schema):
    model_config = {"extra": "allow"}
    url: str
    timestamp: str | None = Field(description="Null for an item of an outside collection")
    title: str
    snippet: str
    score: float


class SearchResults(Schema):
    model_config = {"extra": "allow"}
    total: int = Field(description="Counts URLs")
    hits: list[SearchHit]
    facets: dict[str, Any]


class DocumentVersion(Schema):
    document_id: str
    captures: int
    first: datetime
    last: datetime


class WholeDocument(Schema):
    id: str
    resource_id: str
    url: str
    title: str
    language: str
    type: str
    access: str
    timestamp: str | None
    record: list[dict[str, str]]
    versions: list[DocumentVersion]
    text: str | None = Field(description="The main text; null where only the record is open")


class Held(Schema):
    pages: int
    captures: int
    first: datetime | None
    last: datetime | None


class HeldCollection(Held):
    name: str
    title: str
    description: str
    published: bool
    embargoed: bool


class HeldSite(Held):
    site: str


class CollectionChange(Schema):
    """Only the keys that are sent count. The defaults are never stored."""

    model_config = {"extra": "forbid", "str_strip_whitespace": True}
    title: str = Field("", min_length=1, max_length=200)
    description: str = Field("", max_length=MAX_DESCRIPTION)
    published: bool = False


class ChangedCollection(Schema):
    name: str
    title: str
    description: str
    published: bool
    opens: int = Field(description="The captures or items that this release opened, or that one would open")
    still_public: PublicRemainder | None = Field(description="Given when the collection is withdrawn")


@router.get("/search", response=SearchResults, summary="Search, with one hit for each URL")
def search_archive(request: PortalRequest, asked: Query[SearchAsked]) -> JsonResponse:
    from search.results.searcher import search

    results = search(asked.q, request.policy, **asked.model_dump(exclude={"q"}))
    # Passing it through the schema would drop the keys that the schema does not name.
    return JsonResponse(results.as_json(), json_dumps_params={"ensure_ascii": False})


@router.get("/documents/{slug:id}", response=WholeDocument, summary="A document's record, versions and text")
def read_document(request: PortalRequest, id: str) -> dict[str, Any]:
    visible = visible_document_or_404(id, request.policy)
    return {name: getattr(visible.document, name) for name in ("id", "resource_id", "url", "language")} | {
        "title": visible.title,
        "type": visible.document.kind,
        "access": visible.decision.access,
        "timestamp": visible.capture.timestamp if visible.capture else None,
        "record": [statement.as_json() for statement in visible.record],
        "versions": list(versions_of(visible.document, request.policy)),
        "text": visible.text,
    }


@router.get("/collections", response=list[HeldCollection], summary="The collections, the largest first")
@paginate(ApiPagination)
def list_collections(request: PortalRequest) -> list[dict[str, Any]]:
    embargoes = request.policy.embargoes
    return [
        vars(collection) | asdict(amount) | {"embargoed": collection.id in embargoes}
        for collection, amount in collections_by_size(VisibleCounts(request.policy))
    ]


@router.patch(
    "/collections/{name}",
    response=ChangedCollection,
    auth=ApiRole(Role.LIBRARIAN),
    summary="Describe, release or withdraw a collection",
)
def publish_collection(request: SignedInRequest, name: str, change: CollectionChange) -> dict[str, Any]:
    collection, by = get_object_or_404(Collection, name=name), request.user.username
    sent = change.model_dump(exclude_unset=True)
    published, opens = sent.pop("published", None), opened_by_release(collection)
    before = {field: getattr(collection, field) for field in sent}
    if changes := {field: value for field, value in sent.items() if value != before[field]}:
        describe(collection, by=by, **changes)
    if published is not None:
        try:
            set_published(collection, published, by=by)
        except Refusal:
            describe(collection, by=by, **before)  # A refused request changes nothing.
            raise
    exposed = still_public(collection.captures.all()) if published is False else None
    opens = opened_by_release(collection) if published is False else opens
    return vars(collection) | {"opens": opens, "still_public": exposed}


@router.get("/sites", response=list[HeldSite], summary="The sites, the largest first")
@paginate(ApiPagination)
def list_sites(request: PortalRequest, containing: str = "", collection: str = "") -> SiteList:
    within = get_object_or_404(request.policy.collections(), name=collection) if collection else None
    return site_list(VisibleCounts(request.policy), containing=containing, collection=within)

"""The API for drafting, reading and reviewing records."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from ingest.access import Role
from ingest.archive.lookup import of_page_at
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.models import Revision
from ingest.describe.records.record_fields import record_digest
from ingest.describe.records.review import EditConflict, RecordEdit, decide, undo
from ingest.describe.records.validation import check_count, typed_number, typed_statements
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element, by_element, to_json
from portal.catalogue.export_records import chosen_resources, count_chosen, export_records
from portal.catalogue.views import generator
from portal.catalogue.views.queue import queue_all
from portal.catalogue.views.records import described_or_404
from portal.common.pagination import ApiPagination
from portal.common.permissions import ApiRole, PortalRequest, SignedInRequest

router = Router(tags=["catalogue"])
LIBRARIAN = ApiRole(Role.LIBRARIAN)


class Description(Schema):
    dc: dict[str, list[str]] = Field(description="Values by element, the best first")
    statements: list[dict[str, str]] = Field(description="The same values, each with its source")


class CatalogueRecord(Description):
    id: str
    kind: Literal["page", "site"]
    url: str
    approved: bool
    number: str
    archived_at: str
    revision: int
    digest: str = Field(description="Changes with any value, a draft's too")


class CatalogueRecords(Schema):
    items: list[CatalogueRecord]
    count: int


class PageToDescribe(Schema):
    html: str | None = Field(None, description="Without it, the archived page at `url` is described")
    url: str = ""


class TypedValue(Schema):
    value: str
    uri: str = Field("", description="The value's entry in an authority file")


class RecordDecision(Schema):
    action: Literal["edit", "approve", "skip"]
    revision: int = Field(ge=0, lt=2**31, description="As read. 409 if a value to replace or approve has changed")
    digest: str = Field("", max_length=64, description="As read. With it, approving a newer draft is a 409 too")
    elements: dict[Element, list[TypedValue]] = Field({}, description="Each one given replaces all of its values")
    number: str | None = None


class DecidedRecord(CatalogueRecord):
    batch: UUID = Field(description="What undoes this step")


class RecordStep(Schema):
    number: int
    action: str
    changes: list[dict[str, Any]]
    undone: bool
    batch: UUID
    by: str
    at: datetime


class ToQueue(Schema):
    urls: list[str] = []
    query: str = ""
    sites: bool = Field(False, description="Queue each whole site in place of its pages")


class Queued(Schema):
    added: int
    errors: list[str]


def _records_json(request: PortalRequest, resources: list[DescribedResource]) -> list[dict[str, Any]]:
    records = export_records(resources, request.policy)
    return [
        record.as_json()
        | {"revision": described.review.revision if described.review else 0, "digest": record_digest(described)}
        for described, record in zip(resources, records, strict=True)
    ]


@router.post("/describe", response=Description, summary="Draft a record without storing it")
def describe_page(request: PortalRequest, page: PageToDescribe) -> dict[str, Any]:
    if page.html is None:
        page_input = generator.input_from_url(request, page.url, live=False)
    else:
        page_input = generator.input_from_html(page.html, page.url)
    statements = generator.describe_input(request, page_input).statements
    return {"dc": by_element(statements), "statements": to_json(statements)}


@router.get("/records", response=CatalogueRecords, summary="Records of pages and sites")
def list_records(
    request: PortalRequest,
    window: Query[ApiPagination.Input],
    state: Literal["all", "approved", "draft"] = "all",
    collection: str = "",
    kind: Literal["", "page", "site"] = "",
    url: str = "",
) -> dict[str, Any]:
    resources = chosen_resources(request.policy, state, collection, kind)
    resources = of_page_at(url, resources) if url else resources
    ids = list(resources.order_by("id").values_list("id", flat=True)[window.offset : window.offset + window.limit])
    count = resources.count() if url else count_chosen(request.policy, state, collection, kind)
    return {"items": _records_json(request, described_resources(ids, request.policy)), "count": count}


@router.get("/records/{record_id}", response=CatalogueRecord, summary="One record")
def read_record(request: PortalRequest, record_id: str) -> dict[str, Any]:
    return _records_json(request, [described_or_404(request, record_id)])[0]


@router.post("/records/{record_id}/steps", response=DecidedRecord, auth=LIBRARIAN, summary="Edit, approve or skip")
def decide_record(request: SignedInRequest, record_id: str, decision: RecordDecision) -> dict[str, Any]:
    described_or_404(request, record_id)
    elements = {
        element: [
            statement
            for typed in values
            if typed.value.strip()
            for statement in typed_statements(element, typed.value, typed.uri)
        ]
        for element, values in decision.elements.items()
    }
    check_count(sum(map(len, elements.values())))
    number = decision.number and typed_number(decision.number)
    edit = RecordEdit(decision.revision, elements, number, record_digest=decision.digest)
    try:
        action = Revision.Action(decision.action)
        batch = decide(record_id, action, edit, by=request.user.username, policy=request.policy)
    except EditConflict as conflict:
        raise HttpError(409, str(conflict)) from None
    return read_record(request, record_id) | {"batch": batch}


@router.get("/records/{record_id}/steps", response=list[RecordStep], auth=LIBRARIAN, summary="A record's history")
def record_history(request: SignedInRequest, record_id: str) -> list[Revision]:
    review = described_or_404(request, record_id).review
    return list(review.history.order_by("-number")) if review else []


@router.post("/review/undo/{batch}", response=list[str], auth=LIBRARIAN, summary="Undo a step; gives its records' ids")
def undo_step(request: SignedInRequest, batch: UUID) -> list[str]:
    result = undo(batch, by=request.user.username, policy=request.policy)
    if not result.undone:
        raise Refusal(result.refusals[0])
    return result.undone


@router.post("/review/queue", response=Queued, auth=LIBRARIAN, summary="Put pages or sites into the review queue")
def queue_records(request: SignedInRequest, wanted: ToQueue) -> dict[str, Any]:
    added, errors = queue_all(wanted.urls, wanted.query, request.policy, sites=wanted.sites)
    return {"added": added, "errors": errors}

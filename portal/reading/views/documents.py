"""The page of one document: its record, its versions and its text."""

from dataclasses import dataclass
from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from ingest.access import AccessDecision, Policy
from ingest.archive.models import Capture, Document
from ingest.describe.records.record_values import is_approved, record_of
from ingest.metadata.statements import UDC, Element, Source, Statement, title_of
from ingest.text.content import Content
from portal.common.labels import type_name
from portal.common.pagination import page_of
from portal.common.permissions import PortalRequest
from portal.reading.page_counts import versions_of
from portal.reading.search_paths import search_path
from portal.templatetags.portal import language_name, readable_day
from search.query.builder import term

VERSIONS_SHOWN = 12
PARAGRAPHS_ON_A_PAGE = 300


@dataclass(frozen=True, slots=True)
class VisibleDocument:
    """A document as one viewer may see it."""

    document: Document
    capture: Capture | None
    """The last one that may be read, or else the last that is listed. An outside item has none."""
    decision: AccessDecision
    record: list[Statement]

    @property
    def title(self) -> str:
        return title_of(self.record) or self.document.title

    @property
    def text(self) -> str | None:
        if not self.decision.readable:
            return None
        content = Content.unpack(self.document.content)
        return content.main.text or content.rest.text


def shown_document(id: str, policy: Policy) -> VisibleDocument:
    document = get_object_or_404(policy.documents(), id=id)
    newest = (
        policy.captures(readable).filter(document=document).order_by("-time").first() for readable in (True, False)
    )
    capture = next(filter(None, newest), None)
    decision = policy.decide(capture) if capture else policy.decide_item(document)
    return VisibleDocument(document, capture, decision, record_of(document))


def document(request: PortalRequest, id: str) -> HttpResponse:
    shown = shown_document(id, request.policy)
    record = [one for one in shown.record if one.source is not Source.LINKS and one.element is not Element.TITLE]
    context = {
        "shown": shown,
        "document": shown.document,
        "capture": shown.capture,
        "record": [
            (element, list(map(_value, values))) for element, values in groupby(record, lambda one: one.element)
        ],
        "approved": is_approved(shown.document.resource),
        "versions": versions_of(shown.document, request.policy)[:VERSIONS_SHOWN],
        "collections": request.policy.collections().filter(
            id__in=shown.capture.memberships.values("collection")
            if shown.capture
            else [shown.document.outside_collection_id]
        ),
        "paragraphs": page_of(request, (shown.text or "").splitlines(), PARAGRAPHS_ON_A_PAGE),
    }
    return render(request, "reading/document.html", context)


def _value(statement: Statement) -> dict[str, str]:
    """A value for reading, and the search for other pages that have it."""
    value = statement.value
    if statement.scheme == UDC:
        return {"value": _("UDC %(notation)s") % {"notation": value}, "link": search_path(term("udc", value))}
    if statement.element in (Element.CREATOR, Element.SUBJECT):
        return {"value": value, "link": search_path(term(statement.element, value))}
    if statement.element is Element.DATE:
        return {"value": readable_day(value)}
    if statement.element is Element.TYPE:
        return {"value": type_name(value)}
    return {"value": language_name(value) if statement.element is Element.LANGUAGE else value}

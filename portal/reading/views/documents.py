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
    """The newest readable capture, or else the newest listed one. An external item has none."""
    decision: AccessDecision
    record: list[Statement]
    content: Content | None
    """None where only the record is open."""

    @property
    def title(self) -> str:
        return title_of(self.record) or self.document.title

    @property
    def text(self) -> str | None:
        return (self.content.main.text or self.content.rest.text) if self.content else None


def visible_document_or_404(id: str, policy: Policy) -> VisibleDocument:
    document = get_object_or_404(policy.documents(), id=id)
    newest = (
        policy.captures(readable).filter(document=document).order_by("-time").first() for readable in (True, False)
    )
    capture = next(filter(None, newest), None)
    decision = policy.decide(capture) if capture else policy.decide_item(document)
    content = Content.unpack(document.content) if decision.readable else None
    return VisibleDocument(document, capture, decision, record_of(document, policy), content)


def document(request: PortalRequest, id: str) -> HttpResponse:
    visible = visible_document_or_404(id, request.policy)
    record = [row for row in visible.record if row.source is not Source.LINKS and row.element is not Element.TITLE]
    elements = groupby(record, lambda row: row.element)
    capture = visible.capture
    collection_ids = capture.memberships.values("collection") if capture else [visible.document.outside_collection_id]
    context = {
        "shown": visible,
        "document": visible.document,
        "capture": capture,
        "record": [(element, list(map(_display_value, values))) for element, values in elements],
        "approved": is_approved(visible.document.resource),
        "versions": versions_of(visible.document, request.policy)[:VERSIONS_SHOWN],
        "collections": request.policy.collections().filter(id__in=collection_ids),
        "paragraphs": page_of(request, (visible.text or "").splitlines(), PARAGRAPHS_ON_A_PAGE),
    }
    return render(request, "reading/document.html", context)


def _display_value(statement: Statement) -> dict[str, str]:
    """Return a statement's display text and, where there is one, a link to a search for that value."""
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

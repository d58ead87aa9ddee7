"""Hits, built from ranked pages. Access is checked again in the database, because the index may lag behind it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min
from django.db.models.functions import Coalesce

from ingest.archive.models import SENT, Capture, Document
from ingest.describe.records.record_values import site_values_at, titles_of
from ingest.exceptions import Refusal
from ingest.metadata.statements import Statement, title_of
from ingest.text.content import Content
from ingest.warc.timestamps import timestamp_of
from search.engines.interface import Match, Sort
from search.results.planner import QueryPlan
from search.results.snippets import Snippet, snippet_of


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    """The version that matches best."""
    capture: Capture
    """The newest matching capture, or the oldest when the sort is oldest first."""
    title: str
    snippet: Snippet
    score: float
    readable: bool
    captures: int
    """This and the next three fields cover all the URL's captures that the viewer may see, matching or not."""
    versions: int
    first: datetime
    last: datetime

    @property
    def url(self) -> str:
        return self.capture.url

    @property
    def timestamp(self) -> str:
        return self.capture.timestamp

    def as_json(self) -> dict[str, object]:
        return {
            "url": self.url,
            "timestamp": self.timestamp,
            "title": self.title,
            "snippet": self.snippet.text,
            "marks": self.snippet.marks,
            "score": round(self.score, 4),
            "document": self.document.id,
            "capture": self.capture.id,
            "site": self.document.site,
            "language": self.document.language,
            "type": self.document.kind,
            "readable": self.readable,
            "captures": self.captures,
            "versions": self.versions,
            "first": timestamp_of(self.first),
            "last": timestamp_of(self.last),
        }


def hits_of(plan: QueryPlan, ranked: Sequence[Match], sort: Sort) -> list[Hit]:
    """Build the hits of ranked pages, in a fixed number of database queries."""
    chosen = []
    for stored, score in ranked:
        visible, readable = plan.access_filter.visible_captures(stored, plan.period)
        if visible:
            chosen.append((visible[0 if sort is Sort.OLDEST else -1][1], readable, score))
    listed = plan.access_filter.policy.about([match.stored.key for match in ranked]).captures()
    capture_ids = [capture_id for capture_id, _readable, _score in chosen]
    captures = listed.filter(document__isnull=False).select_related("document").in_bulk(capture_ids)
    documents = {capture.id: capture.document for capture in captures.values() if capture.document}
    titles, of_sites = titles_of(list(documents.values())), site_values_at(list(documents.values()))
    histories = (
        listed.filter(document__resource_id__in=[document.resource_id for document in documents.values()])
        .values_list("document__resource_id")
        .annotate(
            count=Count("id", filter=SENT),
            versions=Count("document_id", distinct=True, filter=SENT),
            first=Min("time"),
            last=Coalesce(Max("time", filter=SENT), Max("time")),
        )
    )
    history = {row[0]: row[1:] for row in histories}
    return [
        Hit(
            document,
            captures[capture_id],
            _with_site_title(titles[document.id], of_sites[document.resource_id]),
            _snippet(document, titles[document.id], plan) if readable else Snippet(),
            score,
            readable,
            *history[document.resource_id],
        )
        for capture_id, readable, score in chosen
        if (document := documents.get(capture_id)) and document.resource_id in history
    ]


def _with_site_title(title: str, site_values: Sequence[Statement]) -> str:
    """Add the approved title of the site that the page stands for, unless the page's own title has it."""
    site_title = title_of(site_values)
    return title if site_title.casefold() in title.casefold() else " – ".join(filter(None, [site_title, title]))


def _snippet(document: Document, title: str, plan: QueryPlan) -> Snippet:
    wrapped = document.kind in (Document.Kind.PDF, Document.Kind.TEXT)
    with suppress(Refusal):
        return snippet_of(Content.unpack(document.content), title, plan.words, wrapped=wrapped)
    return Snippet()

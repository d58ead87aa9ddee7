"""Hits, built from ranked pages. Access is checked again in the database, because the index may lag behind it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min, QuerySet
from django.db.models.functions import Coalesce

from ingest.archive.models import SENT, Capture, Document
from ingest.describe.records.record_values import site_values_at, titles_of
from ingest.exceptions import Refusal
from ingest.metadata.statements import Statement, title_of
from ingest.text.content import Content
from ingest.warc.timestamps import timestamp_of
from search.engines.interface import Sort
from search.engines.stored_fields import ITEM
from search.meaning.page_vectors import stored_meanings
from search.meaning.passages import Span, only_passage
from search.query.tree import MatchMode
from search.results.leading_hits import RankedPage
from search.results.planner import QueryPlan
from search.results.snippets import Snippet, snippet_of

PUNCTUATION = ".,;:!?'/"


@dataclass(frozen=True, slots=True)
class History:
    """All of a URL's captures that the viewer may see, matching or not."""

    captures: int = 0
    versions: int = 0
    first: datetime | None = None
    last: datetime | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    """The version that matches best."""
    capture: Capture | None
    """The newest matching capture, or the oldest when the sort is oldest first. An item has none."""
    title: str
    snippet: Snippet
    score: float
    readable: bool
    history: History
    published: str
    """A year, month or day in ISO 8601, or an empty string."""
    match: MatchMode
    missing: list[str]
    """The query's words that it lacks, as they were typed."""
    duplicates: list[Capture]
    more_on_site: bool
    by_meaning: bool
    """Whether only its meaning made it a hit. Its snippet is then the passage that is nearest to the query."""

    @property
    def url(self) -> str:
        return self.capture.routed_url if self.capture else self.document.url

    @property
    def timestamp(self) -> str | None:
        return timestamp_of(self.capture.sent_at) if self.capture else None

    @property
    def links_out(self) -> bool:
        """Tell whether it is an item with a web address, which its title leads to."""
        return self.capture is None and self.url.lower().startswith(("http://", "https://"))

    def as_json(self) -> dict[str, object]:
        first, last = (time and timestamp_of(time) for time in (self.history.first, self.history.last))
        return {
            "url": self.url,
            "timestamp": self.timestamp,
            "title": self.title,
            "snippet": self.snippet.text,
            "marks": self.snippet.marks,
            "score": round(self.score, 4),
            "document": self.document.id,
            "capture": self.capture.id if self.capture else None,
            "site": self.document.site,
            "language": self.document.language,
            "type": self.document.kind if self.capture else ITEM,
            "readable": self.readable,
            "captures": self.history.captures,
            "versions": self.history.versions,
            "first": first,
            "last": last,
            "published": self.published or None,
            "match": self.match,
            "missing": self.missing,
            "duplicates": [capture.routed_url for capture in self.duplicates],
            "more_on_site": self.more_on_site,
            "by_meaning": self.by_meaning,
        }


def hits_of(plan: QueryPlan, ranked: Sequence[RankedPage], sort: Sort) -> list[Hit]:
    """Build the hits of ranked pages, in a fixed number of database queries."""
    entries = [stored for page in ranked for stored in (page.stored, *page.copies)]
    visible = {stored.entry: plan.access_filter.visible_captures(stored, plan.period) for stored in entries}
    shown = {entry: own[0 if sort is Sort.OLDEST else -1][1] for entry, (own, _readable) in visible.items() if own}
    policy = plan.access_filter.policy.about([stored.key for stored in entries])
    listed = policy.captures()
    by_id = listed.filter(document__isnull=False).select_related("document").in_bulk(list(filter(None, shown.values())))
    captures = {entry: by_id[capture_id] for entry, capture_id in shown.items() if capture_id in by_id}
    documents = {entry: capture.document for entry, capture in captures.items() if capture.document}
    items = {stored.document: stored.entry for stored in entries if shown.get(stored.entry) == ""}
    documents |= {
        items[item.id]: item for item in policy.documents().filter(id__in=items).select_related("outside_collection")
    }
    titles, of_sites = titles_of(list(documents.values())), site_values_at(list(documents.values()))
    histories, missing = _histories(listed, documents.values()), _missing(plan, ranked)
    passages = _passages(plan, ranked)
    return [
        Hit(
            document,
            captures.get(entry),
            _with_site_title(titles[document.id], of_sites[document.resource_id]),
            _snippet(document, titles[document.id], plan, passages.get(entry)) if visible[entry][1] else Snippet(),
            page.score,
            visible[entry][1],
            histories.get(document.resource_id, History()),
            page.stored.published,
            plan.mode,
            missing[entry],
            [captures[copy.entry] for copy in page.copies if copy.entry in captures],
            page.more_on_site,
            entry in passages,
        )
        for page in ranked
        if (document := documents.get(entry := page.stored.entry))
    ]


def _histories(listed: QuerySet[Capture], documents: Iterable[Document]) -> dict[str, History]:
    rows = (
        listed.filter(document__resource_id__in=[document.resource_id for document in documents])
        .values_list("document__resource_id")
        .annotate(
            count=Count("id", filter=SENT),
            versions=Count("document_id", distinct=True, filter=SENT),
            first=Min("time"),
            last=Coalesce(Max("time", filter=SENT), Max("time")),
        )
    )
    return {row[0]: History(*row[1:]) for row in rows}


def _missing(plan: QueryPlan, ranked: Sequence[RankedPage]) -> dict[str, list[str]]:
    """Return the words that each entry lacks. The engine is asked, since it also knows the record."""
    entries = [page.stored for page in ranked if not page.has_every_word]
    asked = plan.optional if entries else []
    having = plan.reader.pages_matching([own.entry for own in entries], plan.having(asked, entries)) if asked else []
    return {
        page.stored.entry: [
            text.text.strip(PUNCTUATION)
            for text, pages in zip(asked, having, strict=True)
            if not (page.has_every_word or page.stored.page in pages)
        ]
        for page in ranked
    }


def _passages(plan: QueryPlan, ranked: Sequence[RankedPage]) -> dict[str, Span]:
    """Return the best passage of each entry that the words alone would not have found."""
    if not plan.meaning or not (near := [page.stored for page in ranked if page.stored.entry in plan.meaning.entries]):
        return {}
    [by_words] = plan.reader.pages_matching([stored.entry for stored in near], [plan.by_words])
    near = [stored for stored in near if stored.page not in by_words]
    meanings = stored_meanings([stored.document for stored in near])
    return {
        stored.entry: plan.meaning.query.best_passage(meanings[stored.document])
        for stored in near
        if stored.document in meanings
    }


def _with_site_title(title: str, site_values: Sequence[Statement]) -> str:
    """Add the approved title of the site that the page stands for, unless the page's own title has it."""
    site_title = title_of(site_values)
    return title if site_title.casefold() in title.casefold() else " – ".join(filter(None, [site_title, title]))


def _snippet(document: Document, title: str, plan: QueryPlan, passage: Span | None) -> Snippet:
    wrapped = document.kind in (Document.Kind.PDF, Document.Kind.TEXT)
    with suppress(Refusal):
        content = Content.unpack(document.content)
        if passage:
            content = only_passage(content, passage)
        return snippet_of(content, title, plan.words, wrapped=wrapped)
    return Snippet()

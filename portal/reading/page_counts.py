"""Counts of the pages that a viewer may see. A page counts once, however often it was captured."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import ExtractYear

from ingest.access import Policy
from ingest.archive.models import Capture, Collection, Document
from ingest.warc.urls import readable_host, site_of
from portal.common.cache import cached

LEADING_SITES = 7
MAX_YEARS = 60
AGGREGATES = {
    "pages": Count("document__resource", distinct=True),
    "captures": Count("id"),
    "first": Min("time"),
    "last": Max("time"),
}

SiteRow = dict[str, Any]
"""`site` and the fields of a `PageCount`."""


@dataclass(frozen=True, slots=True)
class PageCount:
    pages: int = 0
    captures: int = 0
    """Captures of pages only, without their pictures and styles."""
    first: datetime | None = None
    last: datetime | None = None


@dataclass(frozen=True, slots=True)
class ArchiveCounts:
    amount: PageCount
    sites: int
    years: list[tuple[int, int]]
    """Each year from the first to the last, with the pages captured in it."""
    leading_sites: list[SiteRow]


def archive_counts(policy: Policy, *, collection: Collection | None = None, site: str = "") -> ArchiveCounts:
    def count() -> ArchiveCounts:
        captures = _captures(policy, collection).filter(Q(document__site=site) if site else Q())
        sites = _by_site(captures)
        amount = PageCount(
            sum(row["pages"] for row in sites),
            sum(row["captures"] for row in sites),
            min((row["first"] for row in sites), default=None),
            max((row["last"] for row in sites), default=None),
        )
        return ArchiveCounts(amount, len(sites), _by_year(captures, amount), sites[:LEADING_SITES])

    return cached(policy, f"counts {collection and collection.id} {site}", count)


def collection_counts(policy: Policy) -> list[tuple[Collection, PageCount]]:
    """Return the visible collections with their counts, the largest first."""

    def count() -> dict[int, PageCount]:
        captured = _captures(policy).values(collection=F("memberships__collection")).annotate(**AGGREGATES)
        items = policy.documents().exclude(outside_collection=None).values(collection=F("outside_collection"))
        outside = items.annotate(pages=Count("id"), first=Min("outside_date"), last=Max("outside_date"))
        rows: list[Any] = [*captured, *outside]
        return {row.pop("collection"): PageCount(**row) for row in rows}

    amounts = cached(policy, "collections", count)
    collections = policy.collections().order_by("name")
    pairs = [(collection, amounts.get(collection.id, PageCount())) for collection in collections]
    return sorted(pairs, key=lambda pair: -pair[1].pages)


def site_counts(policy: Policy, *, containing: str = "", collection: Collection | None = None) -> list[SiteRow]:
    """Return the visible sites, the largest first. `containing` may be part of a name, or a whole address."""
    rows = cached(policy, f"sites {collection and collection.id}", lambda: _by_site(_captures(policy, collection)))
    wanted = site_named(containing) or containing.lower()
    return [row for row in rows if wanted in row["site"] or readable_host(wanted) in readable_host(row["site"])]


def site_named(text: str) -> str:
    """Return the site of a typed host or address."""
    return site_of(text if "://" in text else f"http://{text}")


def versions_of(document: Document, policy: Policy) -> QuerySet[Any, Any]:
    """Return `document_id`, `captures`, `first` and `last` for each version of the same page, the newest first."""
    captures = policy.captures().filter(document__resource_id=document.resource_id).values("document_id")
    return captures.annotate(captures=Count("id"), first=Min("time"), last=Max("time")).order_by("-last", "document_id")


def _captures(policy: Policy, collection: Collection | None = None) -> QuerySet[Capture]:
    return policy.captures().filter(Q(collections=collection) if collection else Q(), document__isnull=False)


def _by_site(captures: QuerySet[Capture]) -> list[SiteRow]:
    return [dict(row) for row in captures.values("site").annotate(**AGGREGATES).order_by("-pages", "site")]


def _by_year(captures: QuerySet[Capture], amount: PageCount) -> list[tuple[int, int]]:
    if not (amount.first and amount.last):
        return []
    pages = dict(captures.values_list(ExtractYear("time")).annotate(pages=AGGREGATES["pages"]))
    years = range(amount.first.year, amount.last.year + 1)
    # A crawler with a wrong clock would otherwise stretch the chart over centuries.
    return [(year, pages.get(year, 0)) for year in years if year in pages or len(years) <= MAX_YEARS]

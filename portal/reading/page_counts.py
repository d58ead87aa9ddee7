"""Counts of the pages that a viewer may see, as the portal shows them."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, QuerySet

from ingest.access import Policy
from ingest.archive.models import Collection, Document
from ingest.characters import storable
from ingest.summaries.site_lists import SiteCount, SiteList
from ingest.summaries.visible_counts import PageCount, VisibleCounts
from ingest.warc.urls import site_of

LEADING_SITES = 7
MAX_YEARS = 60


@dataclass(frozen=True, slots=True)
class ArchiveCounts:
    amount: PageCount
    sites: int
    years: list[tuple[int, int]]
    """Each year from the first to the last, with the pages captured in it."""
    leading_sites: list[SiteCount]


def archive_counts(counts: VisibleCounts, *, collection: Collection | None = None, site: str = "") -> ArchiveCounts:
    collection_id = collection.id if collection else None
    amount, years = counts.figures(collection_id=collection_id, site=site)
    if site:
        return ArchiveCounts(amount, int(amount.pages > 0), _every_year(years), [])
    sites = SiteList(counts, collection_id=collection_id)
    return ArchiveCounts(amount, len(sites), _every_year(years), sites[:LEADING_SITES])


def collections_by_size(counts: VisibleCounts) -> list[tuple[Collection, PageCount]]:
    """Return the visible collections with their counts, the largest first."""
    amounts, collections = counts.by_collection(), counts.policy.collections().order_by("name")
    pairs = [(collection, amounts.get(collection.id, PageCount())) for collection in collections]
    return sorted(pairs, key=lambda pair: -pair[1].pages)


def site_list(
    counts: VisibleCounts, *, containing: str = "", collection: Collection | None = None, by_name: bool = False
) -> SiteList:
    """Return the visible sites. `containing` may be part of a name, or a whole address."""
    wanted = site_named(containing) or storable(containing).lower()
    return SiteList(counts, collection_id=collection.id if collection else None, containing=wanted, by_name=by_name)


def site_named(text: str) -> str:
    """Return the site of a typed host or address."""
    return site_of(text if "://" in text else f"http://{text}")


def versions_of(document: Document, policy: Policy) -> QuerySet[Any, Any]:
    """Return `document_id`, `captures`, `first` and `last` for each version of the same page, the newest first."""
    captures = policy.about_resources([document.resource_id]).captures()
    versions = captures.filter(document__resource_id=document.resource_id).values("document_id")
    return versions.annotate(captures=Count("id"), first=Min("time"), last=Max("time")).order_by("-last", "document_id")


def _every_year(pages: dict[int, int]) -> list[tuple[int, int]]:
    years = range(min(pages, default=1), max(pages, default=0) + 1)
    # A crawler with a wrong clock would otherwise stretch the chart over centuries.
    return [(year, pages.get(year, 0)) for year in years if year in pages or len(years) <= MAX_YEARS]

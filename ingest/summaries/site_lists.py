"""The list of the sites that a viewer may see, read a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import overload

from django.db.models import Q, QuerySet

from ingest.summaries.models import SiteSummary, Tally
from ingest.summaries.page_shares import time_of
from ingest.summaries.visible_counts import SUMS, VisibleCounts
from ingest.warc.urls import readable_host

WIDENING = 4
MAX_CANDIDATES = 5_000
"""Beyond this many, it is quicker to add up every site's rows in the database."""


@dataclass(frozen=True, slots=True)
class SiteCount:
    site: str
    pages: int
    captures: int
    first: datetime | None
    last: datetime | None


class SiteList(Sequence[SiteCount]):
    """The sites, the largest first or by name. Slice it: only then is anything read."""

    def __init__(
        self, counts: VisibleCounts, *, collection_id: int | None = None, containing: str = "", by_name: bool = False
    ) -> None:
        self._counts, self._collection_id = counts, collection_id
        self._named = Q(site__contains=containing) | Q(name__contains=readable_host(containing)) if containing else Q()
        self._by_name = by_name

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> SiteCount: ...

    @overload
    def __getitem__(self, index: slice) -> list[SiteCount]: ...

    def __getitem__(self, index: int | slice) -> SiteCount | list[SiteCount]:
        if isinstance(index, int):
            place = range(len(self))[index]
            return self[place : place + 1][0]
        start, stop, _step = index.indices(len(self))
        if start >= stop:
            return []
        return self._alphabetical(start, stop) if self._by_name else self._largest(start, stop)

    @cached_property
    def _length(self) -> int:
        return self._sites.count() if self._named else self._counts.site_count(self._collection_id)

    @cached_property
    def _sites(self) -> QuerySet[SiteSummary]:
        return self._counts.sites(self._collection_id).filter(self._named)

    @cached_property
    def _tallies(self) -> QuerySet[Tally]:
        return self._counts.site_tallies(self._collection_id)

    def _alphabetical(self, start: int, stop: int) -> list[SiteCount]:
        names = list(self._sites.order_by("sort_name", "site").values_list("site", flat=True)[start:stop])
        return sorted(
            _counted(self._tallies.filter(site__in=names), 0, len(names)), key=lambda row: names.index(row.site)
        )

    def _largest(self, start: int, stop: int) -> list[SiteCount]:
        """Count the sites that are largest for anybody, and more of them until none of the rest can be larger."""
        sites = SiteSummary.objects.filter(self._named)
        largest, candidates = sites.order_by("-pages", "site").values_list("pages", "site"), 2 * stop
        while candidates < min(len(self), MAX_CANDIDATES):
            rows = list(largest[:candidates])
            found = _counted(self._tallies.filter(site__in=[site for _pages, site in rows]), start, stop)
            most_pages, first_name = rows[-1]
            if len(found) == stop - start and (-found[-1].pages, found[-1].site) <= (-most_pages, first_name):
                return found
            candidates *= WIDENING
        return _counted(
            self._tallies.filter(site__in=sites.values("site")) if self._named else self._tallies, start, stop
        )


def _counted(tallies: QuerySet[Tally], start: int, stop: int) -> list[SiteCount]:
    rows = tallies.values_list("site").annotate(**SUMS).order_by("-all_pages", "site")[start:stop]
    return [
        SiteCount(site, int(pages), int(captures), time_of(first), time_of(last))
        for site, pages, captures, first, last in rows
    ]

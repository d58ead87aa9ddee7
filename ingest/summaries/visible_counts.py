"""The counts that one viewer may see. A page counts once, however often it was captured."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet, Sum

from ingest.access import Policy
from ingest.archive.fields import begins_with
from ingest.bulk import batched
from ingest.summaries.counted_rules import RulesInForce
from ingest.summaries.deltas import Amounts
from ingest.summaries.models import ALL_SITES, ALL_YEARS, Recount, SiteSummary, Tally
from ingest.summaries.page_shares import time_of
from ingest.summaries.recounts import unfinished_recounts
from ingest.summaries.visibility import Visibility, audience_code, digest_of, visibility_of

SUMS = {"all_pages": Sum("pages"), "all_captures": Sum("captures"), "earliest": Min("first"), "latest": Max("last")}
MAX_ORS = 50
"""SQLite refuses a condition that is 1,000 levels deep, and each OR in a row is a level."""


@dataclass(frozen=True, slots=True)
class PageCount:
    pages: int = 0
    captures: int = 0
    """Captures of pages only, without their pictures and styles."""
    first: datetime | None = None
    last: datetime | None = None


class TallyRow(NamedTuple):
    year: int
    visibilities: str
    pages: int
    captures: int
    first: int | None
    last: int | None
    sites: int = 0


class VisibleCounts:
    """The counts for one viewer at one moment. Make one for each request."""

    def __init__(self, policy: Policy) -> None:
        rules = RulesInForce.load()
        recounts = unfinished_recounts(rules)
        self.is_complete = not recounts
        """False while pages are counted again after a change of the rules. Counts may then be too low."""
        closing = [recount for recount in recounts if recount.closes]
        by_collection = (recount for recount in closing if recount.source == Recount.Source.COLLECTION)
        self._withheld_collections = {int(recount.target) for recount in by_collection}
        self._withheld_prefixes = {prefix for recount in closing for prefix in recount.prefixes}
        self.policy, self._audiences = policy, set(map(audience_code, rules.stored.audiences_of(policy.viewer)))
        self._listed: dict[str, list[Visibility]] = {}

    def figures(self, *, collection_id: int | None = None, site: str = "") -> tuple[PageCount, dict[int, int]]:
        """Count the archive, a collection or a site. Also return the pages captured in each year."""
        whole, years, shows = Amounts(), Counter[int](), self._shows(collection_id)
        for row in self._site_rows(site) if site else self._archive_rows:
            if not shows(row.visibilities):
                continue
            if row.year == ALL_YEARS:
                whole.add(row.pages, row.captures, first=row.first, last=row.last)
            else:
                years[row.year] += row.pages
        return _page_count(whole), dict(years)

    def by_collection(self) -> dict[int, PageCount]:
        """Count each collection. The items of an external one count as its pages."""
        amounts: dict[int, Amounts] = defaultdict(Amounts)
        for row in self._archive_rows:
            listed = self._listed_in(row.visibilities) if row.year == ALL_YEARS else []
            for pk, is_item in {(pk, found.is_item) for found in listed for pk in found.collection_ids}:
                pages, captures = (row.captures, 0) if is_item else (row.pages, row.captures)
                amounts[pk].add(pages, captures, first=row.first, last=row.last)
        return {pk: _page_count(found) for pk, found in amounts.items()}

    def site_count(self, collection_id: int | None = None) -> int:
        if self._withheld_prefixes:
            return self.sites(collection_id).count()
        shows = self._shows(collection_id)
        return sum(row.sites for row in self._archive_rows if row.sites and shows(row.visibilities))

    def sites(self, collection_id: int | None = None) -> QuerySet[SiteSummary]:
        """Return the sites that have a visible page. Their own `pages` and `captures` are not the viewer's."""
        return SiteSummary.objects.filter(Exists(self.site_tallies(collection_id).filter(site=OuterRef("site"))))

    def site_tallies(self, collection_id: int | None = None) -> QuerySet[Tally]:
        """Return the rows whose `SUMS` are the sites' counts."""
        shows = self._shows(collection_id)
        texts = (
            row.visibilities for row in self._archive_rows if row.year == ALL_YEARS and (row.pages or row.captures)
        )
        return self._of_sites.filter(year=ALL_YEARS, digest__in=[digest_of(text) for text in texts if shows(text)])

    def _shows(self, collection_id: int | None) -> Callable[[str], bool]:
        def shows(visibilities: str) -> bool:
            captured = (found for found in self._listed_in(visibilities) if not found.is_item)
            return any(collection_id is None or collection_id in found.collection_ids for found in captured)

        return shows

    def _listed_in(self, visibilities: str) -> list[Visibility]:
        if visibilities not in self._listed:
            self._listed[visibilities] = [
                found
                for found in map(visibility_of, visibilities.split())
                if found.is_listed(self.policy, self._audiences)
                and found.collection_ids.isdisjoint(self._withheld_collections)
            ]
        return self._listed[visibilities]

    @cached_property
    def _archive_rows(self) -> list[TallyRow]:
        if not self._withheld_prefixes:
            return [TallyRow(*row) for row in Tally.objects.filter(site=ALL_SITES).values_list(*TallyRow._fields)]
        sums: QuerySet[Any, Any] = self._of_sites.values_list("year", "visibilities").annotate(**SUMS)
        return [TallyRow(year, text, int(pages), int(captures), *times) for year, text, pages, captures, *times in sums]

    def _site_rows(self, site: str) -> list[TallyRow]:
        return [TallyRow(*row) for row in self._of_sites.filter(site=site).values_list(*TallyRow._fields)]

    @cached_property
    def _of_sites(self) -> QuerySet[Tally]:
        """The rows of single sites, without those that an unfinished recount may close."""
        rows = Tally.objects.exclude(site=ALL_SITES)
        hosts = {re.sub(r"[):].*", ")", prefix) for prefix in self._withheld_prefixes}
        for group in batched(hosts, MAX_ORS):
            withheld = SiteSummary.objects.filter(Q(*map(begins_with, group), _connector=Q.OR))
            rows = rows.exclude(site__in=withheld.values("site"))
        return rows


def _page_count(amounts: Amounts) -> PageCount:
    return PageCount(amounts.pages, amounts.captures, time_of(amounts.first), time_of(amounts.last))

"""Counting pages: what each adds to the tallies now, against what it added before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from django.db import transaction

from ingest.access.restrictions import AccessSubject
from ingest.archive.models import Document
from ingest.bulk import batched, insert_rows
from ingest.summaries import locks
from ingest.summaries.counted_rules import RuleBook, rule_book
from ingest.summaries.deltas import Delta
from ingest.summaries.models import ALL_YEARS, PageShare
from ingest.summaries.sums import add_delta
from ingest.summaries.visibility import Visibility, text_of

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
UNDATED = -1
"""The year of an external item that has no date."""


class Share(NamedTuple):
    """The fields of a `PageShare`."""

    resource_id: str
    site: str
    year: int
    visibility: str
    captures: int
    documents: int
    first: int | None
    last: int | None
    opens: date | None


class Holding(NamedTuple):
    """A capture of a page, or an external item."""

    resource_id: str
    document_id: str
    owner_id: int | None
    subject: AccessSubject


@transaction.atomic(savepoint=False)
def count_pages(resource_ids: Iterable[str]) -> None:
    """Bring the sums into line with these pages' captures. It can run twice without harm.

    Nobody else may count the same pages at once: lock their resources' rows first, or take the rules' lock.
    """
    locks.share_rules()
    if (book := rule_book()) is None:
        return
    delta = Delta()
    for ids in batched(set(resource_ids)):
        rows = PageShare.objects.filter(resource_id__in=ids).values_list("id", *Share._fields)
        stored = {Share(*row[1:]): row[0] for row in rows}
        current = _shares(_holdings(ids), book)
        gone, new = stored.keys() - current, current - stored.keys()
        for stale in batched(stored[share] for share in gone):
            PageShare.objects.filter(id__in=stale).delete()
        insert_rows(PageShare, Share._fields, sorted(new))
        changed = {share.resource_id for share in gone | new}
        _add_pages(delta, (share for share in stored if share.resource_id in changed), -1)
        _add_pages(delta, (share for share in current if share.resource_id in changed), 1)
        _note_lost_times(delta, gone, new)
    add_delta(delta)


def time_of(microseconds: int | None) -> datetime | None:
    return None if microseconds is None else EPOCH + microseconds * MICROSECOND


def _holdings(resource_ids: Sequence[str]) -> Iterator[Holding]:
    rows = Document.objects.filter(resource_id__in=resource_ids).values_list(
        *("resource_id", "id", "site", "key", "outside_collection", "outside_date"),
        *("captures__id", "captures__key", "captures__time", "captures__owner", "captures__memberships__collection"),
    )
    collections: dict[str, set[int]] = {}
    found = []
    for page, document, site, key, outside, dated, capture, capture_key, time, owner, collection in rows:
        if outside:
            found.append(Holding(page, document, None, AccessSubject("", key, "GET", dated, {outside}, site)))
        elif capture and capture not in collections:
            collections[capture] = set()
            subject = AccessSubject(capture, capture_key, "GET", time, collections[capture], site)
            found.append(Holding(page, document, owner, subject))
        if collection:
            collections[capture].add(collection)
    return iter(found)


def _shares(holdings: Iterable[Holding], book: RuleBook) -> set[Share]:
    grouped: dict[tuple[str, str, int, str], list[tuple[Holding, date | None]]] = defaultdict(list)
    for holding in holdings:
        subject = holding.subject
        barriers, opens = book.barriers(subject)
        visibility = Visibility(frozenset(subject.collection_ids), holding.owner_id, barriers, not subject.capture_id)
        year = subject.time.year if subject.time else UNDATED
        grouped[holding.resource_id, subject.site or "", year, text_of(visibility)].append((holding, opens))
    shares, counted = set(), set[str]()
    for key, members in sorted(grouped.items()):
        documents = {holding.document_id for holding, _opens in members} - counted
        counted |= documents
        times = [(holding.subject.time - EPOCH) // MICROSECOND for holding, _opens in members if holding.subject.time]
        first, last = min(times, default=None), max(times, default=None)
        opens = min((day for _holding, day in members if day), default=None)
        shares.add(Share(*key, len(members), len(documents), first, last, opens))
    return shares


def _add_pages(delta: Delta, shares: Iterable[Share], sign: int) -> None:
    """Add all the shares of some pages to a delta, or with the sign -1 take them away."""
    visibilities: dict[tuple[str, str, int], set[str]] = defaultdict(set)
    for share in shares:
        visibilities[share.resource_id, share.site, share.year].add(share.visibility)
        visibilities[share.resource_id, share.site, ALL_YEARS].add(share.visibility)
        amounts = delta.tallies[share.site, ALL_YEARS, share.visibility]
        amounts.captures += sign * share.captures
        if sign > 0:
            amounts.add(first=share.first, last=share.last)
        delta.documents += sign * share.documents
    for (_page, site, year), texts in visibilities.items():
        delta.tallies[site, year, " ".join(sorted(texts))].pages += sign


def _note_lost_times(delta: Delta, gone: set[Share], new: set[Share]) -> None:
    """Note the periods of the shares that are gone, unless a new share of the same captures spans them."""
    successors = {share[:4]: share for share in new} if gone else {}
    for share in gone:
        if share.first is None or share.last is None:
            continue
        after = successors.get(share[:4])
        keeps_first = after and after.first is not None and after.first <= share.first
        keeps_last = after and after.last is not None and after.last >= share.last
        if not (keeps_first and keeps_last):
            lost = delta.lost_times[share.site, share.visibility]
            lost.add(first=None if keeps_first else share.first, last=None if keeps_last else share.last)

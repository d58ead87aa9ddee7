"""Adding deltas to the sums.

One transaction at a time writes the sums, and no writer waits for that: one that finds them taken leaves its delta in
a row, and the next to get them adds all that wait. So there is no hot row and no deadlock, and the more workers there
are, the more deltas share one write.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection, models, transaction
from django.db.models import Max, Min, QuerySet

from ingest.bulk import batched, insert_rows
from ingest.summaries import locks
from ingest.summaries.deltas import Amounts, Delta
from ingest.summaries.models import ALL_SITES, ALL_YEARS, PageShare, SiteSummary, Tally, Total, WaitingDelta
from ingest.summaries.visibility import digest_of, visibility_of
from ingest.text.words import fold
from ingest.warc.urls import domain_keys, readable_host

TALLY_KEY = ("site", "year", "digest")
ADDED = "{name} = sums.{name} + excluded.{name}"
MERGES = {
    **dict.fromkeys(("pages", "captures", "sites", "count"), ADDED),
    "first": "{name} = CASE WHEN sums.{name} <= COALESCE(excluded.{name}, sums.{name})"
    " THEN sums.{name} ELSE excluded.{name} END",
    "last": "{name} = CASE WHEN sums.{name} >= COALESCE(excluded.{name}, sums.{name})"
    " THEN sums.{name} ELSE excluded.{name} END",
}
"""How a column of a new row joins that of the row which is there."""


def add_delta(delta: Delta) -> None:
    """Add a delta to the sums, or leave it for whoever writes them next. Call it in the transaction it tells of."""
    if locks.try_sums():
        _add_with_waiting(delta)
    else:
        leave_delta(delta)


def leave_delta(delta: Delta) -> None:
    """Leave a delta for whoever writes the sums next, which may be this same transaction."""
    if delta != Delta():
        WaitingDelta.objects.create(delta=delta.as_json())


def add_waiting_deltas() -> None:
    """Make the sums tell of every committed transaction. Call it before reading them."""
    if WaitingDelta.objects.exists():
        with transaction.atomic():
            locks.take_sums()
            _add_with_waiting(Delta())


def _add_with_waiting(delta: Delta) -> None:
    waiting = dict(WaitingDelta.objects.values_list("id", "delta"))
    for other in waiting.values():
        delta.add_json(other)
    for ids in batched(waiting):
        WaitingDelta.objects.filter(id__in=ids).delete()
    _add_tallies(delta.tallies)
    _narrow_times(delta.lost_times)
    totals = {(Total.Measure.CAPTURES.value, name): count for name, count in delta.captures_by_type.items()}
    totals[Total.Measure.DOCUMENTS.value, ""] = delta.documents
    totals[Total.Measure.SITES.value, ""] = _add_to_sites(delta)
    rows = [(*key, count) for key, count in totals.items() if count]
    _upsert(Total, ("measure", "media_type"), ("count",), rows)
    if any(count < 0 for count in totals.values()):
        Total.objects.filter(count=0).delete()


def _add_tallies(by_site: Mapping[tuple[str, int, str], Amounts]) -> None:
    whole: dict[tuple[str, int, str], Amounts] = defaultdict(Amounts)
    for (_site, year, visibilities), amounts in by_site.items():
        whole[ALL_SITES, year, visibilities].add(*amounts.values())
    for visibilities, count in _site_moves(by_site):
        whole[ALL_SITES, ALL_YEARS, visibilities].sites += count
    unchanged = Amounts()
    changes = [(*key, amounts) for key, amounts in chain(by_site.items(), whole.items()) if amounts != unchanged]
    rows = [(site, year, digest_of(text), text, *amounts.values()) for site, year, text, amounts in changes]
    _upsert(Tally, TALLY_KEY, ("visibilities", "pages", "captures", "sites", "first", "last"), rows)
    # With no captures added or taken, a page came and went among the deltas, and may have left a row with only times.
    shrunk = {site for site, *_key, amounts in changes if _may_empty(amounts)}
    for sites in batched(shrunk):
        Tally.objects.filter(site__in=sites, pages=0, captures=0, sites=0).delete()


def _may_empty(amounts: Amounts) -> bool:
    return max(amounts.pages, amounts.captures, amounts.sites) <= 0


def _site_moves(by_site: Mapping[tuple[str, int, str], Amounts]) -> Iterator[tuple[str, int]]:
    """For each site whose set of visibilities changes, yield the old set with -1 and the new one with 1."""
    added: dict[str, dict[str, int]] = defaultdict(dict)
    for (site, _year, visibility), amounts in by_site.items():
        if amounts.captures:
            added[site][visibility] = amounts.captures
    held: dict[str, dict[str, int]] = defaultdict(dict)
    for sites in batched(added):
        for site, visibility, captures in _with_captures(sites).values_list("site", "visibilities", "captures"):
            held[site][visibility] = captures
    for site, changes in added.items():
        before = held[site]
        after = {text for text in before.keys() | changes.keys() if before.get(text, 0) + changes.get(text, 0)}
        if after != before.keys():
            yield from ((" ".join(sorted(texts)), count) for texts, count in ((before, -1), (after, 1)) if texts)


def _narrow_times(lost_times: Mapping[tuple[str, str], Amounts]) -> None:
    """Find the first and last time anew wherever the capture that had it is gone."""
    lost_anywhere: dict[tuple[str, str], Amounts] = defaultdict(Amounts)
    for (_site, visibility), lost in lost_times.items():
        lost_anywhere[ALL_SITES, visibility].add(*lost.values())
    # The sites come first, because the whole archive's times are found from theirs.
    for losses in (lost_times, lost_anywhere):
        for sites in batched({site for site, _visibility in losses}):
            for row in _with_captures(sites):
                if (loss := losses.get((row.site, row.visibilities))) and _reaches_an_end(loss, row):
                    times = _parts_of(row).aggregate(first=Min("first"), last=Max("last"))
                    Tally.objects.filter(id=row.id).update(**times)


def _reaches_an_end(lost: Amounts, row: Tally) -> bool:
    is_first = lost.first is not None and row.first is not None and lost.first <= row.first
    return is_first or (lost.last is not None and row.last is not None and lost.last >= row.last)


def _parts_of(row: Tally) -> QuerySet[Tally] | QuerySet[PageShare]:
    if row.site == ALL_SITES:
        return Tally.objects.filter(year=ALL_YEARS, digest=row.digest).exclude(site=ALL_SITES)
    return PageShare.objects.filter(site=row.site, visibility=row.visibilities)


def _with_captures(sites: Iterable[str]) -> QuerySet[Tally]:
    return Tally.objects.filter(site__in=sites, year=ALL_YEARS, captures__gt=0)


def _add_to_sites(delta: Delta) -> int:
    """Update the sites' rows, and return by how many the sites with captures grew."""
    pages, captures = Counter[str](), delta.captures_by_site
    for (site, year, visibilities), amounts in delta.tallies.items():
        if year == ALL_YEARS and amounts.pages and _shows_pages(visibilities):
            pages[site] += amounts.pages
    growth = 0
    for sites in batched(site for site in pages.keys() | captures.keys() if site and (pages[site] or captures[site])):
        held = dict(SiteSummary.objects.filter(site__in=sites).values_list("site", "captures"))
        new = [(site, *_names_of(site), captures[site], pages[site]) for site in sites if site not in held]
        insert_rows(SiteSummary, ("site", "key", "name", "sort_name", "captures", "pages"), new)
        known = [(site, "", "", "", captures[site], pages[site]) for site in held]
        _upsert(SiteSummary, ("site",), ("key", "name", "sort_name", "captures", "pages"), known)
        growth += sum((held.get(site, 0) + captures[site] > 0) - (held.get(site, 0) > 0) for site in sites)
        if shrunk := [site for site in held if captures[site] < 0 or pages[site] < 0]:
            SiteSummary.objects.filter(site__in=shrunk, captures=0, pages=0).delete()
    return growth


def _shows_pages(visibilities: str) -> bool:
    return not all(visibility_of(text).is_shut for text in visibilities.split())


def _names_of(site: str) -> tuple[str, str, str]:
    name = readable_host(site)
    return domain_keys(site)[0], name, fold(name)


def _upsert(
    model: type[models.Model], key: Sequence[str], others: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Insert rows, or merge each into the one that has its key."""
    if not rows:
        return
    quote, names = connection.ops.quote_name, (*key, *others)
    merges = ", ".join(MERGES[name].format(name=quote(name)) for name in others if name in MERGES)
    insert = f"INSERT INTO {model._meta.db_table} AS sums ({', '.join(map(quote, names))})"
    conflict = f"ON CONFLICT ({', '.join(map(quote, key))}) DO UPDATE SET {merges}"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # One statement with one parameter costs a fraction of one for each row.
            types = {field.attname: field.db_type(connection) for field in model._meta.concrete_fields}
            values = ", ".join(f"(given ->> {at})::{types[name]}" for at, name in enumerate(names))
            select = f"SELECT {values} FROM jsonb_array_elements(%s::jsonb) AS given"
            cursor.execute(f"{insert} {select} {conflict}", [json.dumps(rows)])
        else:
            cursor.executemany(f"{insert} VALUES ({', '.join(['%s'] * len(names))}) {conflict}", rows)

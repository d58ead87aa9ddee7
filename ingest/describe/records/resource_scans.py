"""Scans for the resources that a change of access covers. Each reads one range of one index, a batch at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from ingest.access import RuleTarget
from ingest.access.changes import PolicyChange
from ingest.archive.models import Capture, Document, Membership, Resource
from ingest.describe.records.models import ResourceScan

BATCH = 2_000
AFTER_EVERY_KEY, AFTER_THIS_KEY = "\x7f", "\x01"
"""Appended to a key, these end the range of all keys that begin with it, and the range of that key alone."""
Source = ResourceScan.Source


def whole_archive() -> ResourceScan:
    return ResourceScan(source=Source.KEYS, bounds={"start": "", "end": AFTER_EVERY_KEY})


def scans_for(changes: Iterable[PolicyChange]) -> Iterator[ResourceScan]:
    """Yield unsaved scans that together find every resource that the changes cover.

    Embargoes that moved over the same days share a scan of those days' captures.
    """
    moved: dict[tuple[datetime, datetime, bool], list[RuleTarget]] = defaultdict(list)
    for change in changes:
        if change.start and change.end and not change.where.capture_id:
            moved[change.start, change.end, change.closes].append(change.where)
        else:
            for source, bounds in _ranges(change.where):
                yield ResourceScan(source=source, bounds=bounds, urgent=change.closes)
    for (start, end, closes), targets in moved.items():
        bounds = {
            "start": start.isoformat(),
            "end": end.isoformat(),
            "prefixes": [prefix for target in targets for prefix in target.key_prefixes],
            "collections": [target.collection_id for target in targets if target.collection_id],
        }
        for source in (Source.CAPTURE_TIMES, Source.ITEM_DATES):
            yield ResourceScan(source=source, bounds=bounds, urgent=closes)


def _ranges(target: RuleTarget) -> Iterator[tuple[Source, dict[str, Any]]]:
    if target.capture_id:
        yield Source.CAPTURE, {"id": target.capture_id}
    if target.collection_id:
        yield from ((source, {"id": target.collection_id}) for source in (Source.MEMBERS, Source.ITEMS))
    if target.key:
        yield Source.KEYS, {"start": target.key, "end": target.key + AFTER_THIS_KEY}
    for prefix in (*target.prefixes, *target.site_prefixes):
        yield Source.KEYS, {"start": prefix, "end": prefix + AFTER_EVERY_KEY}


def next_batch(scan: ResourceScan) -> tuple[set[str], str]:
    """Return the ids of the scan's next resources, and the position after them, which is empty at its end."""
    bounds, after = scan.bounds, scan.position
    match scan.source:
        case Source.KEYS:
            start = Q(key__gt=after) if after else Q(key__gte=bounds["start"])
            rows, position = _page(Resource.objects.values_list("key", "id"), "key", start & Q(key__lt=bounds["end"]))
        case Source.CAPTURE:
            rows, position = _page(Capture.objects.values_list("id", "document__resource_id"), "id", Q(id=bounds["id"]))
        case Source.MEMBERS:
            members = Membership.objects.values_list("id", "capture__document__resource_id")
            rows, position = _page(members, "id", Q(collection=bounds["id"], id__gt=after or 0))
        case Source.ITEMS:
            items = Document.objects.values_list("id", "resource_id")
            rows, position = _page(items, "id", Q(outside_collection=bounds["id"], id__gt=after))
        case _:
            rows, position = _of_days(scan)
    return {row[1] for row in rows if row[1]}, position


def _of_days(scan: ResourceScan) -> tuple[list[Any], str]:
    """Read the next captures or external items of the scan's days, and keep those under its embargoes."""
    bounds, prefixes = scan.bounds, tuple(scan.bounds["prefixes"])
    dated: QuerySet[Any, Any]
    if scan.source == Source.CAPTURE_TIMES:
        member = Exists(Membership.objects.filter(capture=OuterRef("pk"), collection__in=bounds["collections"]))
        column, dated = "time", Capture.objects.values_list("time", "document__resource_id", "key", member)
    else:
        member_item = ExpressionWrapper(Q(outside_collection__in=bounds["collections"]), BooleanField())
        column, dated = "outside_date", Document.objects.values_list("outside_date", "resource_id", "key", member_item)
    start = {f"{column}__gt": scan.position} if scan.position else {f"{column}__gte": bounds["start"]}
    rows, position = _page(dated, column, Q(**start, **{f"{column}__lt": bounds["end"]}))
    return [row for row in rows if row[3] or row[2].startswith(prefixes)], position


def _page(rows: QuerySet[Any, Any], column: str, in_range: Q) -> tuple[list[Any], str]:
    """Return the first rows of a range by their first column, with all that tie with the last, and that last value."""
    found = list(rows.filter(in_range).order_by(column)[:BATCH])
    if len(found) < BATCH:
        return found, ""
    last = found[-1][0]
    return [*found, *rows.filter(**{column: last})], str(last)

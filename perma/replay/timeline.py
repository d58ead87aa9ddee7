"""An address through time: its captures by month, those on either side of one, and addresses near one that has none."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, QuerySet
from django.db.models.functions import TruncMonth
from rapidfuzz.distance import Prefix

from ingest.access import Policy
from ingest.archive.lookup import captures_of
from ingest.archive.models import SENT, Capture
from ingest.warc.urls import KEY_LENGTH, url_key

MAX_LISTED = 1000
NEAR_ADDRESSES = 8
LOOKED_AT_EACH_WAY = 200


@dataclass(frozen=True, slots=True)
class AdjacentCaptures:
    first: Capture
    previous: Capture | None
    next: Capture | None
    last: Capture


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    capture: Capture
    changed: bool
    """Its content is not that of the last successful capture before it."""


def neighbours_of(capture: Capture, url: str, policy: Policy) -> AdjacentCaptures:
    """Captures of the same second share one address, and redirects lead elsewhere, so neither is a step."""
    second = capture.time.replace(microsecond=0)
    steps = captures_of(url, policy.captures(readable=True)).filter(SENT, redirect="")
    steps = steps.exclude(status__in=(0, 206, 304))
    before, after = steps.filter(time__lt=second), steps.filter(time__gt=second + timedelta(microseconds=999_999))
    previous, following = before.last(), after.first()
    first, last = previous and before.first(), following and after.last()
    return AdjacentCaptures(first or capture, previous, following, last or capture)


def counts_by_month(captures: QuerySet[Capture]) -> dict[int, list[int]]:
    """Twelve counts for each year that has a capture."""
    years: dict[int, list[int]] = {}
    for row in captures.order_by().values(month=TruncMonth("time")).annotate(count=Count("id")).order_by("month"):
        years.setdefault(row["month"].year, [0] * 12)[row["month"].month - 1] = row["count"]
    return years


def entries_between(captures: QuerySet[Capture], start: datetime, end: datetime) -> list[TimelineEntry]:
    """The newest `MAX_LISTED`, the oldest first."""
    within = captures.filter(time__gte=start, time__lte=end.replace(microsecond=999_999))
    listed = list(within.reverse()[:MAX_LISTED])[::-1]
    last = captures.filter(time__lt=listed[0].time, status=200).last() if listed else None
    entries = []
    for capture in listed:
        entries.append(
            TimelineEntry(capture, capture.status == 200 and last is not None and not _same_content(capture, last))
        )
        last = capture if capture.status == 200 else last
    return entries


def pages_near(url: str, policy: Policy) -> list[Capture]:
    """A capture each of the site's pages whose addresses begin most like this one, and of its front page."""
    key = url_key(url)[:KEY_LENGTH]
    root = f"{key.partition(')')[0]})/"
    pages = policy.captures().filter(document__isnull=False).select_related("document")
    pages = pages.defer("document__content", "document__draft")
    before = pages.filter(key__gte=root, key__lt=key).order_by("-key", "-time")[:LOOKED_AT_EACH_WAY]
    after = pages.filter(key__gt=key, key__lt=f"{root}\x7f").order_by("key", "time")[:LOOKED_AT_EACH_WAY]
    newest = {capture.key: capture for capture in [*reversed(list(before)), *after]}
    newest.pop(root, None)
    near = sorted(newest.values(), key=lambda one: (-Prefix.similarity(key, one.key), len(one.key)))
    return [*near[:NEAR_ADDRESSES], *pages.filter(key=root).order_by("-time")[:1]]


def _same_content(one: Capture, other: Capture) -> bool:
    """Checksums are of the stored bytes. A document is also the same when only the compression differs."""
    same_document = one.document_id is not None and one.document_id == other.document_id
    return same_document or one.sha256 == other.sha256 or one.digest == other.digest

"""A URL's timeline: its captures by month, a capture's neighbours, and similar URLs for one with no capture."""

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
    """Whether the content differs from the previous successful capture's."""


def neighbours_of(capture: Capture, url: str, policy: Policy) -> AdjacentCaptures:
    """Return the first, previous, next and last captures of a URL.

    Captures of the same second share one replay path, and redirects lead elsewhere, so both are skipped.
    """
    second = capture.time.replace(microsecond=0)
    steps = captures_of(url, policy.about_url(url).captures(readable=True)).filter(SENT, redirect="")
    steps = steps.exclude(status__in=(0, 206, 304))
    steps = steps.filter(refers_to__route=capture.route) if capture.route else steps
    before, after = steps.filter(time__lt=second), steps.filter(time__gt=second + timedelta(microseconds=999_999))
    previous, following = before.last(), after.first()
    first, last = previous and before.first(), following and after.last()
    return AdjacentCaptures(first or capture, previous, following, last or capture)


def counts_by_month(captures: QuerySet[Capture]) -> dict[int, list[int]]:
    """Return twelve monthly counts for each year that has a capture."""
    years: dict[int, list[int]] = {}
    for row in captures.order_by().values(month=TruncMonth("time")).annotate(count=Count("id")).order_by("month"):
        years.setdefault(row["month"].year, [0] * 12)[row["month"].month - 1] = row["count"]
    return years


def entries_between(captures: QuerySet[Capture], start: datetime, end: datetime) -> list[TimelineEntry]:
    """Return the newest `MAX_LISTED` captures of a period, the oldest first."""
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
    """Return a capture of each of the site's pages whose URLs begin most like this one, and of its front page."""
    key = url_key(url)[:KEY_LENGTH]
    root = f"{key.partition(')')[0]})/"
    pages = policy.under([root]).captures().filter(document__isnull=False).select_related("document")
    pages = pages.defer("document__content", "document__draft")
    before = pages.filter(key__gte=root, key__lt=key).order_by("-key", "-time")[:LOOKED_AT_EACH_WAY]
    after = pages.filter(key__gt=key, key__lt=f"{root}\x7f").order_by("key", "time")[:LOOKED_AT_EACH_WAY]
    newest = {capture.key: capture for capture in [*reversed(list(before)), *after]}
    newest.pop(root, None)
    near = sorted(newest.values(), key=lambda capture: (-Prefix.similarity(key, capture.key), len(capture.key)))
    return [*near[:NEAR_ADDRESSES], *pages.filter(key=root).order_by("-time")[:1]]


def _same_content(capture: Capture, other: Capture) -> bool:
    """Compare checksums and also documents, which are the same when only the compression differs."""
    same_document = capture.document_id is not None and capture.document_id == other.document_id
    return same_document or capture.sha256 == other.sha256 or capture.digest == other.digest

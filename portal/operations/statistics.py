"""Archive totals and the backlog of background work, for the dashboard and Prometheus."""

from dataclasses import dataclass
from datetime import datetime

from django.core.cache import cache
from django.db.models import Count, Sum
from django.utils import timezone

from ingest.archive.models import ArchiveFile
from ingest.jobs.models import Job
from ingest.jobs.outbox import BULK, FAILED_ONCE, INDEX, INTERACTIVE, pending
from ingest.jobs.registry import consumers
from ingest.summaries import totals

TYPES_SHOWN = 10
LARGE_BACKLOG = 100_000
CACHE_SECONDS = 300
"""How long the count of a large backlog is kept, since counting reads all of it."""


@dataclass(frozen=True, slots=True)
class ArchiveTotals:
    files: int
    bytes: int
    captures: int
    documents: int
    sites: int
    types: list[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class ConsumerLag:
    consumer: str
    changes: int
    since: datetime | None

    @property
    def seconds(self) -> float:
        return (timezone.now() - self.since).total_seconds() if self.since else 0.0


def archive_totals() -> ArchiveTotals:
    files, types = ArchiveFile.objects.aggregate(count=Count("*"), bytes=Sum("size")), totals.captures_by_type()
    return ArchiveTotals(
        files=files["count"],
        bytes=files["bytes"] or 0,
        captures=sum(types.values()),
        documents=totals.document_count(),
        sites=totals.site_count(),
        types=list(types.items())[:TYPES_SHOWN],
    )


def lags() -> list[ConsumerLag]:
    """Return each outbox consumer's backlog, the search index's first."""
    return [_lag_of(name) for name in sorted(consumers(), key=lambda name: name != INDEX)]


def _lag_of(consumer: str) -> ConsumerLag:
    rows = pending(consumer)
    firsts = (rows.filter(urgency__gte=urgency).first() for urgency in (INTERACTIVE, BULK, FAILED_ONCE))
    if (since := min((row.made_at for row in firsts if row), default=None)) is None:
        return ConsumerLag(consumer, 0, None)
    if (changes := cache.get(key := f"backlog-{consumer}")) is None and (changes := rows.count()) > LARGE_BACKLOG:
        cache.set(key, changes, CACHE_SECONDS)
    return ConsumerLag(consumer, changes, since)


def jobs_by_state() -> dict[str, int]:
    return dict.fromkeys(Job.State.values, 0) | dict(Job.objects.values_list("state").annotate(Count("id")))

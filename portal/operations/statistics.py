"""Archive totals and the backlog of background work, for the dashboard and Prometheus."""

from dataclasses import dataclass
from datetime import datetime

from django.core.cache import cache
from django.db.models import Count, Min, Sum
from django.utils import timezone

from ingest.archive.models import ArchiveFile, Capture, Document
from ingest.jobs.models import Job, OutboxRow
from ingest.jobs.registry import consumers

TYPES_SHOWN = 10
MAX_UNCACHED_CAPTURES = 100_000
CACHE_SECONDS = 300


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
    """Return the totals. Counting reads every capture, so a large archive's are cached for five minutes."""
    totals: ArchiveTotals | None = cache.get("archive-totals")
    if totals is None:
        types = list(Capture.objects.values_list("media_type").annotate(count=Count("*")).order_by("-count"))
        totals = ArchiveTotals(
            files=ArchiveFile.objects.count(),
            bytes=ArchiveFile.objects.aggregate(bytes=Sum("size"))["bytes"] or 0,
            captures=sum(count for _type, count in types),
            documents=Document.objects.count(),
            sites=Capture.objects.exclude(site="").values("site").distinct().count(),
            types=types[:TYPES_SHOWN],
        )
        if totals.captures > MAX_UNCACHED_CAPTURES:
            cache.set("archive-totals", totals, CACHE_SECONDS)
    return totals


def lags() -> list[ConsumerLag]:
    """Return each outbox consumer's backlog, the search index's first."""
    rows = OutboxRow.objects.values_list("consumer").annotate(Count("id"), Min("made_at"))
    waiting = {row[0]: ConsumerLag(*row) for row in rows}
    names = sorted(consumers(), key=lambda name: name != "index")
    return [waiting.get(name, ConsumerLag(name, 0, None)) for name in names]


def jobs_by_state() -> dict[str, int]:
    return dict.fromkeys(Job.State.values, 0) | dict(Job.objects.values_list("state").annotate(Count("id")))

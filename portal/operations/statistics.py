"""Archive totals and the backlog of background work, for the dashboard and Prometheus."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, Sum
from django.utils import timezone

from ingest.archive.models import ArchiveFile
from ingest.jobs.models import Job, OutboxRow
from ingest.jobs.registry import consumers
from ingest.summaries import totals

TYPES_SHOWN = 10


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
    rows = OutboxRow.objects.values_list("consumer").annotate(Count("id"), Min("made_at"))
    waiting = {row[0]: ConsumerLag(*row) for row in rows}
    names = sorted(consumers(), key=lambda name: name != "index")
    return [waiting.get(name, ConsumerLag(name, 0, None)) for name in names]


def jobs_by_state() -> dict[str, int]:
    return dict.fromkeys(Job.State.values, 0) | dict(Job.objects.values_list("state").annotate(Count("id")))

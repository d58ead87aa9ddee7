"""Readers' reports of pages."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ingest.archive.audit_log import log
from ingest.archive.models import Capture
from portal.access.models import Report
from portal.accounts.rate_limits import RateLimit

MAX_MESSAGE = 5_000
REPORTS = RateLimit("reports", 30, timedelta(hours=1))


def report_capture(capture: Capture, client: str, *, kind: str, message: str, email: str) -> Report:
    REPORTS.spend(client)
    return Report.objects.create(
        capture_id=capture.id, url=capture.url, timestamp=capture.timestamp, kind=kind, message=message, email=email
    )


def inbox(*, closed: bool) -> QuerySet[Report]:
    """Return the open reports, oldest first, or the closed ones, latest first."""
    return Report.objects.filter(closed_at__isnull=not closed).order_by("-closed_at" if closed else "id")


@transaction.atomic
def close_report(report: Report, outcome: str, *, by: str) -> None:
    """Close a report unless it is closed already, and erase the reader's e-mail address."""
    waiting = Report.objects.filter(id=report.id, closed_at=None)
    if waiting.update(closed_at=timezone.now(), closed_by=by, outcome=outcome, email=""):
        log("report closed", by=by, report=report.id, url=report.url, outcome=outcome)

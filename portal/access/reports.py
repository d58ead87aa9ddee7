"""Readers' reports of pages."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.archive.models import Capture
from ingest.exceptions import Refusal
from portal.access.models import Report
from portal.accounts.rate_limits import RateLimit

MAX_MESSAGE = 5_000
REPORTS = RateLimit("reports", 30, timedelta(hours=1))


def report_capture(capture: Capture, client: str, *, kind: str, message: str, email: str) -> Report:
    """Store a report, unless the same one is waiting already."""
    REPORTS.spend(client)
    said = {"capture_id": capture.id, "kind": kind, "message": message, "email": email}
    waiting = Report.objects.filter(closed_at=None, **said).first()
    return waiting or Report.objects.create(url=capture.url, timestamp=capture.timestamp, **said)


def inbox(*, closed: bool) -> QuerySet[Report]:
    """Return the open reports, oldest first, or the closed ones, latest first."""
    return Report.objects.filter(closed_at__isnull=not closed).order_by("-closed_at" if closed else "id")


@transaction.atomic
def close_report(report: Report, outcome: str, *, by: str, replacing: str = "") -> None:
    """Close a report, and erase the reader's e-mail address. An outcome other than `replacing` is never overwritten."""
    report = Report.objects.select_for_update().get(id=report.id)
    if report.closed_at and outcome in ("", report.outcome):
        return
    if report.outcome != replacing:
        message = _("%(name)s has closed this report already: “%(outcome)s”")
        raise Refusal(message % {"name": report.closed_by, "outcome": report.outcome})
    Report.objects.filter(id=report.id).update(closed_at=timezone.now(), closed_by=by, outcome=outcome, email="")
    log("report closed", by=by, report=report.id, url=report.url, outcome=outcome)

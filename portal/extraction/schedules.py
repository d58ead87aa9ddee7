"""Captures addresses again at set intervals. Each capture is a snapshot, with a permanent link."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Role, role_of
from ingest.archive.audit_log import log
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.warc.urls import resource_id
from perma.models import Link
from perma.snapshots.orders import SnapshotOrder, order_snapshot, snapshot_url
from portal.extraction.models import Schedule

MAX_SCHEDULES = 5_000
MAX_HOURS = 366 * 24


@transaction.atomic
def schedule_captures(address: str, hours: int, owner: User) -> Schedule:
    """The first is taken at once. An address that has a schedule gets the new interval."""
    url = snapshot_url(address)
    if not 1 <= hours <= MAX_HOURS:
        raise Refusal(_("The interval is from 1 to %d hours.") % MAX_HOURS)
    if Schedule.objects.exclude(resource_id=resource_id(url)).count() >= MAX_SCHEDULES:
        raise Refusal(_("At most %d addresses can have a schedule.") % MAX_SCHEDULES)
    values = {"url": url, "hours": hours, "owner": owner, "due_at": timezone.now()}
    schedule, _new = Schedule.objects.update_or_create(resource_id=resource_id(url), defaults=values)
    log("schedule set", by=owner.username, url=url, hours=hours)
    enqueue_once("scheduled-captures")
    return schedule


@transaction.atomic
def end_schedule(schedule: Schedule, *, by: str) -> None:
    log("schedule ended", by=by, url=schedule.url)
    schedule.delete()


def capture_due(job: RunningJob) -> dict[str, int]:
    now, ordered = timezone.now(), 0
    for schedule in Schedule.objects.filter(due_at__lte=now).select_related("owner", "link").order_by("due_at"):
        # Turns that were missed while the server was down are not made up, and the time of day does not drift.
        interval = timedelta(hours=schedule.hours)
        following = schedule.due_at + interval * ((now - schedule.due_at) // interval + 1)
        row = Schedule.objects.filter(id=schedule.id)
        is_ours = row.filter(due_at=schedule.due_at).update(due_at=following)
        if not is_ours or (schedule.link and schedule.link.state == Link.State.PENDING):
            continue
        try:
            if role_of(schedule.owner) < Role.LIBRARIAN:
                raise Refusal(_("%s is no longer a librarian. Set the schedule again.") % schedule.owner.username)
            row.update(link=order_snapshot(SnapshotOrder(schedule.url, schedule.owner), in_batch=True), refusal="")
            ordered += 1
        except Refusal as refusal:
            row.update(refusal=str(refusal))
    return {"ordered": ordered}

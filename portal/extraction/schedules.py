"""Scheduled captures of an address. Each is a snapshot with a permanent link."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Role, role_of
from ingest.archive.audit_log import log
from ingest.archive.collections import name_of
from ingest.archive.lookup import captures_of
from ingest.archive.models import Capture, Collection, Membership, Rule
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob, enqueue_once
from ingest.warc.urls import address_of, resource_id
from perma.links.reconcile import SNAPSHOTS, WITHDRAWN
from perma.models import Link
from perma.snapshots.snapshot_jobs import SnapshotOrder, order_snapshot, snapshot_url
from portal.extraction.models import Schedule

MAX_SCHEDULES = 5_000
MAX_HOURS = 366 * 24


@transaction.atomic
def schedule_captures(address: str, hours: int, owner: User) -> Schedule:
    """Create an address's schedule or change its interval, and queue a capture at once."""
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


def collections_for(schedule: Schedule) -> tuple[str, ...]:
    """Return the collections that the next snapshot joins: the page's own if all are closed, or else none.

    A collection is closed while it is unpublished or under a rule. Once joined, it is kept, so that closing it again
    closes the later snapshots too. Other snapshots of the page do not count: nobody published the collection by them.
    """
    held = Membership.objects.filter(capture__in=captures_of(schedule.url, Capture.objects.filter(owner=None)))
    rows = held.values_list("capture__url", "collection__name").distinct()
    names = {name for url, name in rows if address_of(url) == address_of(schedule.url)}
    names -= {name_of(SNAPSHOTS), name_of(WITHDRAWN)}
    ruled = Rule.objects.filter(scope=Rule.Scope.COLLECTION).exclude(effect=Rule.Effect.ALLOW).values("target")
    if Collection.objects.filter(name__in=names, published=True).exclude(name__in=ruled).exists():
        names &= set(schedule.link.collections if schedule.link else ())
    return tuple(sorted(names))


def capture_due(job: RunningJob) -> dict[str, int]:
    """Order a snapshot for each schedule that is due."""
    now, ordered = timezone.now(), 0
    for schedule in Schedule.objects.filter(due_at__gt=now + timedelta(hours=1)):
        if schedule.due_at > now + timedelta(hours=schedule.hours + 1):  # A clock that was ahead wrote it.
            Schedule.objects.filter(id=schedule.id).update(due_at=now)
    for schedule in Schedule.objects.filter(due_at__lte=now).select_related("owner", "link").order_by("due_at"):
        # Skip the runs that were missed while the server was down, and keep the time of day.
        interval = timedelta(hours=schedule.hours)
        next_due = schedule.due_at + interval * ((now - schedule.due_at) // interval + 1)
        row = Schedule.objects.filter(id=schedule.id)
        claimed = row.filter(due_at=schedule.due_at).update(due_at=next_due)
        if not claimed or (schedule.link and schedule.link.state == Link.State.PENDING):
            continue
        try:
            if role_of(schedule.owner) < Role.LIBRARIAN:
                raise Refusal(_("%s is no longer a librarian. Set the schedule again.") % schedule.owner.username)
            order = SnapshotOrder(schedule.url, schedule.owner, collections=collections_for(schedule))
            row.update(link=order_snapshot(order, in_batch=True), refusal="")
            ordered += 1
        except Refusal as refusal:
            row.update(refusal=str(refusal))
    return {"ordered": ordered}

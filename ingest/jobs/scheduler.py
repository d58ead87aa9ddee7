"""The scheduler, which starts periodic jobs and requeues lost ones. Workers do the work."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection
from django.utils import timezone

from ingest.jobs import outbox, runner
from ingest.jobs.backoff import Backoff
from ingest.jobs.locks import is_held, lock
from ingest.jobs.models import Job
from ingest.jobs.registry import consumers, job_kinds

logger = logging.getLogger(__name__)

UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)
SECONDS_BETWEEN_TICKS = 5 * runner.SECONDS_BETWEEN_FAILED_RENEWALS
"""Long enough for workers to renew the leases that ran out while the database was away."""
KEEP_ROUTINE_JOBS = timedelta(days=1)
CLOCK_SKEW = timedelta(minutes=1)
"""How far the clocks of two machines may differ. A time further ahead was written by a wrong clock."""


def run_scheduler() -> None:
    """Run for ever. A second scheduler waits for the lock, and takes over when the first ends."""
    backoff, has_begun = Backoff("scheduler"), False
    while True:
        with backoff.catching(), lock("scheduler"):
            connection.close()  # The database may have restarted while this waited.
            if not has_begun:
                enqueue_startup_jobs()
                has_begun = True
            while True:
                start_periodic_jobs()
                backoff.note_success()
                time.sleep(SECONDS_BETWEEN_TICKS)
                requeue_expired_jobs()
        time.sleep(backoff.seconds_left)


def warn_of_waiting_work(warn: Callable[[str], None]) -> None:
    """Warn if outbox rows are waiting and no scheduler runs, which is the sign that no worker does either."""
    if any(outbox.next_row(name) for name in consumers()) and not is_held("scheduler"):
        warn("Some pages have no subjects and classes yet: “hramba catchup” or “hramba serve” adds them.")


def requeue_expired_jobs() -> None:
    """Requeue the jobs whose leases have expired, or fail those with no attempts left."""
    now = timezone.now()
    _correct_future_times(now)
    lapsed = Job.objects.filter(state=Job.State.RUNNING, due_at__lt=now)
    for job in lapsed:
        kind, row = job_kinds().get(job.kind), lapsed.filter(id=job.id)
        if kind and job.attempts < kind.attempts:
            logger.warning("Job %s (%s) lost its worker, and is sent again.", job.id, job.kind)
            row.update(state=Job.State.WAITING, lease=None)
        else:
            row.update(state=Job.State.FAILED, lease=None, finished_at=now, error="Its worker stopped every time.")


def _correct_future_times(now: datetime) -> None:
    """Bring back the start times and lease ends that a clock wrote while it was ahead."""
    last_start = now + timedelta(seconds=runner.SECONDS_BEFORE_RETRY)
    lease_end = now + timedelta(seconds=settings.HRAMBA_LEASE_SECONDS)
    for state, latest, due_at in ((Job.State.WAITING, last_start, now), (Job.State.RUNNING, lease_end, lease_end)):
        ahead = Job.objects.filter(state=state, due_at__gt=latest + CLOCK_SKEW)
        if ahead.exists():  # An update that changes nothing would still wait for SQLite's write lock.
            ahead.update(due_at=due_at)


def enqueue_startup_jobs() -> None:
    for kind in job_kinds().values():
        if kind.at_start:
            runner.enqueue_once(kind.name)


def run_startup_jobs() -> None:
    for kind in job_kinds().values():
        if kind.at_start:
            runner.run_now(kind.name)


def start_periodic_jobs() -> None:
    now = timezone.now()
    for kind in job_kinds().values():
        if kind.every:
            jobs = Job.objects.filter(kind=kind.name, owner=None)
            recent = jobs.filter(created_at__gt=now - kind.every, created_at__lte=now + CLOCK_SKEW)
            if not (recent.exists() or jobs.filter(state__in=UNFINISHED).exists()):
                kept = (now - KEEP_ROUTINE_JOBS, now + CLOCK_SKEW)
                jobs.filter(state=Job.State.DONE).exclude(created_at__range=kept).delete()
                runner.enqueue(kind.name)

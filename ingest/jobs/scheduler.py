"""The scheduler, which requeues lost jobs, starts periodic ones and drains the outbox."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import connection
from django.utils import timezone
from filelock import Timeout

from ingest.exceptions import Unavailable
from ingest.jobs import outbox, runner
from ingest.jobs.locks import is_held, lock
from ingest.jobs.models import Job
from ingest.jobs.registry import QUEUES, consumers, job_kinds
from ingest.progress import Report
from ingest.system_errors import explain_errors

logger = logging.getLogger(__name__)

UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)
MAX_PAUSE = 30
KEEP_ROUTINE_JOBS = timedelta(days=1)
CLOCK_SKEW = timedelta(minutes=1)
"""How far the clocks of two machines may differ. A time further ahead was written by a wrong clock."""


def run_scheduler() -> None:
    """Run for ever. A second scheduler waits for the lock, and takes over when the first ends."""
    with lock("scheduler"):
        for name in scheduled_consumers():
            threading.Thread(target=_loop, args=[name, partial(_drain_step, name)], daemon=True).start()
        _loop("scheduler", _Ticker().tick)


def catch_up(report: Report) -> dict[str, int]:
    """Run all due jobs and drain the outbox, in this process."""
    done = {"jobs": 0, "changes": 0}
    requeue_expired_jobs()
    enqueue_startup_jobs()
    while True:
        if job := next(filter(None, map(runner.claim, QUEUES)), None):
            runner.run(job)
            done["jobs"] += 1
        elif changes := sum(outbox.drain_batch(name) for name in scheduled_consumers()):
            done["changes"] += changes
            left = sum(outbox.pending(name).count() for name in scheduled_consumers())
            report(done["changes"], done["changes"] + left)
        else:
            return done


def scheduled_consumers() -> list[str]:
    """Name the consumers that the scheduler drains. Drafting ones come first, so the index gets their changes too."""
    drained = (consumer for consumer in consumers().values() if consumer.function)
    return [consumer.name for consumer in sorted(drained, key=lambda consumer: not consumer.only_analysed)]


def warn_of_waiting_work(warn: Callable[[str], None]) -> None:
    """Warn if outbox rows are waiting and no scheduler is running to drain them."""
    if any(outbox.pending(name).exists() for name in scheduled_consumers()) and not is_held("scheduler"):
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
            if not (recent | jobs.filter(state__in=UNFINISHED)).exists():
                kept = (now - KEEP_ROUTINE_JOBS, now + CLOCK_SKEW)
                jobs.filter(state=Job.State.DONE).exclude(created_at__range=kept).delete()
                runner.enqueue(kind.name)


class _Ticker:
    def __init__(self) -> None:
        self._begun, self._woken = False, dict.fromkeys(QUEUES, 0.0)

    def tick(self) -> bool:
        from ingest.jobs.broker import wake

        if not self._begun:
            enqueue_startup_jobs()
            self._begun = True
        requeue_expired_jobs()
        start_periodic_jobs()
        for queue in QUEUES:
            if time.monotonic() - self._woken[queue] > settings.HRAMBA_LEASE_SECONDS / 4 and runner.due(queue).exists():
                self._woken[queue] = time.monotonic()
                wake(queue)
        return False


def _drain_step(name: str) -> bool:
    with suppress(Timeout):
        return outbox.pending(name).exists() and outbox.drain_batch(name, seconds=0) > 0
    return False


def _loop(name: str, step: Callable[[], bool]) -> None:
    """Repeat `step`, pausing unless it returns True. Each failure in a row doubles the pause."""
    pause = 1
    while True:
        try:
            with explain_errors():
                more = step()
        except Exception as error:
            logger.error("%s: %s", name, error, exc_info=not isinstance(error, Unavailable))
            connection.close()
            more, pause = False, min(MAX_PAUSE, pause * 2)
        else:
            pause = 1
        if not more:
            time.sleep(pause)

"""The job runner. A job waits, runs under a lease that its worker renews, and ends as done or failed."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.models import Job
from ingest.jobs.registry import job_kinds
from ingest.progress import Report
from ingest.system_errors import explain_errors

logger = logging.getLogger(__name__)

SECONDS_BEFORE_RETRY = 10


class LeaseLost(Exception):
    """The job's lease expired, and the job was given to another worker."""


class RunningJob:
    """The first argument of a job's function, through which it reports progress."""

    def __init__(self, job: Job, watcher: Report | None = None) -> None:
        self.id, self.owner_id = job.id, job.owner_id
        self.row = Job.objects.filter(id=job.id, lease=job.lease)
        self._watcher, self._note, self._written = watcher, "", 0.0

    def report(self, done: int, total: int, note: str = "") -> None:
        """Record progress. The row is written once a second and for each new note, so calls are cheap."""
        if self._watcher:
            self._watcher(done, total)
        if note != self._note or time.monotonic() - self._written >= 1:
            self._note, self._written = note, time.monotonic()
            if not self.row.update(done=done, total=total, note=note):
                raise LeaseLost


def enqueue(kind: str, *, owner: User | None = None, **arguments: Any) -> Job:
    """Store a job, and wake a worker once the transaction commits."""
    queue = job_kinds()[kind].queue
    job = Job.objects.create(kind=kind, owner=owner, arguments=arguments, language=_language())
    transaction.on_commit(lambda: _wake(queue))
    return job


def enqueue_once(kind: str, **arguments: Any) -> Job:
    """Enqueue a job, unless the same job is already waiting."""
    waiting = Job.objects.filter(kind=kind, state=Job.State.WAITING)
    return next((job for job in waiting if job.arguments == arguments), None) or enqueue(kind, **arguments)


def run_now(kind: str, *, owner: User | None = None, report: Report | None = None, **arguments: Any) -> Job:
    """Run a job in this process. An exception marks the job as failed, and is raised again."""
    job = Job.objects.create(kind=kind, owner=owner, arguments=arguments, language=_language(), attempts=1, **_lease())
    running = RunningJob(job, report)
    try:
        _perform(job, running)
    except BaseException as error:
        with suppress(DatabaseError):
            _end(running, state=Job.State.FAILED, error=_message(error))
        raise
    job.refresh_from_db()
    return job


def due(queue: str) -> QuerySet[Job]:
    kinds = [kind.name for kind in job_kinds().values() if kind.queue == queue]
    return Job.objects.filter(state=Job.State.WAITING, kind__in=kinds, due_at__lte=timezone.now()).order_by("due_at")


def claim(queue: str) -> Job | None:
    """Take the job that has waited longest. Of two workers that try for one job, one gets it."""
    while job_id := due(queue).values_list("id", flat=True).first():
        if due(queue).filter(id=job_id).update(attempts=F("attempts") + 1, **_lease()):
            return Job.objects.get(id=job_id)
    return None


def run(job: Job) -> Exception | None:
    """Run a claimed job, and return the unexpected exception that stopped it, if any."""
    running = RunningJob(job)
    with translation.override(job.language):
        try:
            _perform(job, running)
        except LeaseLost:
            logger.warning("Job %s was given to another worker.", job.id)
        except Unavailable as outage:
            _postpone(running, error=str(outage), attempts=job.attempts - 1)
        except Refusal as refusal:
            _end(running, state=Job.State.FAILED, error=str(refusal))
        except Exception as error:
            logger.exception("Job %s (%s) failed.", job.id, job.kind)
            if job.attempts < job_kinds()[job.kind].attempts:
                _postpone(running, error=_message(error))
            else:
                _end(running, state=Job.State.FAILED, error=_message(error))
            return error
    return None


def retry(job: Job) -> None:
    """Give a failed job a fresh start."""
    failed = Job.objects.filter(id=job.id, state=Job.State.FAILED)
    failed.update(state=Job.State.WAITING, attempts=0, error="", due_at=timezone.now(), finished_at=None)
    transaction.on_commit(lambda: _wake(job_kinds()[job.kind].queue))


def _perform(job: Job, running: RunningJob) -> None:
    with _renewing_lease(running), explain_errors():
        result = import_string(job_kinds()[job.kind].function)(running, **job.arguments)
    _end(running, state=Job.State.DONE, result=result, error="")


@contextmanager
def _renewing_lease(running: RunningJob) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.HRAMBA_LEASE_SECONDS / 4):
            with suppress(DatabaseError):
                running.row.update(due_at=_lease_end())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _lease() -> dict[str, Any]:
    return {"state": Job.State.RUNNING, "lease": uuid.uuid4(), "started_at": timezone.now(), "due_at": _lease_end()}


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.HRAMBA_LEASE_SECONDS)


def _end(running: RunningJob, **values: Any) -> None:
    running.row.update(lease=None, finished_at=timezone.now(), **values)


def _postpone(running: RunningJob, **values: Any) -> None:
    later = timezone.now() + timedelta(seconds=SECONDS_BEFORE_RETRY)
    running.row.update(state=Job.State.WAITING, lease=None, due_at=later, **values)


def _message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return _("It was interrupted.")
    return (str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}").replace("\0", "")


def _language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


def _wake(queue: str) -> None:
    from ingest.jobs.broker import wake  # Celery is slow to import.

    wake(queue)

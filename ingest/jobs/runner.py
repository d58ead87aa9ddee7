"""The job runner. A job waits, runs under a lease that its worker renews, and ends as done or failed."""

import logging
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DataError, Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.broker import wake
from ingest.jobs.models import Job
from ingest.jobs.outages import when_database_answers
from ingest.jobs.registry import job_kinds
from ingest.progress import Report
from ingest.system_errors import explain_errors

logger = logging.getLogger(__name__)

SECONDS_BEFORE_RETRY = 10
SECONDS_BETWEEN_FAILED_RENEWALS = 1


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
    transaction.on_commit(lambda: wake(queue))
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
        with _renewing_lease(running):
            running.row.update(**_done(_perform(job, running)))
    except BaseException as error:
        with suppress(Error):
            running.row.update(**_failed(error))
        raise
    job.refresh_from_db()
    return job


def due(kinds: Iterable[str]) -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, kind__in=list(kinds), due_at__lte=timezone.now())


def claim(queue: str) -> Job | None:
    """Take the queue's job that has waited longest."""
    return claim_first(due(kind.name for kind in job_kinds().values() if kind.queue == queue).order_by("due_at"))


def claim_first(jobs: QuerySet[Job]) -> Job | None:
    """Take the first of some due jobs. Of two workers that try for one job, one gets it."""
    while job := jobs.first():
        claimed = {"attempts": job.attempts + 1, **_lease()}
        if jobs.filter(id=job.id, attempts=job.attempts).update(**claimed):
            for name, value in claimed.items():
                setattr(job, name, value)
            return job
    return None


def run(job: Job) -> Exception | None:
    """Run a claimed job, and return the unexpected exception that stopped it, if any.

    An outage costs the job no attempt. If the database is away, the outcome is recorded when it is back.
    """
    running, fault = RunningJob(job), None
    with translation.override(job.language), _renewing_lease(running):
        try:
            outcome = _done(_perform(job, running))
        except LeaseLost:
            logger.warning("Job %s was given to another worker.", job.id)
            return None
        except Unavailable as outage:
            outcome = _postponed(str(outage)) | {"attempts": job.attempts - 1}
        except Refusal as refusal:
            outcome = _failed(refusal)
        except Exception as error:
            logger.exception("Job %s (%s) failed.", job.id, job.kind)
            has_attempts = job.attempts < job_kinds()[job.kind].attempts
            outcome, fault = _postponed(_message(error)) if has_attempts else _failed(error), error
        try:
            when_database_answers(lambda: running.row.update(**outcome))
        except (DataError, TypeError, ValueError) as error:
            logger.exception("The result of job %s (%s) cannot be stored.", job.id, job.kind)
            running.row.update(**_failed(error))
            return error
    return fault


def retry(job: Job) -> None:
    """Give a failed job a fresh start."""
    failed = Job.objects.filter(id=job.id, state=Job.State.FAILED)
    failed.update(state=Job.State.WAITING, attempts=0, error="", due_at=timezone.now(), finished_at=None)
    transaction.on_commit(lambda: wake(job_kinds()[job.kind].queue))


def _perform(job: Job, running: RunningJob) -> Any:
    with explain_errors():
        return import_string(job_kinds()[job.kind].function)(running, **job.arguments)


@contextmanager
def _renewing_lease(running: RunningJob) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        pause = usual = settings.HRAMBA_LEASE_SECONDS / 4
        while not ended.wait(pause):
            pause = SECONDS_BETWEEN_FAILED_RENEWALS
            with suppress(Error):
                running.row.update(due_at=_lease_end())
                pause = usual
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


def _done(result: Any) -> dict[str, Any]:
    return {"state": Job.State.DONE, "lease": None, "finished_at": timezone.now(), "result": result, "error": ""}


def _failed(error: BaseException) -> dict[str, Any]:
    return {"state": Job.State.FAILED, "lease": None, "finished_at": timezone.now(), "error": _message(error)}


def _postponed(error: str) -> dict[str, Any]:
    later = timezone.now() + timedelta(seconds=SECONDS_BEFORE_RETRY)
    return {"state": Job.State.WAITING, "lease": None, "due_at": later, "error": error}


def _message(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return _("It was interrupted.")
    return (str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}").replace("\0", "")


def _language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE

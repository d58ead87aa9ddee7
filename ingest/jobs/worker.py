"""The worker process, which runs jobs and drains the outbox.

One thread looks for work, and starts a thread for each job and each consumer. So no kind of work waits for another, and
an idle worker has one connection and imports nothing for work that it has not met.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import connection
from filelock import Timeout

from ingest.jobs import broker, outbox, process_pool, runner
from ingest.jobs.backoff import Backoff
from ingest.jobs.models import Job
from ingest.jobs.registry import JobKind, consumers, job_kinds

logger = logging.getLogger(__name__)

JOBS_AT_ONCE = {"interactive": 4, "bulk": 2}
SECONDS_BETWEEN_POLLS = 0.5
SECONDS_BETWEEN_POLLS_WITH_BROKER = 1.0
SWITCH_INTERVAL = 0.001
"""After each query a thread waits this long for a busy one. Python's 5 ms would slow short jobs beside a crawl."""


def run_worker(queues: Sequence[str], jobs_at_once: int | None) -> None:
    """Work for ever."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    worker = Worker(queues, jobs_at_once)
    if settings.HRAMBA_BROKER_URL:
        threading.Thread(target=worker.poll, args=[SECONDS_BETWEEN_POLLS_WITH_BROKER], daemon=True).start()
        broker.listen(queues, worker.woken.set)
    else:
        worker.poll(SECONDS_BETWEEN_POLLS)


class _Drainer:
    """Drains one consumer. An outage pauses all its rows, and a failure only the rows that have failed."""

    def __init__(self, name: str, *, interactive: bool) -> None:
        self.name, self.interactive = name, interactive
        self.outage, self.failure = Backoff(name), Backoff(name)

    def has_work(self) -> bool:
        if not self.outage.is_over:
            return False
        return bool(outbox.next_row(self.name, interactive=self.interactive, failed=self.failure.is_over))

    def drain(self) -> None:
        with self.outage.catching(), suppress(Timeout):
            while self._drain_batch():
                pass

    def _drain_batch(self) -> int:
        is_retry = self.failure.is_over and not outbox.next_row(self.name, interactive=self.interactive, failed=False)
        try:
            rows = outbox.drain_batch(self.name, seconds=5, interactive=self.interactive, failed=is_retry)
        except Exception as error:
            if not outbox.blames_rows(error):
                raise
            self.failure.note_failure(error)
            return 0
        self.outage.note_success()
        if is_retry and rows:
            self.failure.note_success()
        return rows


class Worker:
    def __init__(self, queues: Sequence[str], jobs_at_once: int | None) -> None:
        self.woken = threading.Event()
        self._kinds = [kind for kind in job_kinds().values() if kind.queue in queues]
        self._limits = {queue: jobs_at_once or JOBS_AT_ONCE[queue] for queue in queues}
        self._drainers = [_Drainer(name, interactive="bulk" not in queues) for name in consumers()]
        self._lanes: dict[threading.Thread, str] = {}
        """What each running thread is counted against: its job's lane, or its consumer."""
        self._last_bulk_kind = ""

    def poll(self, seconds: float) -> None:
        backoff = Backoff("worker")
        while True:
            self.woken.clear()
            with backoff.catching():
                self.start_work()
            time.sleep(backoff.seconds_left)
            self.woken.wait(seconds)

    def start_work(self) -> None:
        """Start each due job whose lane has room, and a thread for each consumer that has rows."""
        while job := self._claim():
            self._start(job_kinds()[job.kind].lane, partial(_run, job))
        for drainer in self._drainers:
            if not self._running(lane := f"consumer {drainer.name}") and drainer.has_work():
                self._start(lane, drainer.drain)

    def _claim(self) -> Job | None:
        """Claim a job. The kinds of long jobs take turns, so that one waits for a file of a crawl, not for all."""
        kinds = [kind.name for kind in self._kinds if self._has_room(kind)]
        jobs = runner.due(kinds).order_by("kind", "due_at")
        if jobs.values_list("id").first() is None:
            return None
        job = runner.claim_first(jobs.filter(kind__gt=self._last_bulk_kind)) or runner.claim_first(jobs)
        if job and job_kinds()[job.kind].lane == "bulk":
            self._last_bulk_kind = job.kind
        return job

    def _has_room(self, kind: JobKind) -> bool:
        return self._running(kind.lane) < self._limits[kind.queue]

    def _running(self, lane: str) -> int:
        return list(self._lanes.copy().values()).count(lane)

    def _start(self, lane: str, work: Callable[[], None]) -> None:
        def work_and_close() -> None:
            try:
                work()
            finally:
                del self._lanes[thread]
                self.woken.set()
                connection.close()

        thread = threading.Thread(target=work_and_close, daemon=True)
        self._lanes[thread] = lane
        thread.start()


def _run(job: Job) -> None:
    kind = job_kinds()[job.kind]
    if not kind.is_routine:
        logger.info("Job %s (%s) starts.", job.id, job.kind)
    with process_pool.lane(kind.queue):
        runner.run(job)

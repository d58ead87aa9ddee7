"""The worker process, which claims and runs jobs whenever the broker wakes it."""

import logging
import os
import socket

from django.db import connection

from ingest.jobs import runner
from ingest.jobs.broker import WAKE_TASK, celery_app, wake
from ingest.jobs.registry import job_kinds

logger = logging.getLogger(__name__)


def run_worker(queue: str, at_once: int) -> None:
    """Run a queue's jobs in threads, because a forked worker could not use the process pool."""
    celery_app().task(name=WAKE_TASK)(work)
    worker = celery_app().WorkController(
        pool_cls="threads",
        concurrency=at_once,
        queues=[queue],
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    wake(queue)
    worker.start()


def work(queue: str) -> None:
    try:
        while job := runner.claim(queue):
            if runner.due(queue).exists():
                wake(queue)
            if not job_kinds()[job.kind].is_routine:
                logger.info("Job %s (%s) starts.", job.id, job.kind)
            runner.run(job)
    finally:
        connection.close()

"""Doing the workers' and the scheduler's waiting work in one process."""

from ingest.jobs import outbox, runner, scheduler
from ingest.jobs.registry import QUEUES, consumers
from ingest.progress import Report


def catch_up(report: Report) -> dict[str, int]:
    """Run all due jobs and drain the outbox. Rows that have failed before come last, since a failure ends it."""
    jobs = changes = expected = 0
    scheduler.requeue_expired_jobs()
    scheduler.enqueue_startup_jobs()
    while True:
        if job := next(filter(None, map(runner.claim, QUEUES)), None):
            runner.run(job)
            jobs += 1
        elif rows := _drain_next_batch(failed=False) or _drain_next_batch(failed=True):
            changes += rows
            if changes > expected:  # A count reads all rows, so the next waits until as many are done.
                expected = changes + sum(outbox.pending(name).count() for name in consumers())
            report(changes, expected)
        else:
            return {"jobs": jobs, "changes": changes}


def _drain_next_batch(*, failed: bool) -> int:
    """Drain a batch of the first consumer that has rows, so that the later ones get its changes in full batches."""
    return next(filter(None, (outbox.drain_batch(name, failed=failed) for name in consumers())), 0)

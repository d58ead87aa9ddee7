import threading
from contextlib import contextmanager

import pytest

from ingest.jobs import outbox, runner
from ingest.jobs.models import Job
from ingest.jobs.registry import QUEUES
from ingest.jobs.worker import Worker
from tests.installations import wait_for

pytestmark = pytest.mark.usefixtures("transactional_db", "work")


@contextmanager
def working(home, queues=QUEUES, jobs_at_once=None):
    """Gives a function that has the worker poll until a condition holds."""
    worker, before = Worker(queues, jobs_at_once), set(threading.enumerate())
    try:
        yield lambda condition: wait_for(lambda: worker.start_work() or condition(), 30)
    finally:
        for name in ("until-end", "until-0", "until-1", "until-2"):
            (home / name).touch()
        for thread in set(threading.enumerate()) - before:
            thread.join(30)


def states(kind):
    return sorted(Job.objects.filter(kind=kind).values_list("state", flat=True))


def test_short_work_never_waits_behind_a_crawl_or_a_backlog(home, work):
    for at in range(3):
        runner.enqueue("crawl", until=f"until-{at}")
    outbox.announce(["until-end"], to=["large"])
    with working(home) as until:
        until(lambda: work.seen and states("crawl") == ["running", "running", "waiting"])
        for kind in ("short", "hourly", "urgent"):
            runner.enqueue(kind)
        outbox.announce("a", to=["test"], interactive=True)
        until(lambda: Job.objects.filter(state="done").count() == 3 and not outbox.pending("test").exists())
        assert states("crawl") == ["running", "running", "waiting"] and outbox.pending("large").exists()


def test_a_long_job_waits_for_one_file_of_a_crawl_and_not_for_all(home):
    for at in range(3):
        runner.enqueue("crawl", until=f"until-{at}")
    with working(home, jobs_at_once=1) as until:
        until(lambda: "running" in states("crawl"))
        runner.enqueue("count")
        (home / "until-0").touch()
        until(lambda: states("count") == ["done"])


def test_a_document_that_keeps_failing_delays_no_new_one(home, work, caplog):
    outbox.announce(["poison"], to=["test"])
    with working(home) as until:
        until(lambda: len(caplog.records) == 2)  # The next try is two seconds away.
        outbox.announce("a", to=["test"])
        until(lambda: work.seen == [["a"]])
        assert len(caplog.records) == 2


def test_an_interactive_worker_leaves_bulk_work_alone(home, work):
    runner.enqueue("count")
    outbox.announce("a", to=["test"])
    outbox.announce("z", to=["test"], interactive=True)
    with working(home, ["interactive"]) as until:
        until(lambda: not outbox.has_urgent("test"))
    assert work.seen == [["z"]] and states("count") == ["waiting"]

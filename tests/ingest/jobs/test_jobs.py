from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from ingest.jobs import outbox, runner, scheduler
from ingest.jobs.models import Job
from ingest.jobs.registry import JobKind, OutboxConsumer

WORK = "tests.ingest.jobs.work"


@pytest.fixture(autouse=True)
def work(db, monkeypatch):
    app = apps.get_app_config("jobs")
    kinds = [JobKind("count", f"{WORK}.count"), JobKind("urgent", f"{WORK}.count", interactive=True)]
    monkeypatch.setattr(app, "jobs", (*kinds, JobKind("hourly", f"{WORK}.count", every=timedelta(hours=1))))
    monkeypatch.setattr(app, "consumers", (OutboxConsumer("test", f"{WORK}.consume", batch=3),))
    import_module(WORK).seen.clear()
    return import_module(WORK)


def let_time_pass():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    scheduler.requeue_expired_jobs()


def after_runs(count, **arguments):
    job = runner.enqueue("count", **arguments)
    for _ in range(count):
        let_time_pass()
        runner.run(runner.claim("bulk"))
    job.refresh_from_db()
    return job


def test_a_job_is_claimed_once_and_from_its_own_queue():
    bulk, urgent = runner.enqueue("count"), runner.enqueue("urgent")
    assert [runner.claim(queue) for queue in ("interactive", "interactive", "bulk", "bulk")] == [
        urgent,
        None,
        bulk,
        None,
    ]


def test_a_finished_job_keeps_its_result():
    job = after_runs(1, to=5)
    assert (job.state, job.result, job.percent) == ("done", {"counted": 5}, 100)


@pytest.mark.parametrize(
    ("trouble", "runs", "state"),
    [("refusal", 1, "failed"), ("bug", 2, "waiting"), ("bug", 3, "failed"), ("outage", 6, "waiting")],
)
def test_a_refusal_is_final_a_crash_is_tried_again_and_an_outage_is_waited_out(trouble, runs, state):
    job = after_runs(runs, trouble=trouble)
    assert job.state == state and "It went wrong." in job.error


def test_a_job_whose_worker_went_silent_goes_to_another_and_the_first_stops():
    runner.enqueue("count")
    silent = runner.claim("bulk")
    scheduler.requeue_expired_jobs()
    assert runner.claim("bulk") is None
    let_time_pass()
    second = runner.claim("bulk")
    runner.run(silent)
    assert Job.objects.get().state == "running"
    runner.run(second)
    assert Job.objects.get().state == "done"


def test_a_job_that_kills_every_worker_fails_in_the_end_and_can_be_tried_again():
    runner.enqueue("count")
    while runner.claim("bulk"):
        let_time_pass()
    assert (Job.objects.get().state, Job.objects.get().attempts) == ("failed", 3)
    runner.retry(Job.objects.get())
    assert runner.claim("bulk")


def test_a_periodic_job_starts_once_in_its_period():
    hourly = Job.objects.filter(kind="hourly")
    for _ in range(2):
        scheduler.start_periodic_jobs()
        hourly.update(state="done")
    assert hourly.count() == 1
    hourly.update(created_at=timezone.now() - timedelta(minutes=61))
    scheduler.start_periodic_jobs()
    assert hourly.count() == 2


def test_a_consumer_hears_of_urgent_changes_first_and_in_bounded_batches(work):
    outbox.announce("abcd", to=["test"])
    outbox.announce("z", to=["test"], interactive=True)
    outbox.drain("test")
    assert work.seen == [["z", "a", "b"], ["c", "d"]] and not outbox.pending("test").exists()


def test_a_document_that_breaks_a_consumer_holds_up_no_other_and_is_not_forgotten(work):
    outbox.announce(["a", "poison", "z"], to=["test"])
    for _ in range(5):
        try:
            outbox.drain_batch("test")
        except KeyError:
            continue
    assert work.seen == [["a"], ["z"]] and [row.document_id for row in outbox.pending("test")] == ["poison"]


def test_a_clock_that_was_once_ahead_stalls_nothing(monkeypatch):
    with monkeypatch.context() as clock:
        ahead = timezone.now() + timedelta(days=400)
        clock.setattr(timezone, "now", lambda: ahead)
        then = {"created_at": timezone.now(), "due_at": timezone.now()}
        Job.objects.create(kind="hourly", state=Job.State.DONE, **then)
        waiting = Job.objects.create(kind="urgent", **then)
        abandoned = Job.objects.create(kind="count", state=Job.State.RUNNING, **then)
    scheduler.requeue_expired_jobs()
    scheduler.start_periodic_jobs()
    assert runner.claim("interactive") == waiting
    assert [job.state for job in Job.objects.filter(kind="hourly")] == [Job.State.WAITING]
    abandoned.refresh_from_db()
    assert abandoned.state == Job.State.RUNNING
    assert timezone.now() < abandoned.due_at < timezone.now() + timedelta(minutes=2)

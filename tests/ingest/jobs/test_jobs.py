from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.jobs import runner, scheduler
from ingest.jobs.models import Job

pytestmark = pytest.mark.usefixtures("db", "work")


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


def test_a_result_that_cannot_be_stored_fails_the_job(transactional_db):
    assert after_runs(1, trouble="result").state == "failed"

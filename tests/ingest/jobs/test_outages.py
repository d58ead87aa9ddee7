"""Workers on PostgreSQL, while the database goes away or a worker falls silent."""

import signal
import time
from urllib.parse import urlsplit

import psycopg
import pytest

from tests import needs
from tests.installations import Installation, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.installation]

DECLARE = """
from django.apps import apps
from ingest.jobs import outbox, runner, scheduler
from tests.ingest.jobs import work
apps.get_app_config("jobs").jobs, apps.get_app_config("jobs").consumers = work.JOBS, work.CONSUMERS
runner.SECONDS_BEFORE_RETRY = 0
scheduler.enqueue_startup_jobs = scheduler.start_periodic_jobs = lambda: None
"""


@pytest.fixture(scope="module")
def _migrated(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("outages"))
    installation.use_postgres(needs.service("postgres"))
    installation.env["HRAMBA_LEASE_SECONDS"] = "2"
    installation.run("migrate")
    yield installation
    installation.close()


@pytest.fixture
def cluster(_migrated):
    yield _migrated
    _migrated.stop()


def start_worker(cluster, first=""):
    run = "from django.core.management import call_command; call_command('worker', '--scheduler')"
    return cluster.start("shell", "--no-imports", "-c", f"{DECLARE}\n{first}\n{run}")


def go_away(cluster, seconds):
    """End the database's sessions and refuse new ones, as a restart would. Other tests share the server."""
    name = urlsplit(cluster.env["HRAMBA_DATABASE_URL"]).path[1:]
    with psycopg.connect(needs.service("postgres"), autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        server.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
        time.sleep(seconds)
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def test_a_job_outlives_more_outages_than_it_has_attempts(cluster):
    start_worker(cluster, "runner.enqueue('crawl', until='until-end')")
    leases = set()
    for seconds in (0, 0, 0, 2.5):
        leases.update(wait_for(lambda: set(cluster.ask("SELECT lease FROM jobs_job")) - leases - {(None,)}, 60))
        time.sleep(0.2)
        go_away(cluster, seconds)
    (cluster.home / "until-end").touch()
    wait_for(lambda: cluster.ask("SELECT state, attempts FROM jobs_job") == [("done", 1)], 60)


def test_a_silent_worker_loses_its_part_and_what_it_wrote_late_is_done_again(cluster):
    consumed = cluster.home / "consumed"
    silent = start_worker(cluster, "outbox.announce(['until-woken'], to=['test'])")
    wait_for(consumed.exists, 60)
    other = start_worker(cluster, "print('started', flush=True)")
    wait_for(lambda: "started" in other.log.read_text(), 60)
    time.sleep(2.5)
    assert len(consumed.read_text().split()) == 1  # A worker that is only slow keeps its part.
    silent.send_signal(signal.SIGSTOP)
    (cluster.home / "until-woken").touch()
    wait_for(lambda: not cluster.ask("SELECT id FROM jobs_change"), 60)
    assert len(consumed.read_text().split()) == 2
    silent.send_signal(signal.SIGCONT)
    wait_for(lambda: len(consumed.read_text().split()) == 3, 60)


def test_a_lost_lock_stops_its_holders_queries_but_a_daemons_is_taken_again(cluster):
    printed = cluster.python(
        """
import time
from django.db import OperationalError, connection
from ingest.jobs.locks import daemon_lock, is_held, lock
with daemon_lock("daemon"):
    try:
        with lock("work"), connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
                " WHERE datname = current_database() AND state = 'idle in transaction'"
            )
            cursor.execute("SELECT 1")
            print("unfenced")
    except OperationalError as error:
        print(error)
    deadline = time.monotonic() + 30
    while not is_held("daemon") and time.monotonic() < deadline:
        time.sleep(0.1)
    print(is_held("daemon"), is_held("work"))
"""
    )
    assert printed.splitlines() == ["The connection that held a lock was lost.", "True False"]

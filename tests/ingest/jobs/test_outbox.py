from contextlib import suppress
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from filelock import Timeout

from ingest.jobs import outbox
from ingest.jobs.catch_up import catch_up
from ingest.jobs.models import OutboxRow
from tests.row_counts import rows_read

pytestmark = pytest.mark.usefixtures("db")


def keys(count):
    return [f"{number:032x}" for number in range(count)]


@pytest.fixture
def meanwhile(work, monkeypatch):
    """`meanwhile(step)` has the step run inside the next batch, as another worker's would."""
    consume, steps = work.consume, []

    def consume_and_step(document_ids):
        consume(document_ids)
        if steps:
            steps.pop()()

    monkeypatch.setattr(work, "consume", consume_and_step)
    return steps.append


@pytest.mark.parametrize("name", ["test", "single"])
def test_urgent_changes_come_first_and_alone_and_batches_are_bounded(work, name):
    outbox.announce("abcd", to=[name])
    outbox.announce("z", to=[name], interactive=True)
    outbox.drain(name)
    assert work.seen[0] == ["z"] and list(map(len, work.seen)) == [1, 3, 1]
    assert sorted(work.seen[1] + work.seen[2]) == list("abcd") and not outbox.pending(name).exists()


def test_a_document_that_breaks_a_consumer_holds_up_no_other_and_is_not_forgotten(work):
    outbox.announce(["a", "poison", "z"], to=["test"], interactive=True)
    for _ in range(5):
        with suppress(KeyError):
            outbox.drain_batch("test")
    assert work.seen == [["a"], ["z"]] and [row.document_id for row in outbox.pending("test")] == ["poison"]
    assert outbox.has_urgent("test") and not outbox.has_urgent("large")


def test_batches_are_full_however_few_rows_a_part_has(work):
    outbox.announce(keys(220), to=["large"])
    outbox.drain("large")
    assert list(map(len, work.seen)) == [50, 50, 50, 50, 20]
    assert sorted(key for batch in work.seen for key in batch) == keys(220)


def test_a_second_worker_gets_a_full_batch_of_other_documents(work, meanwhile):
    def change_again_and_drain():
        outbox.announce(work.seen[0], to=["large"], interactive=True)
        with pytest.raises(Timeout):
            while outbox.drain_batch("large", seconds=0):
                pass

    outbox.announce(keys(300), to=["large"])
    meanwhile(change_again_and_drain)
    outbox.drain_batch("large")
    first, *others = work.seen
    assert len(others[0]) == 50 and set(first).isdisjoint(key for batch in others for key in batch)
    outbox.drain_batch("large")
    assert sorted(work.seen[-1]) == sorted(first)


def test_one_writer_means_one_worker(work, meanwhile):
    def fail_to_drain():
        with pytest.raises(Timeout):
            outbox.drain_batch("single", seconds=0)

    outbox.announce(keys(30), to=["single"])
    meanwhile(fail_to_drain)
    assert outbox.drain_batch("single") == 3 and len(work.seen) == 1


@pytest.mark.parametrize("name", ["test", "single"])
def test_the_consumers_lock_and_a_batch_exclude_each_other(work, meanwhile, name):
    def fail_to_lock():
        with pytest.raises(Timeout), outbox.consumer_lock(name, seconds=0):
            pass

    outbox.announce("ab", to=[name])
    with outbox.consumer_lock(name), pytest.raises(Timeout):
        outbox.drain_batch(name, seconds=0)
    meanwhile(fail_to_lock)
    assert outbox.drain_batch(name, seconds=0) == 2


def test_a_batch_reads_no_more_rows_of_a_longer_backlog(transactional_db, work):
    def read_by_a_batch(backlog):
        outbox.announce(keys(backlog), to=["large", "test"])
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE jobs_change")
        return rows_read(lambda: (outbox.drain_batch("large"), outbox.has_urgent("large")))

    short, long = read_by_a_batch(3_000), read_by_a_batch(12_000)
    assert 0 < long <= 1.5 * short and long < 3_000


def test_catching_up_counts_the_outbox_once(work):
    outbox.announce(keys(60), to=["test"])
    reports = []
    with CaptureQueriesContext(connection) as queries:
        assert catch_up(lambda *report: reports.append(report))["changes"] >= 60
    counts = [query for query in queries if "COUNT(" in query["sql"] and "= 'test'" in query["sql"]]
    assert len(counts) == 1 and len(reports) >= 20 and reports[-1][0] == reports[-1][1]


def test_rows_that_waited_through_the_upgrade_join_their_documents_part(work):
    outbox.announce(keys(200), to=["test"])
    OutboxRow.objects.update(part=0)
    import_module("ingest.jobs.migrations.0002_outbox_parts").fill_parts(apps, SimpleNamespace(connection=connection))
    assert all(row.part == outbox.part_of(row.document_id) for row in outbox.pending("test"))

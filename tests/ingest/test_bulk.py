import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DataError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ingest.archive.documents import touch_resources
from ingest.archive.models import Document, Resource, Tombstone
from ingest.archive.packing import unpack
from ingest.bulk import insert_rows


def on_postgres(test):
    test.__test__ = connection.vendor == "postgresql"
    return test


NOW = timezone.now()
ODD = 'tab\t, line\n, \\N, \\., "š" and %s'


def bury(ids, reason=ODD):
    names = ("id", "url", "key", "time", "reason", "former_files", "made_at")
    insert_rows(Tombstone, names, [(str(pk), "", "", NOW, reason, [ODD], NOW) for pk in ids])


@pytest.mark.parametrize("count", [3, 300])
def test_rows_arrive_as_they_are_and_known_ones_are_skipped(db, count):
    bury([1], reason="first")
    bury([*range(count), 2])
    bury(range(count, 2 * count))
    assert Tombstone.objects.count() == 2 * count
    assert Tombstone.objects.get(id="1").reason == "first"
    assert Tombstone.objects.values_list("reason", "former_files", "time").get(id="2") == (ODD, [ODD], NOW)


@on_postgres
def test_a_refused_batch_leaves_nothing_for_the_next(db):
    with pytest.raises(DataError), transaction.atomic():
        bury([*range(100), "x" * 40])
    with CaptureQueriesContext(connection) as queries:
        bury(range(100, 200))
    assert Tombstone.objects.count() == 100
    assert any("COPY" in query["sql"] for query in queries)


@on_postgres
def test_workers_with_the_same_rows_in_any_order_do_not_deadlock(transactional_db):
    Resource.objects.bulk_create(Resource(id=str(pk)) for pk in range(2000))
    together = threading.Barrier(4, timeout=60)

    def work(seed):
        try:
            for start in range(0, 6000, 2000):
                together.wait()
                with transaction.atomic():
                    bury(random.Random(seed).sample(range(start, start + 2000), 1500))
                    touch_resources(Resource.objects.filter(id__gte=str(seed)))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert 5900 < Tombstone.objects.count() <= 6000


@on_postgres
def test_no_table_has_a_second_index_for_like(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexname FROM pg_indexes WHERE indexdef LIKE '%%pattern_ops%%'")
        assert cursor.fetchall() == []


def test_a_draft_is_stored_in_a_third_of_its_json(archive):
    archive.add("https://example.si/", "<title>Lipa</title><p>Lipa cveti.</p>")
    with connection.cursor() as cursor:
        cursor.execute("SELECT draft FROM archive_document")
        [stored] = cursor.fetchone()
    draft = Document.objects.get().draft
    assert draft[0]["value"] == "Lipa"
    assert len(stored) < len(str(draft)) / 3


def test_a_draft_that_was_stored_earlier_can_still_be_read():
    stored = bytes.fromhex("28b52ffd203955000008910200ac2dc267b1ae")
    assert unpack(stored) == [{"element": "type", "value": "Text", "source": "capture", "scheme": "DCMIType"}]

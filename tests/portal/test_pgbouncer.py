"""The database backend behind a real PgBouncer in transaction mode."""

import tracemalloc
from urllib.parse import urlsplit

import pytest
from django.db import DataError
from django.db.utils import ConnectionHandler

from tests import needs

pytestmark = pytest.mark.cluster


@pytest.fixture
def pooled(django_db_blocker):
    url = urlsplit(needs.service("pgbouncer"))
    place = {"HOST": url.hostname, "PORT": url.port, "USER": url.username, "NAME": url.path[1:]}
    connection = ConnectionHandler({"default": {"ENGINE": "portal.postgresql", **place}})["default"]
    with django_db_blocker.unblock():
        yield connection
        connection.close()


def test_a_long_result_is_read_in_flat_memory_with_other_queries_between(pooled):
    pooled.ensure_connection()
    tracemalloc.start()
    try:
        with pooled.chunked_cursor() as cursor, pooled.cursor() as other:
            cursor.execute("SELECT number, repeat('x', 1000) FROM generate_series(1, %s) AS number", [30_000])
            numbers = []
            while rows := cursor.fetchmany(700):
                numbers += [number for number, _text in rows]
                other.execute("SELECT 1")
                assert pooled.connection.info.transaction_status.name == "IDLE"
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert numbers == list(range(1, 30_001))
    assert peak < 10_000_000


def test_a_query_that_fails_halfway_leaves_the_connection_usable(pooled):
    with pytest.raises(DataError), pooled.chunked_cursor() as cursor:
        cursor.execute("SELECT 1 / (900 - number) FROM generate_series(1, 1000) AS number")
    with pooled.chunked_cursor() as cursor:
        cursor.execute("SELECT 1")
        assert cursor.fetchmany(5) == [(1,)]

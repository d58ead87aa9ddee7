"""A backend whose `QuerySet.iterator()` leaves no cursor on the server between transactions.

Outside a transaction, Django declares a cursor `WITH HOLD`, for which PostgreSQL stores the whole result. PgBouncer in
transaction mode may send the next `FETCH` to another session, which has no such cursor. Django's remedy,
`DISABLE_SERVER_SIDE_CURSORS`, reads the whole result into memory. Here it is stored in a temporary file instead.
"""

import pickle
from collections.abc import Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from django.db.backends.postgresql import base
from psycopg import ServerCursor

ROWS_IN_A_FETCH = 500
BYTES_IN_MEMORY = 2**20


class SpooledCursor:
    """A cursor that fetches its whole result in one transaction, so a slow reader keeps none open."""

    def __init__(self, cursor: ServerCursor[Any]) -> None:
        self._cursor = cursor
        self._spool = SpooledTemporaryFile(BYTES_IN_MEMORY, dir=str(settings.FILE_UPLOAD_TEMP_DIR))  # noqa: SIM115
        self._rows: Iterator[Any] = iter(())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)

    def execute(self, sql: str, params: Any = None) -> None:
        batches = 0
        with self._cursor.connection.transaction(), self._cursor as cursor:
            cursor.execute(sql, params)
            is_full = True
            while is_full:
                pickle.dump(rows := cursor.fetchmany(ROWS_IN_A_FETCH), self._spool)
                batches, is_full = batches + 1, len(rows) == ROWS_IN_A_FETCH
        self._spool.seek(0)
        self._rows = (row for _ in range(batches) for row in pickle.load(self._spool))

    def fetchmany(self, size: int) -> list[Any]:
        return list(islice(self._rows, size))

    def close(self) -> None:
        self._spool.close()


class DatabaseWrapper(base.DatabaseWrapper):
    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        return SpooledCursor(cursor) if name and self.autocommit else cursor

"""PostgreSQL's advisory locks, held by an open transaction on a connection of their own.

They need no table, and unlike session locks they work behind PgBouncer in transaction mode. They are leases too: the
server ends the transaction once its holder has been silent for `HRAMBA_LEASE_SECONDS`, and a thread keeps it alive.
"""

import hashlib
import logging
import selectors
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, Self

import psycopg
from django.conf import settings
from django.db import OperationalError, connection

logger = logging.getLogger(__name__)


class LockLost(OperationalError):
    """It is an error of the database, so that code which waits out an outage waits this out too."""

    def __init__(self) -> None:
        super().__init__("The connection that held a lock was lost.")


class TransactionLocks:
    def __init__(self, *, retake: bool) -> None:
        self._retake, self._lease = retake, settings.HRAMBA_LEASE_SECONDS
        self._parameters = {"tcp_user_timeout": 1000 * self._lease, **connection.get_connection_params()}
        self._session: psycopg.Connection[Any] | None = None
        self._held: set[str] = set()
        self._heard_at = 0.0
        self._mutex, self._ended = threading.RLock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_alive, daemon=True).start()
        if not self._retake:
            connection.execute_wrappers.insert(0, self._fence)
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        try:
            if not self._retake:
                connection.execute_wrappers.remove(self._fence)
                if error_type is None and self.is_lost():
                    raise LockLost
        finally:
            self._ended.set()
            with self._mutex:
                self.release()
                self._disconnect()

    def take(self, names: Collection[str]) -> set[str]:
        by_key = {_key(name): name for name in names}
        with self._mutex:
            if self.is_lost():
                raise LockLost
            query = "SELECT key FROM unnest(%s::bigint[]) AS key WHERE pg_try_advisory_xact_lock(key)"
            taken = {by_key[key] for (key,) in self._execute(query, list(by_key)).fetchall()}
            self._held |= taken
            if not self._held:
                self.release()  # While it waits, it keeps none of a pooler's connections.
        return taken

    def is_free(self, name: str) -> bool:
        with self._mutex:
            if self.is_lost():
                raise LockLost
            self._execute("SAVEPOINT probe")
            # It is shared, so that two who ask at once do not take each other for a holder.
            [(is_free,)] = self._execute("SELECT pg_try_advisory_xact_lock_shared(%s)", _key(name)).fetchall()
            self._execute("ROLLBACK TO probe")
            if not self._held:
                self.release()
        return bool(is_free)

    def is_lost(self) -> bool:
        with self._mutex:
            # A server that ends a session says so, or closes the socket. So a quiet, recent one needs no query.
            if self._held and self._session and (self._is_overdue() or _is_readable(self._session.fileno())):
                self._ping()
            return bool(self._held) and self._session is None

    def release(self) -> None:
        with self._mutex:
            self._held = set()
            if self._session:
                try:
                    self._session.rollback()
                except psycopg.Error:
                    self._disconnect()

    def _fence(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        if self.is_lost():
            raise LockLost
        return execute(*arguments)

    def _keep_alive(self) -> None:
        wanted: set[str] = set()
        while not self._ended.wait(self._lease / 4):
            with self._mutex, suppress(OperationalError):
                if self._held and self._session:
                    self._ping()
                if self._retake and not self._ended.is_set():
                    if self.is_lost():
                        wanted |= self._held
                        self.release()
                    if wanted:
                        wanted -= self.take(wanted)

    def _is_overdue(self) -> bool:
        return bool(time.monotonic() - self._heard_at > self._lease / 2)

    def _ping(self) -> None:
        try:
            self._execute("SELECT 1")
        except OperationalError as error:
            logger.warning("The lock on %s is lost: %s", ", ".join(sorted(self._held)[:3]), error)

    def _execute(self, query: str, *values: object) -> psycopg.Cursor[Any]:
        """Run a query in the transaction, which is begun if need be. Any error ends it, and so frees the locks."""
        try:
            if self._session is None:
                self._session = psycopg.connect(**self._parameters)
                self._session.isolation_level = psycopg.IsolationLevel.READ_COMMITTED  # It keeps no snapshot.
            if self._session.info.transaction_status == psycopg.pq.TransactionStatus.IDLE:
                limit = "SELECT set_config('idle_in_transaction_session_timeout', %s, true)"
                self._session.execute(limit, [f"{self._lease}s"])
            asked_at = time.monotonic()
            cursor = self._session.execute(query, values or None)
        except psycopg.Error as error:
            self._disconnect()
            raise OperationalError(*error.args) from error
        self._heard_at = asked_at
        return cursor

    def _disconnect(self) -> None:
        if self._session:
            self._session.close()
        self._session = None


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def _is_readable(descriptor: int) -> bool:
    with selectors.PollSelector() as selector:
        selector.register(descriptor, selectors.EVENT_READ)
        return bool(selector.select(0))

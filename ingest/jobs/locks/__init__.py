"""Named locks, shared by all processes of an installation. They are not re-entrant, and a killed holder frees its own.

On PostgreSQL they are transaction locks, so machines need no lock on a shared disk. On SQLite, which serves one machine
and whose one write lock would hold up every holder, they are file locks.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from filelock import Timeout

from ingest.jobs.locks.files import FileLocks
from ingest.jobs.locks.interface import LockSet

SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 1.0


@contextmanager
def lock(name: str, *, seconds: float = -1) -> Iterator[None]:
    """Hold one lock. It waits for ever, or raises `filelock.Timeout` after `seconds`."""
    with lock_set() as locks:
        wait_for_lock(locks, name, seconds)
        yield


@contextmanager
def daemon_lock(name: str, *, seconds: float = -1) -> Iterator[None]:
    """Hold a lock that only keeps a second daemon from starting. After an outage it is quietly taken again."""
    with lock_set(retake=True) as locks:
        wait_for_lock(locks, name, seconds)
        yield


def is_held(name: str) -> bool:
    with lock_set() as locks:
        return not locks.is_free(name)


@contextmanager
def lock_set(*, retake: bool = False) -> Iterator[LockSet]:
    """Give an empty set of locks, and release what it holds at the end.

    If the locks are lost, this thread's queries raise `OperationalError`, as in any outage, and so does the end of the
    `with`. With `retake` they are taken again instead.
    """
    if connection.vendor == "sqlite":
        with FileLocks() as files:
            yield files
    else:
        from ingest.jobs.locks.postgres import TransactionLocks

        with TransactionLocks(retake=retake) as transaction:
            yield transaction


def wait_for_lock(locks: LockSet, name: str, seconds: float) -> None:
    for _ in tries(name, seconds):
        if locks.take([name]):
            return


def tries(name: str, seconds: float, *, pause: float = SHORTEST_PAUSE) -> Iterator[None]:
    """Yield at once, and then after growing pauses. Raise `filelock.Timeout` after `seconds`, unless it is negative."""
    start = time.monotonic()
    while True:
        yield
        waited = time.monotonic() - start
        if 0 <= seconds <= waited:
            raise Timeout(name)
        time.sleep(min(LONGEST_PAUSE, pause + waited / 50))

"""The summaries' two locks, which last until the transaction ends. SQLite has one writer at a time, and needs none."""

from django.db import connection

NAMESPACE = 0x53554D53
RULES, SUMS = 1, 2


def share_rules() -> None:
    """Keep the counted rules as they are. Any number of transactions can do so at once."""
    _call("pg_advisory_xact_lock_shared", RULES)


def take_rules() -> None:
    """Wait until no other transaction counts anything. Take it before any other lock, so that it cannot deadlock."""
    _call("pg_advisory_xact_lock", RULES)


def take_sums() -> None:
    _call("pg_advisory_xact_lock", SUMS)


def try_sums() -> bool:
    """Take the right to write the sums, unless another transaction has it."""
    return bool(_call("pg_try_advisory_xact_lock", SUMS))


def _call(function: str, lock: int) -> object:
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}({NAMESPACE}, {lock})")
        return cursor.fetchone()[0]

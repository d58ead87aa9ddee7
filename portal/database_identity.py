"""Which database is the home's own.

A home on SQLite needs no record, because its database lies in it. A home on PostgreSQL shares a random token with its
database, so a new password, host or name changes nothing. The token's table is no model: it is read before any
migration, and must not travel in a backup.
"""

import secrets
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from django.contrib.auth.models import User
from django.db import connection, transaction

from ingest.archive.models import ArchiveFile, Collection, LogEntry
from ingest.archive.storage import atomic_write, home
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from portal.mounts import network_file_system

SQLITE_NAME = "hramba.sqlite3"
TOKEN_FILE = "postgres-token"
SCRATCH_PREFIX = ".database-"
"""Of a folder in which one process alone migrates a copy of a database, which is safe on any disk."""
DUMP_ID = 0x48524D42
"""The `application_id` of a SQLite file that is a dump of PostgreSQL."""
CONTENT_MODELS = (User, Collection, ArchiveFile)


def check_database(*, replacing: bool = False) -> None:
    """Refuse a database that is not the home's. With `replacing`, accept one that a copy may be put into."""
    if connection.vendor == "sqlite":
        if _home_token():
            raise Refusal(
                f"The archive in {home()} is on PostgreSQL, and HRAMBA_DATABASE_URL is not set. Nothing was changed."
            )
        _check_disk()
        if not replacing and is_dump(home() / SQLITE_NAME):
            raise Refusal(f"{home()} is a backup of PostgreSQL. Run “hramba restore” with another folder as the home.")
    elif not _is_paired():
        with lock("pairing"):  # Another process may be halfway through `pair_database`.
            if not _is_paired():
                _check_unpaired(replacing)


def pair_database() -> None:
    """Make the present PostgreSQL database the home's own."""
    if connection.vendor == "sqlite" or _is_paired():
        return
    with lock("pairing"):
        if not _is_paired():
            token = secrets.token_hex(16)
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("CREATE TABLE IF NOT EXISTS hramba_home (token text NOT NULL)")
                cursor.execute("DELETE FROM hramba_home")
                cursor.execute("INSERT INTO hramba_home VALUES (%s)", [token])
                with atomic_write(home() / TOKEN_FILE) as stream:
                    stream.write(f"{token}\n".encode())


def has_data() -> bool:
    """Tell whether the database has any user, collection or archive file."""
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model._default_manager.exists() for model in CONTENT_MODELS)


def holds_another_database(path: Path) -> bool:
    """Tell whether a SQLite file is unrelated to the live database: they share no first account or log entry."""
    shared = []
    with suppress(sqlite3.DatabaseError), open_read_only(path) as rows:
        for model, column in ((LogEntry, "at"), (User, "date_joined")):
            if first := rows.execute(f"SELECT MIN({column}) FROM {model._meta.db_table}").fetchone()[0]:
                time = datetime.fromisoformat(first).replace(tzinfo=UTC)
                shared.append(model._default_manager.filter(**{column: time}).exists())
    return bool(shared) and not any(shared)


def is_dump(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), open_read_only(path) as rows:
        return bool(rows.execute("PRAGMA application_id").fetchone()[0] == DUMP_ID)
    return False


def open_read_only(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True))


def _check_disk() -> None:
    """Refuse SQLite on a network file system: its write-ahead log needs memory that all its processes share."""
    kind = network_file_system((home() / SQLITE_NAME).resolve().parent)
    if kind and not home().name.startswith(SCRATCH_PREFIX):
        raise Refusal(
            f"{home()} is on a network file system ({kind}), where SQLite can be damaged. Move the home to a local "
            "disk, or set HRAMBA_DATABASE_URL, and run “hramba topostgres” if it holds an archive. Nothing was changed."
        )


def _check_unpaired(replacing: bool) -> None:
    ours, theirs, sqlite = _home_token(), _database_token(), home() / SQLITE_NAME
    if replacing and not (ours and (theirs or has_data())):
        return
    if theirs or (ours and has_data()):
        raise Refusal(f"HRAMBA_DATABASE_URL names a database that does not belong to {home()}. Nothing was changed.")
    if ours:
        raise Refusal(
            f"HRAMBA_DATABASE_URL names an empty database, not that of {home()}. If that one is lost, "
            f"run “hramba restore”, or, with no backup, delete {home() / TOKEN_FILE}. Nothing was changed."
        )
    # Format 1 had no token, and its `topostgres` left a SQLite file that is related to the database.
    if _file_has_data(sqlite) and (not has_data() or holds_another_database(sqlite)):
        raise Refusal(
            f"This archive's database is {sqlite}. Unset HRAMBA_DATABASE_URL, or move it with “hramba topostgres”. "
            "If the archive is on PostgreSQL already, move that file out of the home. Nothing was changed."
        )


def _file_has_data(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), open_read_only(path) as rows:
        return any(rows.execute(f"SELECT 1 FROM {model._meta.db_table}").fetchone() for model in CONTENT_MODELS)
    return False


def _is_paired() -> bool:
    return _database_token() == _home_token() != ""


def _home_token() -> str:
    try:
        return (home() / TOKEN_FILE).read_text().strip()
    except FileNotFoundError:
        return ""


def _database_token() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('hramba_home')")
        if cursor.fetchone()[0] is None:
            return ""
        cursor.execute("SELECT MAX(token) FROM hramba_home")
        return str(cursor.fetchone()[0] or "")

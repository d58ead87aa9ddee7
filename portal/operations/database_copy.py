"""Copying all rows between the installation's database and a portable SQLite file."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from ingest.bulk import batched, insert_rows
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.locks import is_held
from ingest.jobs.supervisor import hramba, module_command
from portal.database_identity import SQLITE_NAME, TOKEN_FILE, has_data, open_read_only, pair_database
from portal.home import prepare_database

PORTABLE = "portable"


def move_to_postgres() -> None:
    source = settings.HRAMBA_HOME / SQLITE_NAME
    if connection.vendor != "postgresql":
        raise Refusal("Set HRAMBA_DATABASE_URL to the PostgreSQL database that is to take the archive.")
    if not source.is_file():
        raise Refusal(f"There is no SQLite database at {source}.")
    if is_held("scheduler"):
        raise Refusal("Stop the server first, so that nothing is written to SQLite after the copy.")
    if has_data():
        raise Refusal("The PostgreSQL database already holds an archive. Name an empty one.")
    if (settings.HRAMBA_HOME / TOKEN_FILE).exists():
        raise Refusal(f"This archive is on PostgreSQL already, and {source} is out of date. Use backup and restore.")
    prepare_database()
    import_database(source)


def export_database(target: Path) -> None:
    """Write a consistent copy of the live database to a SQLite file."""
    with _scratch_database(target.parent) as draft:
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(draft)])
        else:
            _migrate(draft)
            with _attached(draft), transaction.atomic():
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                _copy_rows(DEFAULT_DB_ALIAS, PORTABLE)
        with closing(sqlite3.connect(draft)) as database:
            database.execute("PRAGMA journal_mode=DELETE")  # So that it is one file, and opens on a read-only disk.
            # Unlike the quick check, this compares each index with its table: VACUUM copies a damaged one as it is.
            if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise Unavailable(f"The database is damaged ({verdict}). The backup keeps its earlier copy.")
        draft.chmod(0o600)
        with draft.open("rb") as stream:
            os.fsync(stream.fileno())
        draft.replace(target)


def import_database(source: Path) -> None:
    """Replace the database with the rows of a SQLite file, which an earlier release may have written."""
    with _scratch_database(settings.HRAMBA_HOME) as draft:
        _copy_sqlite(source, draft)
        _migrate(draft)
        if connection.vendor == "sqlite":
            connection.close()
            draft.chmod(0o600)
            _set_aside(settings.HRAMBA_HOME / SQLITE_NAME)
            draft.replace(settings.HRAMBA_HOME / SQLITE_NAME)
        else:
            with _attached(draft):
                _copy_rows(PORTABLE, DEFAULT_DB_ALIAS)
            pair_database()
            connection.cursor().execute("ANALYZE")


def _set_aside(database: Path) -> None:
    """Rename a database to `replaced-…` with its write-ahead log, which SQLite would apply to its successor."""
    is_there = database.exists()
    for ending in ("", "-wal", "-shm"):
        old = database.with_name(f"{database.name}{ending}")
        aside = old.with_name(f"replaced-{old.name}")
        if not is_there:
            old.unlink(missing_ok=True)
        elif old.exists():
            old.replace(aside)
        else:
            aside.unlink(missing_ok=True)


def _copy_sqlite(source: Path, target: Path) -> None:
    try:
        with open_read_only(source) as original:
            if (verdict := original.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            with closing(sqlite3.connect(target)) as copy:
                original.backup(copy)
    except sqlite3.DatabaseError as error:
        raise Refusal(f"The database {source} cannot be copied: {error}.") from None


def _copy_rows(source: str, target: str) -> None:
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    operations = connections[target].ops
    with transaction.atomic(target), connections[target].cursor() as cursor:
        # Migrating has already put some rows there.
        for statement in operations.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            names = [field.attname for field in model._meta.concrete_fields]
            rows, copied = model._base_manager.using(source).order_by().values_list(*names), 0
            for batch in batched(rows.iterator(chunk_size=500)):
                insert_rows(model, names, batch, using=target)
                copied += len(batch)
            if model._base_manager.using(target).count() != copied:
                raise Refusal(f"Not every row of {model._meta.db_table} could be copied. Nothing was changed.")
        for statement in operations.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


@contextmanager
def _scratch_database(beside: Path) -> Iterator[Path]:
    """Yield a temporary database path on the destination's disk, so that it can be renamed into place."""
    for stale in beside.glob(".database-*"):
        shutil.rmtree(stale, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=".database-", dir=beside) as folder:
        yield Path(folder, SQLITE_NAME)


def _migrate(path: Path) -> None:
    """Migrate a SQLite file in a subprocess, because data migrations use the default database."""
    command, environment = module_command(hramba("migrate"))
    environment |= {"HRAMBA_HOME": str(path.parent), "HRAMBA_DATABASE_URL": ""}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Refusal(f"The database cannot be brought up to date: {done.stderr.strip().splitlines()[-1]}")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _attached(path: Path) -> Iterator[None]:
    """Register a SQLite file as the connection `PORTABLE` for the block."""
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings[PORTABLE] = connections.configure_settings({DEFAULT_DB_ALIAS: config})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connections[PORTABLE].close()
        del connections[PORTABLE], connections.settings[PORTABLE]

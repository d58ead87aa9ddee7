"""Copying all rows between the installation's database and a portable SQLite file."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F
from django.utils import timezone

from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.locks.files import FileLocks
from ingest.jobs.models import Job
from ingest.jobs.supervisor import hramba, module_command
from portal.database_identity import (
    SCRATCH_PREFIX,
    SQLITE_NAME,
    TOKEN_FILE,
    has_data,
    is_dump,
    open_read_only,
    pair_database,
)
from portal.home import prepare_database
from portal.operations.postgres_dump import unpack_dump, write_dump
from portal.operations.postgres_load import load_tables
from portal.operations.tables import copied_tables


def move_to_postgres() -> None:
    source = settings.HRAMBA_HOME / SQLITE_NAME
    if connection.vendor != "postgresql":
        raise Refusal("Set HRAMBA_DATABASE_URL to the PostgreSQL database that is to take the archive.")
    if not source.is_file():
        raise Refusal(f"There is no SQLite database at {source}.")
    if not FileLocks().is_free("scheduler"):  # The server still runs on SQLite, so its lock is a file.
        raise Refusal("Stop the server first, so that nothing is written to SQLite after the copy.")
    if has_data():
        raise Refusal("The PostgreSQL database already holds an archive. Name an empty one.")
    if (settings.HRAMBA_HOME / TOKEN_FILE).exists():
        raise Refusal(f"This archive is on PostgreSQL already, and {source} is out of date. Use backup and restore.")
    prepare_database()
    import_database(source)


def export_database(target: Path) -> None:
    """Write a consistent copy of the live database to a SQLite file: a whole database, or a dump of PostgreSQL."""
    target.unlink(missing_ok=True)  # What an interrupted backup left may be as large as the database.
    with _scratch_database(target.parent) as draft:
        try:
            (_export_sqlite if connection.vendor == "sqlite" else _export_postgres)(draft)
        except sqlite3.OperationalError as error:
            raise Unavailable(f"The database cannot be copied to {target.parent}: {error}.") from None
        draft.chmod(0o600)
        _flush(draft)
        draft.replace(target)


def import_database(source: Path) -> None:
    """Replace the database with the rows of a SQLite file, which an earlier release may have written."""
    try:
        with _scratch_database(settings.HRAMBA_HOME) as draft:
            (_import_to_sqlite if connection.vendor == "sqlite" else _import_to_postgres)(source, draft)
    except sqlite3.DatabaseError as error:
        raise Refusal(f"The database {source} cannot be copied: {error}.") from None
    _release_jobs()


def _export_sqlite(draft: Path) -> None:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(draft)])
    with closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA journal_mode=DELETE")  # So that it is one file, and opens on a read-only disk.
        # Unlike the quick check, this compares each index with its table: VACUUM copies a damaged one as it is.
        if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise Unavailable(f"The database is damaged ({verdict}). The backup keeps its earlier copy.")


def _export_postgres(draft: Path) -> None:
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
        _migrate(template := Path(folder, SQLITE_NAME))
        write_dump(draft, copied_tables(), template)


def _import_to_sqlite(source: Path, draft: Path) -> None:
    _check_pages(source)
    _upgrade(source, draft)
    draft.chmod(0o600)
    _flush(draft)
    connection.close()
    _set_aside(settings.HRAMBA_HOME / SQLITE_NAME)
    draft.replace(settings.HRAMBA_HOME / SQLITE_NAME)


def _import_to_postgres(source: Path, draft: Path) -> None:
    _check_pages(source)
    if _migrations_of(source) != set(MigrationRecorder(connection).applied_migrations()):
        _upgrade(source, draft)
        source = draft
    with open_read_only(source) as rows:
        rows.execute("BEGIN")
        load_tables(rows, copied_tables())
    pair_database()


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


def _check_pages(source: Path) -> None:
    with open_read_only(source) as database:
        if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)


def _migrations_of(source: Path) -> set[tuple[str, str]]:
    with open_read_only(source) as database:
        return set(database.execute("SELECT app, name FROM django_migrations"))


def _upgrade(source: Path, draft: Path) -> None:
    """Make a SQLite database of this release from a copy that any release wrote."""
    if is_dump(source):
        unpack_dump(source, draft)
    else:
        with open_read_only(source) as original, closing(sqlite3.connect(draft)) as copy:
            original.backup(copy)
    _migrate(draft)


def _release_jobs() -> None:
    """Let the jobs that were running when the copy was made start again, at the cost of no attempt."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    running.update(state=Job.State.WAITING, lease=None, due_at=timezone.now(), attempts=F("attempts") - 1)


def _flush(path: Path) -> None:
    with path.open("rb") as stream:
        os.fsync(stream.fileno())


@contextmanager
def _scratch_database(beside: Path) -> Iterator[Path]:
    """Yield a temporary database path on the destination's disk, so that it can be renamed into place."""
    for stale in beside.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(stale, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=beside) as folder:
        yield Path(folder, SQLITE_NAME)


def _migrate(path: Path) -> None:
    """Migrate a SQLite file in a subprocess, because data migrations use the default database."""
    command, environment = module_command(hramba("migrate"))
    environment |= {"HRAMBA_HOME": str(path.parent), "HRAMBA_DATABASE_URL": ""}
    environment["DJANGO_SETTINGS_MODULE"] = "portal.settings"  # Another module may name another database.
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise Refusal(f"The database cannot be brought up to date: {done.stderr.strip().splitlines()[-1]}")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

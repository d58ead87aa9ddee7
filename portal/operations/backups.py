"""Backup and restore. A backup is laid out like a home: a SQLite database and all files that cannot be rebuilt."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, connection

from ingest.archive import storage
from ingest.archive.models import ArchiveFile, LogEntry
from ingest.exceptions import Refusal
from ingest.jobs.locks import is_held, lock
from ingest.jobs.scheduler import run_startup_jobs
from ingest.progress import Report
from ingest.warc.streams import DamagedData
from portal.home import check_format, format_of, prepare_database, prepare_home, write_format
from portal.operations.database_copy import SQLITE_NAME, export_database, has_data, import_database, open_read_only
from search.indexing.reindex import reindex

KEPT_FOLDERS = ("archive", "kept")
REBUILT_FOLDERS = ("index", "derived", "cache")
APPEND_ONLY_FOLDERS = ("archive/ledger",)
"""Hramba deletes nothing in these, so a file missing from the home was lost, and the backup keeps it."""
SECRET_KEY = Path("secret-key")


@dataclass(slots=True)
class BackupResult:
    copied: int = 0
    unchanged: int = 0
    bytes: int = 0
    in_place: int = 0
    """Archive files that were ingested in place. They lie outside the home, and are not in the backup."""
    errors: list[dict[str, str]] = field(default_factory=list)


def back_up(folder: Path, report: Report) -> BackupResult:
    """Make a backup, or bring one up to date by copying only what has changed."""
    home, result = storage.home(), BackupResult()
    _check_backup_folder(folder)
    if _holds_a_lost_database(folder):
        raise Refusal(
            f"{folder} holds accounts or decisions of a database that this home has lost, and is left as it was. "
            "Bring them back with “hramba restore --replace”, or back up to another folder."
        )
    with lock("removal"):
        _copy(home / SECRET_KEY, folder / SECRET_KEY, None, result)
        # Export the database first: under this lock files are only added, so every file that it lists can be copied.
        export_database(next_database := folder / f"next-{SQLITE_NAME}")
        checksums = _checksums(next_database)
        present = set(_kept_files(home))
        for done, name in enumerate(sorted(present)):
            report(done, len(present))
            if _is_current(home / name, folder / name, immutable=name in checksums):
                result.unchanged += 1
            else:
                _copy(home / name, folder / name, checksums.get(name), result)
        next_database.replace(folder / SQLITE_NAME)
        write_format(folder)
        # Delete the files that were removed or purged, but keep those that the home has lost.
        for name in set(_kept_files(folder)) - present - checksums.keys():
            if not any(map(name.is_relative_to, APPEND_ONLY_FOLDERS)):
                (folder / name).unlink()
    _report_missing(checksums, "The home lacks it.", result)
    return result


def restore(folder: Path, report: Report, *, replace: bool = False) -> BackupResult:
    """Restore a backup. The home's own files are kept, and newer ledger entries and deposits are then recovered."""
    home, result = storage.home(), BackupResult()
    if format_of(folder) is None or not (folder / SQLITE_NAME).is_file():
        raise Refusal(f"{folder} is not a finished backup of Hramba.")
    check_format(folder)
    check_format(home)
    if is_held("scheduler"):
        raise Refusal("Stop the server, the workers and the scheduler before restoring.")
    if not replace and _has_a_database():
        raise Refusal("This home already has a database. Restore into an empty one, or add --replace.")
    checksums, names = _checksums(folder / SQLITE_NAME), sorted(_kept_files(folder))
    for done, name in enumerate(names):
        report(done, len(names))
        if (home / name).exists():
            result.unchanged += 1
        else:
            _copy(folder / name, home / name, checksums.get(name), result)
    _copy(folder / SECRET_KEY, home / SECRET_KEY, None, result)
    if connection.vendor != "sqlite":
        prepare_database()
    import_database(folder / SQLITE_NAME)
    prepare_home()
    for rebuilt in REBUILT_FOLDERS:
        shutil.rmtree(home / rebuilt, ignore_errors=True)
    reindex(report)
    run_startup_jobs()
    # Use the current list of files: a purge ordered after the backup has just replaced some of the backup's.
    paths = [Path(path) for path in ArchiveFile.objects.values_list("path", flat=True)]
    _report_missing(paths, "Neither the backup nor the home has a sound copy.", result)
    return result


def _has_a_database() -> bool:
    if connection.vendor == "sqlite" and not (storage.home() / SQLITE_NAME).exists():
        return False  # Asking SQLite would make one.
    try:
        return has_data()
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
        return True  # It is damaged, but what to do with it is the operator's choice.


def _check_backup_folder(folder: Path) -> None:
    home = storage.home()
    if folder.is_relative_to(home) or home.is_relative_to(folder):
        raise Refusal("A backup must lie outside the home.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_ours = (folder / SECRET_KEY).exists() and (folder / SECRET_KEY).read_text().strip() == settings.SECRET_KEY
        if not is_ours:
            if any(path.name != "lost+found" for path in folder.glob("[!.]*")):
                raise Refusal(f"{folder} is not empty, and is not a backup of this archive. Name another folder.")
            with suppress(OSError):  # A share can have modes of its own.
                folder.chmod(0o700)
    except OSError as error:
        raise Refusal(f"{folder} cannot be used: {error.strerror}.") from None
    check_format(folder)


def _holds_a_lost_database(folder: Path) -> bool:
    """Tell whether the backup's database is unrelated to the home's: they share no first account or log entry.

    Any command recreates a missing database, and a nightly backup would then overwrite the last good one.
    """
    shared = []
    with suppress(sqlite3.DatabaseError), open_read_only(folder / SQLITE_NAME) as rows:
        for model, column in ((LogEntry, "at"), (User, "date_joined")):
            if first := rows.execute(f"SELECT MIN({column}) FROM {model._meta.db_table}").fetchone()[0]:
                time = datetime.fromisoformat(first).replace(tzinfo=UTC)
                shared.append(model._default_manager.filter(**{column: time}).exists())
    return bool(shared) and not any(shared)


def _kept_files(root: Path) -> Iterator[Path]:
    paths = (path for name in KEPT_FOLDERS for path in (root / name).rglob("[!.]*"))
    return (path.relative_to(root) for path in paths if path.is_file())


def _checksums(database: Path) -> dict[Path, str]:
    try:
        with open_read_only(database) as rows:
            return {Path(path): sha256 for path, sha256 in rows.execute("SELECT path, sha256 FROM archive_archivefile")}
    except sqlite3.DatabaseError as error:
        raise Refusal(f"The database {database} cannot be read: {error}.") from None


def _is_current(source: Path, copy: Path, *, immutable: bool) -> bool:
    try:
        ours, theirs = source.stat(), copy.stat()
    except FileNotFoundError:
        return False
    return ours.st_size == theirs.st_size and (immutable or ours.st_mtime_ns == theirs.st_mtime_ns)


def _copy(source: Path, target: Path, sha256: str | None, result: BackupResult) -> None:
    """Copy a file and count it. A damaged archive file is reported, and never replaces a copy."""
    try:
        storage.copy_file(source, target, sha256)
    except DamagedData:
        result.errors.append({"file": str(source), "message": "It no longer has its checksum, and was not copied."})
    except FileNotFoundError:
        return  # A temporary file that is gone by now. `_report_missing` reports archive files.
    else:
        result.copied += 1
        result.bytes += target.stat().st_size


def _report_missing(names: Collection[Path], message: str, result: BackupResult) -> None:
    paths = (storage.home() / name for name in names)
    result.in_place = sum(name.is_absolute() for name in names)
    result.errors += [{"file": str(path), "message": message} for path in paths if not path.exists()]

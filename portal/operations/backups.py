"""Backup and restore. A backup is laid out like a home: a SQLite database and all files that cannot be rebuilt."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection

from ingest.archive import ledger, ledger_files, storage
from ingest.archive.ledger import EntryKind
from ingest.archive.models import ArchiveFile, LedgerState
from ingest.exceptions import Refusal
from ingest.jobs.locks import is_held, lock
from ingest.jobs.scheduler import run_startup_jobs
from ingest.preservation.leftovers import clear_leftovers
from ingest.progress import Report
from ingest.warc.streams import DamagedData
from perma.evidence.keys import KEYS_FOLDER, load_key_file, published_keys
from perma.timestamps.integrity import stamp_checksums
from portal.database_identity import SQLITE_NAME, check_database, has_data, holds_another_database, open_read_only
from portal.home import check_format, close_home, format_of, prepare_database, prepare_home, write_format
from portal.operations.database_copy import export_database, import_database
from portal.operations.ledger_copy import LedgerSummary, join_chains, merge_ledger_file
from portal.operations.removed_files import delete_expired_and_purged, set_aside
from search.indexing.reindex import reindex

KEPT_FOLDERS = ("archive", "kept")
REBUILT_FOLDERS = ("index", "derived", "cache")
SECRET_KEY = Path("secret-key")


@dataclass(slots=True)
class BackupResult:
    copied: int = 0
    unchanged: int = 0
    bytes: int = 0
    in_place: int = 0
    """Archive files that were ingested in place. They lie outside the home, and are not in the backup."""
    mended: int = 0
    """Damaged copies in the backup that were replaced."""
    errors: list[dict[str, str]] = field(default_factory=list)

    def fail(self, path: Path, message: str) -> None:
        self.errors.append({"file": str(path), "message": message})


def back_up(folder: Path, report: Report, *, verify: bool = False) -> BackupResult:
    """Make a backup, or bring one up to date by copying what has changed. `verify` also reads the copies it has."""
    home, result = storage.home(), BackupResult()
    _check_backup_folder(folder)
    # Any command recreates a missing database, and a nightly backup would then overwrite the last good one.
    if holds_another_database(folder / SQLITE_NAME):
        raise Refusal(
            f"{folder} holds accounts or decisions of a database that this home has lost, and is left as it was. "
            "Bring them back with “hramba restore --replace”, or back up to another folder."
        )
    clear_leftovers()
    # This makes the first key, which could otherwise be made, sign packages and be lost between two backups.
    signing_key = published_keys()[0].path.relative_to(home)
    with lock("removal"):
        for partial in folder.rglob(storage.PARTIAL_COPIES):
            partial.unlink()
        _copy(home / SECRET_KEY, folder / SECRET_KEY, None, result)
        # Export the database first: under this lock files are only added, so every file that it lists can be copied.
        export_database(next_database := folder / f"next-{SQLITE_NAME}")
        checksums = _checksums(next_database) | stamp_checksums()
        _back_up_ledger(folder, result)
        _copy_signing_keys(home, folder, result)
        present = set(_kept_files(home))
        for done, name in enumerate(sorted(present)):
            report(done, len(present))
            _back_up_file(home / name, folder / name, checksums.get(name), verify, result)
        # What the database or the ledger still lists was lost from the home, not removed, and the backup keeps it.
        held = LedgerState.objects.filter(kind=EntryKind.FILE, state__isnull=False)
        listed = checksums.keys() | map(Path, held.values_list("state__path", flat=True))
        for name in set(_kept_files(folder)) - present:
            if name in listed:
                if verify and name in checksums and _checksum_of(folder / name) != checksums[name]:
                    result.fail(folder / name, "This copy is damaged, and the home has none.")
            elif name.is_relative_to("archive") and name.suffix != ".json":  # Format 1's sidecars are in the ledger.
                set_aside(folder, name)
            else:
                (folder / name).unlink()
        next_database.replace(folder / SQLITE_NAME)
        write_format(folder)
        delete_expired_and_purged(folder)
    _report_missing([*checksums, signing_key], "The home lacks it.", result)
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
    check_database(replacing=True)
    if not replace and _has_a_database():
        raise Refusal("This home already has a database. Restore into an empty one, or add --replace.")
    close_home()
    checksums, names, copied = _checksums(folder / SQLITE_NAME), sorted(_kept_files(folder)), []
    for done, name in enumerate(names):
        report(done, len(names))
        if (home / name).exists():
            result.unchanged += 1
        else:
            _copy(folder / name, home / name, checksums.get(name), result)
            copied.append(name)
    _copy_signing_keys(folder, home, result)
    _restore_ledger(folder, result)
    _copy(folder / SECRET_KEY, home / SECRET_KEY, None, result)
    if connection.vendor != "sqlite":
        prepare_database()
    import_database(folder / SQLITE_NAME)
    prepare_home()
    ledger.read_again()  # The offsets that the database remembers are those of the ledger as it was.
    for rebuilt in REBUILT_FOLDERS:
        shutil.rmtree(home / rebuilt, ignore_errors=True)
    reindex(report)
    run_startup_jobs()
    # Use the current list of files: a purge ordered after the backup has just replaced some of the backup's.
    paths = [Path(path) for path in ArchiveFile.objects.values_list("path", flat=True)]
    _delete_removed(set(copied) - set(paths))
    _report_missing(paths, "Neither the backup nor the home has a sound copy.", result)
    return result


def _back_up_file(source: Path, copy: Path, sha256: str | None, verify: bool, result: BackupResult) -> None:
    if not _is_current(source, copy, immutable=sha256 is not None):
        _copy(source, copy, sha256, result)
    elif not verify or _checksum_of(copy) == (sha256 or _checksum_of(source)):
        result.unchanged += 1
    elif _copy(source, copy, sha256, result):
        result.mended += 1
    else:
        result.fail(copy, "This copy is damaged too.")


def _back_up_ledger(folder: Path, result: BackupResult) -> None:
    join_chains(folder)
    for source in ledger_files.paths():
        copy = folder / ledger_files.FOLDER / source.name
        theirs, ours = LedgerSummary.of(copy), LedgerSummary.of(source)
        if ours.is_damaged or theirs.checksums - ours.checksums:
            advice = f"Stop the server, copy {copy} over it, and run “hramba reconcile”."
            result.fail(source, f"It has damaged or missing lines. The backup has every sound one. {advice}")
        if theirs.is_damaged or ours.checksums - theirs.checksums:
            merge_ledger_file(source, copy)
            result.copied += 1
            result.bytes += copy.stat().st_size
            result.mended += theirs.is_damaged
        else:
            result.unchanged += 1


def _restore_ledger(folder: Path, result: BackupResult) -> None:
    join_chains(folder)
    for copy in sorted((folder / ledger_files.FOLDER).glob("*.ledger")):
        target = storage.home() / ledger_files.FOLDER / copy.name
        theirs, ours = LedgerSummary.of(copy), LedgerSummary.of(target)
        if theirs.is_damaged:
            result.fail(copy, "It has damaged lines, which were not restored.")
        if theirs.checksums - ours.checksums:
            with lock("ledger"):  # A damaged line of the home's may be newer than the backup, so `doctor` must see it.
                merge_ledger_file(copy, target, keep_damage=True)
            result.copied += 1
            result.bytes += target.stat().st_size
        else:
            result.unchanged += 1


def _copy_signing_keys(source: Path, target: Path, result: BackupResult) -> None:
    """Copy the keys of which `target` has no sound copy. No key is deleted, and no damaged one is copied."""
    for path in sorted((source / KEYS_FOLDER).glob("*.pem")):
        copy = target / KEYS_FOLDER / path.name
        if not load_key_file(path):
            result.fail(path, "This signing key is damaged, and was not copied.")
        elif load_key_file(copy):
            result.unchanged += 1
        else:
            _copy(path, copy, None, result)
            with suppress(OSError):  # A share can have modes of its own.
                copy.chmod(0o600)


def _delete_removed(names: Collection[Path]) -> None:
    """Delete the restored files that the ledger has as removed, and that the backup's database did not yet list."""
    removed = LedgerState.objects.filter(kind=EntryKind.FILE, state__isnull=True)
    for path in (storage.home() / name for name in names if name.is_relative_to("archive")):
        if removed.filter(key=_checksum_of(path)).exists():
            path.unlink()


def _checksum_of(path: Path) -> str:
    """Return a file's SHA-256, or nothing if it cannot be read."""
    try:
        return storage.sha256_of(path)
    except OSError:
        return ""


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


def _kept_files(root: Path) -> Iterator[Path]:
    """Yield the names of the files to copy. The ledger and the signing keys are merged instead."""
    paths = (path for name in KEPT_FOLDERS for path in (root / name).rglob("[!.]*"))
    merged = (root / ledger_files.FOLDER, root / KEYS_FOLDER)
    return (path.relative_to(root) for path in paths if path.is_file() and path.parent not in merged)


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


def _copy(source: Path, target: Path, sha256: str | None, result: BackupResult) -> bool:
    """Copy and count a file, and tell whether it was copied. A damaged archive file never replaces a copy."""
    try:
        storage.copy_file(source, target, sha256)
    except DamagedData:
        result.fail(source, "It no longer has its checksum, and was not copied.")
        return False
    except FileNotFoundError:
        return False  # A temporary file that is gone by now. `_report_missing` reports archive files.
    result.copied += 1
    result.bytes += target.stat().st_size
    return True


def _report_missing(names: Collection[Path], message: str, result: BackupResult) -> None:
    paths = (storage.home() / name for name in names)
    result.in_place = sum(name.is_absolute() for name in names)
    result.errors += [{"file": str(path), "message": message} for path in paths if not path.exists()]

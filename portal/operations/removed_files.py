"""A backup's `removed/DAY/SHA-256/` folders, where a removed file waits before it is deleted. No restore reads them."""

import shutil
import sqlite3
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from ingest.archive import storage
from ingest.archive.models import Tombstone
from ingest.bulk import batched
from portal.database_identity import SQLITE_NAME, open_read_only

KEEP_REMOVED = timedelta(days=30)
CAPTURE_LIST = ".captures"
"""The ids of the file's captures, by which a later purge of the same records in another file finds this one."""
CAPTURES_HELD = """
    WITH volumes AS (SELECT v.id FROM archive_volume v JOIN archive_archivefile f ON f.id = v.file_id WHERE f.path = ?)
    SELECT id FROM archive_capture WHERE volume_id IN volumes
    UNION SELECT capture_id FROM archive_copy WHERE volume_id IN volumes
"""


def set_aside(backup: Path, name: Path) -> None:
    """Move a file to `removed/`. Call it while the backup still has the database that lists the file."""
    sha256, ids = "", []
    with suppress(sqlite3.DatabaseError), open_read_only(backup / SQLITE_NAME) as rows:
        listed = rows.execute("SELECT sha256 FROM archive_archivefile WHERE path = ?", [str(name)]).fetchone()
        sha256 = listed[0] if listed else ""
        ids = [row[0] for row in rows.execute(CAPTURES_HELD, [str(name)])]
    folder = backup / "removed" / timezone.localdate().isoformat() / (sha256 or storage.sha256_of(backup / name))
    with storage.atomic_write(folder / CAPTURE_LIST) as stream:
        stream.write("\n".join(ids).encode())
    shutil.move(backup / name, folder / name.name)


def delete_expired_and_purged(backup: Path) -> None:
    oldest = (timezone.localdate() - KEEP_REMOVED).isoformat()
    for day in backup.glob("removed/????-??-??"):
        for folder in day.glob("?" * 64):
            if day.name < oldest or _holds_purged_records(folder):
                shutil.rmtree(folder)
        with suppress(OSError):  # It is not empty.
            day.rmdir()


def _holds_purged_records(folder: Path) -> bool:
    if Tombstone.objects.filter(former_files__icontains=folder.name).exists():
        return True
    ids = (folder / CAPTURE_LIST).read_text().split() if (folder / CAPTURE_LIST).exists() else []
    return any(Tombstone.objects.filter(id__in=batch).exists() for batch in batched(ids))

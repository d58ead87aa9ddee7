"""Clearing what killed processes left in the home: partial copies, and uploads that no job will take in."""

import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from ingest.archive import storage
from ingest.archive.models import ArchiveFile
from ingest.jobs.models import Job
from ingest.jobs.scheduler import UNFINISHED

KEEP_UPLOADS = timedelta(days=7)
"""How long a whole upload waits for somebody to try its failed job again."""
UPLOAD_FOLDERS = "incoming/" + "[0-9a-f]" * 32


def clear_leftovers(removed: Collection[ArchiveFile] = ()) -> None:
    """Delete dead partial copies and abandoned uploads. An upload of a `removed` file goes whatever its age."""
    storage.clear_partial_copies()
    if not (folders := list(storage.home().glob(UPLOAD_FOLDERS))):
        return
    jobs = Job.objects.filter(kind="ingest", state__in=UNFINISHED).values_list("arguments", flat=True)
    awaited = {Path(path).parent.name for arguments in jobs for path in arguments["paths"]}
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError):  # Its job has just ended.
            if folder.name not in awaited and _is_abandoned(folder, removed):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path, removed: Collection[ArchiveFile]) -> bool:
    if time.time() - folder.stat().st_mtime > KEEP_UPLOADS.total_seconds():
        return True
    return any(
        path.stat().st_size == file.size and storage.sha256_of(path) == file.sha256
        for path in folder.glob("[!.]*")
        for file in removed
    )

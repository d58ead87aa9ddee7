"""Watched folders. They are polled, because shared file systems send no notice of a new file."""

import hashlib
import os
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.audit_log import log
from ingest.archive.collections import ensure_collection
from ingest.archive.models import Collection
from ingest.archive.storage import home
from ingest.archive.volumes import is_archive
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob, enqueue, enqueue_once
from ingest.pipeline.intake import IngestOptions
from portal.operations.models import SeenFile, WatchedFolder

QUIET_SECONDS = 60
UNFINISHED_SUFFIXES = (".open", ".part", ".tmp", ".crdownload")


@transaction.atomic
def watch(text: str, options: IngestOptions, *, by: str) -> WatchedFolder:
    path = Path(text.strip().strip("\"'"))
    if not (path.is_absolute() and os.access(path, os.R_OK) and path.is_dir()):
        raise Refusal(_("The server has no folder “%(path)s”. Give its full path.") % {"path": text[:200]})
    path = path.resolve()
    if path.is_relative_to(home()) or home().is_relative_to(path):
        raise Refusal(_("A watched folder must lie apart from the archive's own home."))
    collection = ensure_collection(options.collection, published=not options.unpublished)
    folder, _made = WatchedFolder.objects.update_or_create(
        path=str(path),
        collection=collection.name,
        defaults={"in_place": options.in_place, "unpublished": options.unpublished},
    )
    log("folder watched", by=by, path=folder.path, collection=collection.name)
    enqueue_once("watch")
    return folder


@transaction.atomic
def stop_watching(folder: WatchedFolder, *, by: str) -> None:
    log("folder no longer watched", by=by, path=folder.path)
    folder.delete()


def poll_folders(job: RunningJob) -> dict[str, int]:
    return {"queued": sum(_poll(folder) for folder in WatchedFolder.objects.all())}


def _poll(folder: WatchedFolder) -> int:
    """Queue an ingest for each new archive file in the folder, and return how many there were."""
    seen, queued = set(folder.seen.values_list("mark", flat=True)), 0
    # Once staff have released the collection, new files go into it as it is.
    unpublished = folder.unpublished and not Collection.objects.filter(name=folder.collection, published=True).exists()
    options = IngestOptions(folder.collection, folder.in_place, unpublished)
    for path, mark in _finished_files(Path(folder.path)):
        if mark not in seen:
            with transaction.atomic():
                SeenFile.objects.create(folder=folder, mark=mark)
                if is_archive(path):
                    enqueue("ingest", paths=[str(path)], intake=asdict(options))
                    queued += 1
    error = "" if os.access(folder.path, os.R_OK | os.X_OK) else _("The folder is missing, or cannot be read.")
    WatchedFolder.objects.filter(id=folder.id).update(error=error, looked_at=timezone.now())
    return queued


def _finished_files(folder: Path) -> list[tuple[Path, str]]:
    """Return the files that are no longer being written, each with its `SeenFile.mark`."""
    found = []
    for path in sorted(folder.rglob("[!.]*")):
        with suppress(OSError):
            stat = path.stat()
            is_quiet = time.time() - stat.st_mtime > QUIET_SECONDS
            if is_quiet and path.is_file() and not path.name.lower().endswith(UNFINISHED_SUFFIXES):
                mark = os.fsencode(f"{path} {stat.st_size} {stat.st_mtime_ns}")
                found.append((path, hashlib.sha256(mark).hexdigest()))
    return found

"""Watched folders. They are polled, because shared file systems send no notice of a new file."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ingest.archive.audit_log import log
from ingest.archive.models import Collection
from ingest.archive.storage import home
from ingest.archive.volumes import is_archive
from ingest.exceptions import Refusal
from ingest.jobs.runner import RunningJob, enqueue, enqueue_once
from portal.operations.models import SeenFile, WatchedFolder
from portal.operations.uploads import options_for

QUIET_SECONDS = 60
UNFINISHED_SUFFIXES = (".open", ".part", ".tmp", ".crdownload")
COLLECTION_GONE = gettext_noop("Its collection has been removed, so nothing is taken in.")
FOLDER_GONE = gettext_noop("The folder is missing, or cannot be read.")


def watch(text: str, target: Callable[[], Collection], *, in_place: bool, by: str) -> WatchedFolder:
    """Watch a folder. `target` gives the collection, and is called once the folder is found good."""
    path = Path(text.strip().strip("\"'"))
    if not (path.is_absolute() and os.access(path, os.R_OK) and path.is_dir()):
        raise Refusal(_("The server has no folder “%(path)s”. Give its full path.") % {"path": text[:200]})
    path = path.resolve()
    if path.is_relative_to(home()) or home().is_relative_to(path):
        raise Refusal(_("A watched folder must lie apart from the archive's own home."))
    for other in WatchedFolder.objects.all():
        # Its files would go into both collections, and be public if either is.
        if path.is_relative_to(other.path) or Path(other.path).is_relative_to(path):
            message = _("“%(path)s” is already watched, with the folders in it. Stop that first.")
            raise Refusal(message % {"path": other.path})
    collection = target()
    with transaction.atomic():
        folder = WatchedFolder.objects.create(
            path=str(path), collection=collection.name, in_place=in_place, unpublished=not collection.published
        )
        log("folder watched", by=by, path=folder.path, collection=collection.name)
    enqueue_once("watch")
    return folder


@transaction.atomic
def stop_watching(folder: WatchedFolder, *, by: str) -> None:
    log("folder no longer watched", by=by, path=folder.path)
    folder.delete()


def with_collections() -> list[tuple[WatchedFolder, Collection | None]]:
    """Return each folder with its collection, or None if that was removed. A later one of the same name is another."""
    folders = list(WatchedFolder.objects.order_by("path"))
    named = Collection.objects.in_bulk([folder.collection for folder in folders], field_name="name")
    pairs = [(folder, named.get(folder.collection)) for folder in folders]
    return [(folder, found if found and found.created_at <= folder.added_at else None) for folder, found in pairs]


def poll_folders(job: RunningJob) -> dict[str, int]:
    return {"queued": sum(_poll(folder, collection) for folder, collection in with_collections())}


def _poll(folder: WatchedFolder, collection: Collection | None) -> int:
    """Queue an ingest for each new archive file in the folder, and return how many there were."""
    queued = 0
    if collection:
        seen = set(folder.seen.values_list("mark", flat=True))
        options = options_for(collection, in_place=folder.in_place)
        for path, mark in _finished_files(Path(folder.path)):
            if mark not in seen:
                with transaction.atomic():
                    SeenFile.objects.create(folder=folder, mark=mark)
                    if is_archive(path):
                        enqueue("ingest", paths=[str(path)], intake=asdict(options))
                        queued += 1
    error = COLLECTION_GONE if not collection else "" if os.access(folder.path, os.R_OK | os.X_OK) else FOLDER_GONE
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

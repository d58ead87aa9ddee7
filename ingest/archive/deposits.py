"""Depositing files in the archive.

The ledger has each file's place, collections and owner, so that a lost database can be rebuilt without exposing
anything private or unpublished.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive import ledger, storage
from ingest.archive.ledger import EntryKind, State
from ingest.archive.models import ArchiveFile, Collection, LedgerState, Tombstone
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock


def file_lock(sha256: str) -> AbstractContextManager[None]:
    """Return the lock for ingesting, checking or removing a file. Files share locks, to keep their number small."""
    return lock(f"file-{sha256[:3]}")


def deposit(
    path: Path, sha256: str, joining: Sequence[Collection], *, in_place: bool, owner: str | None
) -> ArchiveFile:
    """Store a file, add it to some collections, and return its row. Call it under the file's lock.

    A known file keeps its collections and its owner, and its stored copy is mended from `path` if need be.
    """
    state = file_state(sha256)
    if state is None and Tombstone.objects.filter(former_files__icontains=sha256).exists():
        raise Refusal(_("Records were purged from this file, so it cannot be taken in again."))
    name = state["name"] if state else storage.readable_name(path.name)
    place = storage.home() / state["path"] if state else None
    if place is None or not (in_place or _is_in_archive(place)) or not _is_sound(place, sha256, path):
        # An unprintable path cannot be stored in the database, so such a file is copied.
        stays = (in_place or _is_in_archive(path)) and str(path).isprintable()
        place = path if stays else storage.path_for(sha256, name)
        if not stays:
            storage.copy_file(path, place, sha256)
    state = state or {"name": name, "collections": [], "owner": owner, "public": []}
    names = sorted({*state["collections"], *(collection.name for collection in joining)})
    record_file(sha256, **state | {"path": storage.stored_path(place), "collections": names})
    return apply_file_state(sha256)


def file_state(sha256: str) -> State | None:
    """Return the file's `name`, `path`, `collections` and `owner`, and a private file's `public` captures."""
    return ledger.state_of(EntryKind.FILE, sha256)


def record_file(sha256: str, *, by: str = "", **changes: object) -> None:
    """Write some of a file's state to the ledger. Call it under the file's lock."""
    with ledger.locked():
        ledger.write(EntryKind.FILE, {sha256: (file_state(sha256) or {}) | changes}, by=by)


@transaction.atomic
def apply_file_state(sha256: str) -> ArchiveFile:
    """Give the file's row the place and the collections that the ledger has. Its captures are left as they are."""
    state = file_state(sha256) or {}
    file = ArchiveFile.objects.filter(sha256=sha256).first()
    file = file or ArchiveFile(sha256=sha256, name=state["name"], size=(storage.home() / state["path"]).stat().st_size)
    file.path = state["path"]
    file.save()
    # A collection whose own entry is lost comes back closed.
    file.collections.set(
        Collection.objects.get_or_create(name=name, defaults={"title": name, "published": False})[0]
        for name in state["collections"]
    )
    return file


def unrecovered_files() -> int:
    """Count the files that the ledger has and the database lacks."""
    ledger.catch_up()
    held = LedgerState.objects.filter(kind=EntryKind.FILE, state__isnull=False)
    return held.exclude(key__in=ArchiveFile.objects.values("sha256")).count()


def _is_in_archive(path: Path) -> bool:
    return path.is_relative_to(storage.home() / "archive")


def _is_sound(stored: Path, sha256: str, offered: Path) -> bool:
    return stored == offered or (stored.is_file() and storage.sha256_of(stored) == sha256)

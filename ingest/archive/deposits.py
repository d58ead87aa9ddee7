"""Depositing files in the archive.

Each file has a sidecar with its collections and owner, so that a lost database can be rebuilt without exposing
anything private or unpublished.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from filelock import BaseFileLock

from ingest.archive import sidecars, storage
from ingest.archive.models import ArchiveFile, Collection, Tombstone
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock


def file_lock(sha256: str) -> BaseFileLock:
    """Return the lock for ingesting, checking or removing a file. Files share locks, to keep their number small."""
    return lock(f"file-{sha256[:3]}")


def deposit(path: Path, sha256: str, collection: Collection, *, in_place: bool, owner_id: int | None) -> ArchiveFile:
    """Store a file and return its row. A known file's missing or damaged copy is repaired from `path`."""
    file = ArchiveFile.objects.filter(sha256=sha256).first()
    if file is None and Tombstone.objects.filter(former_files__icontains=sha256).exists():
        raise Refusal(_("Records were purged from this file, so it cannot be taken in again."))
    if file is None or not _is_sound(file, path):
        name = file.name if file else storage.readable_name(path.name)
        # An unprintable path cannot be stored in the database, so such a file is copied.
        stays = (in_place or path.is_relative_to(storage.home() / "archive")) and str(path).isprintable()
        place = path if stays else storage.path_for(sha256, name)
        if not stays:
            storage.copy_file(path, place, sha256)
        file = file or ArchiveFile(sha256=sha256, name=name, size=place.stat().st_size)
        file.path = storage.stored_path(place)
    joins = file.pk is None or not file.collections.filter(id=collection.id).exists()
    file.complete = file.complete and not joins
    owner = User.objects.filter(id=owner_id).values_list("username", flat=True).first() if owner_id else None
    write_sidecar(file, [*(file.collections.all() if file.pk else []), collection], owner)
    file.save()
    file.collections.add(collection)
    return file


def write_sidecar(file: ArchiveFile, collections: list[Collection], owner: str | None, *, anew: bool = False) -> None:
    """Write a file's sidecar. It keeps the owner of the first deposit, unless it is written `anew`."""
    earlier = {} if anew else read_sidecar(file.sha256) or {}
    described = {
        collection.name: {"title": collection.title, "published": collection.published} for collection in collections
    }
    sidecar = {"sha256": file.sha256, "name": file.name, "path": file.path, "collections": described}
    sidecars.write(_sidecar_path(file.sha256), {"owner": owner} | earlier | sidecar)


def mark_public(sha256: str, capture_ids: Iterable[str]) -> None:
    """Record in a private file's sidecar that these captures are public."""
    with file_lock(sha256):
        if sidecar := read_sidecar(sha256):
            public = sorted({*sidecar.get("public", []), *capture_ids})
            sidecars.write(_sidecar_path(sha256), sidecar | {"public": public})


def read_sidecar(sha256: str) -> sidecars.Sidecar | None:
    return sidecars.read(_sidecar_path(sha256))


def sidecar_checksums() -> set[str]:
    return {path.stem for path in sidecars.folder("deposits").glob("*/*.json")}


def sidecars_since(time: datetime | None) -> Iterator[sidecars.Sidecar]:
    for path in sidecars.folder("deposits").glob("*/*.json"):
        with suppress(FileNotFoundError):
            if (time is None or path.stat().st_mtime >= time.timestamp()) and (sidecar := sidecars.read(path)):
                yield sidecar


def delete_sidecar(sha256: str) -> None:
    _sidecar_path(sha256).unlink(missing_ok=True)


def _sidecar_path(sha256: str) -> Path:
    return sidecars.folder("deposits") / sha256[:2] / f"{sha256}.json"


def _is_sound(file: ArchiveFile, offered: Path) -> bool:
    stored = storage.path_of(file)
    return stored == offered or (stored.is_file() and storage.sha256_of(stored) == file.sha256)

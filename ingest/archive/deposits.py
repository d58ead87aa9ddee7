"""Taking a file into the archive's care.

Beside the files lies a note for each, with what the file cannot say itself: its collections and its owner. With the
notes, a lost database can be filled again and nothing private or unpublished comes out.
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
    """Held while a file is ingested, checked or removed. Files share locks, so that there are never many."""
    return lock(f"file-{sha256[:3]}")


def deposit(path: Path, sha256: str, collection: Collection, *, in_place: bool, owner_id: int | None) -> ArchiveFile:
    """The file's row. A known file whose stored copy is missing or damaged is mended from this one."""
    file = ArchiveFile.objects.filter(sha256=sha256).first()
    if file is None and Tombstone.objects.filter(former_files__icontains=sha256).exists():
        raise Refusal(_("Records were purged from this file, so it cannot be taken in again."))
    if file is None or not _is_sound(file, path):
        name = file.name if file else storage.readable_name(path.name)
        # A name that is not text could not be stored, and so not be found again.
        stays = (in_place or path.is_relative_to(storage.home() / "archive")) and str(path).isprintable()
        place = path if stays else storage.place_for(sha256, name)
        if not stays:
            storage.copy_file(path, place, sha256)
        file = file or ArchiveFile(sha256=sha256, name=name, size=place.stat().st_size)
        file.path = storage.stored_path(place)
    joins = file.pk is None or not file.collections.filter(id=collection.id).exists()
    file.complete = file.complete and not joins
    owner = User.objects.filter(id=owner_id).values_list("username", flat=True).first() if owner_id else None
    write_note(file, [*(file.collections.all() if file.pk else []), collection], owner)
    file.save()
    file.collections.add(collection)
    return file


def write_note(file: ArchiveFile, collections: list[Collection], owner: str | None, *, anew: bool = False) -> None:
    """A file keeps the owner that it was first deposited with, unless its note is written `anew`."""
    earlier = {} if anew else read_note(file.sha256) or {}
    described = {one.name: {"title": one.title, "published": one.published} for one in collections}
    note = {"sha256": file.sha256, "name": file.name, "path": file.path, "collections": described}
    sidecars.write(_note_path(file.sha256), {"owner": owner} | earlier | note)


def note_as_public(sha256: str, capture_ids: Iterable[str]) -> None:
    """These captures of a private file have been opened to the public."""
    with file_lock(sha256):
        if note := read_note(sha256):
            sidecars.write(_note_path(sha256), note | {"public": sorted({*note.get("public", []), *capture_ids})})


def read_note(sha256: str) -> sidecars.Note | None:
    return sidecars.read(_note_path(sha256))


def noted_checksums() -> set[str]:
    return {path.stem for path in sidecars.folder("deposits").glob("*/*.json")}


def noted_since(time: datetime | None) -> Iterator[sidecars.Note]:
    for path in sidecars.folder("deposits").glob("*/*.json"):
        with suppress(FileNotFoundError):
            if (time is None or path.stat().st_mtime >= time.timestamp()) and (note := sidecars.read(path)):
                yield note


def forget_note(sha256: str) -> None:
    _note_path(sha256).unlink(missing_ok=True)


def _note_path(sha256: str) -> Path:
    return sidecars.folder("deposits") / sha256[:2] / f"{sha256}.json"


def _is_sound(file: ArchiveFile, offered: Path) -> bool:
    stored = storage.path_of(file)
    return stored == offered or (stored.is_file() and storage.sha256_of(stored) == file.sha256)

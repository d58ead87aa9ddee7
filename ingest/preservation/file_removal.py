"""Removal of a file or a collection. A capture that another file also holds stays."""

from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from ingest.archive import deposits, ledger, storage
from ingest.archive.audit_log import log
from ingest.archive.collections import publish
from ingest.archive.documents import delete_orphans
from ingest.archive.ledger import EntryKind
from ingest.archive.memberships import captures_held, set_collections, sync_memberships
from ingest.archive.models import ArchiveFile, Capture, CaptureCopy, Collection, Document
from ingest.archive.volumes import delete_unpacked
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.jobs.locks import lock
from ingest.pipeline.revisits import release_revisits, resolve_revisits
from ingest.preservation.leftovers import clear_leftovers
from ingest.preservation.signals import file_removed
from ingest.summaries.totals import recounting_captures


@dataclass(frozen=True, slots=True)
class Removal:
    files: list[ArchiveFile]
    collection: Collection | None = None

    @classmethod
    def of_collection(cls, collection: Collection) -> "Removal":
        """Plan to remove a collection, with the files that are in no other."""
        others = Collection.objects.exclude(id=collection.id)
        return cls(list(collection.files.exclude(collections__in=others)), collection)

    def captures(self) -> QuerySet[Capture]:
        """Return the captures that will be deleted."""
        elsewhere = CaptureCopy.objects.filter(capture=OuterRef("pk")).exclude(volume__file__in=self.files)
        return Capture.objects.filter(~Exists(elsewhere), volume__file__in=self.files)

    def documents(self) -> QuerySet[Document]:
        staying = Capture.objects.filter(document=OuterRef("pk")).exclude(id__in=self.captures())
        items = Q(outside_collection=self.collection) if self.collection else Q()
        return Document.objects.filter(Q(~Exists(staying), id__in=self.captures().values("document")) | items)

    def revisits(self) -> QuerySet[Capture]:
        """Return the revisits in other files that will lose their original."""
        return Capture.objects.filter(original__in=self.captures()).exclude(id__in=self.captures())


def file_named(text: str) -> ArchiveFile:
    """Find a file by a path to the same content, by its name, or by the start of its SHA-256."""
    if Path(text).is_file():
        found = ArchiveFile.objects.filter(sha256=storage.sha256_of(Path(text)))
    else:
        by_checksum = Q(sha256__startswith=text.lower()) if len(text) >= 8 else Q()
        found = ArchiveFile.objects.filter(Q(name=storage.readable_name(Path(text).name)) | by_checksum)
    files = list(found[:10])
    if len(files) > 1:
        checksums = ", ".join(file.sha256[:12] for file in files)
        raise Refusal(_("Several files are called so. Name one by its checksum: %(list)s.") % {"list": checksums})
    if not files:
        raise Refusal(_("The archive holds no file “%(name)s”.") % {"name": storage.readable_name(text)})
    return files[0]


def remove(removal: Removal, *, by: str = "") -> None:
    """Write a removal to the ledger, and carry it out. Recovery finishes one that is interrupted."""
    with lock("removal"):
        if collection := removal.collection:
            publish(collection, False, by=by)
            for file in collection.files.exclude(id__in=[file.id for file in removal.files]):
                set_collections(file, file.collections.exclude(id=collection.id), by=by)
        for file in removal.files:
            with deposits.file_lock(file.sha256):
                with ledger.locked():
                    ledger.write(EntryKind.FILE, {file.sha256: None}, by=by)
                _remove_file(file, by)
        if collection:
            with ledger.locked():
                ledger.write(EntryKind.COLLECTION, {collection.name: None}, by=by)
            _remove_collection(collection, by)
    clear_leftovers(removal.files)


def finish_removals() -> None:
    """Remove the files and collections that the ledger says are removed."""
    with lock("removal"):
        for removed in list(ledger.unsettled(EntryKind.FILE).filter(state__isnull=True)):
            with deposits.file_lock(removed.key):
                if deposits.file_state(removed.key) is None:
                    for file in ArchiveFile.objects.filter(sha256=removed.key):
                        _remove_file(file, removed.by)
                    ledger.settle(EntryKind.FILE, removed.key)
        for removed in list(ledger.unsettled(EntryKind.COLLECTION)):
            for collection in Collection.objects.filter(name=removed.key, files=None):
                _remove_collection(collection, removed.by)


def _remove_file(file: ArchiveFile, by: str) -> None:
    ArchiveFile.objects.filter(id=file.id).update(complete=False)
    held = captures_held(file)
    released: list[str] = []
    while ids := list(held.values_list("id", flat=True)[:500]):
        released += _remove_captures(ids, file)
    for batch in batched(released):
        resolve_revisits(Capture.objects.filter(id__in=batch), interactive=True)
    delete_unpacked(file)
    file_removed.send(None)
    if storage.path_of(file).is_relative_to(storage.home() / "archive"):
        storage.path_of(file).unlink(missing_ok=True)
    with transaction.atomic():
        log("file removed", by=by, name=file.name, sha256=file.sha256)
        ArchiveFile.objects.filter(id=file.id).delete()
        ledger.settle(EntryKind.FILE, file.sha256)


@transaction.atomic
def _remove_captures(ids: list[str], file: ArchiveFile) -> list[str]:
    """Delete the captures or move them to a copy. Return the revisits that lost their original."""
    captures = Capture.objects.filter(id__in=ids)
    documents = list(filter(None, captures.values_list("document_id", flat=True)))
    CaptureCopy.objects.filter(capture__in=ids, volume__file=file).delete()
    copies = CaptureCopy.objects.filter(capture__in=captures.filter(volume__file=file))
    moved = {copy.capture_id: copy for copy in copies}
    places = [Capture(id=pk, volume_id=to.volume_id, offset=to.offset, length=to.length) for pk, to in moved.items()]
    Capture.objects.bulk_update(places, ["volume", "offset", "length"], batch_size=100)
    CaptureCopy.objects.filter(id__in=[copy.id for copy in moved.values()]).delete()
    gone = captures.filter(volume__file=file)
    released = release_revisits(Capture.objects.filter(original__in=gone))
    with recounting_captures(ids):
        gone.delete()
    sync_memberships(ids)
    delete_orphans(documents, interactive=True)
    return released


def _remove_collection(collection: Collection, by: str) -> None:
    while items := list(collection.items.values_list("id", flat=True)[:500]):
        delete_orphans(items, interactive=True)
    with transaction.atomic():
        log("collection removed", by=by, collection=collection.name)
        ledger.settle(EntryKind.COLLECTION, collection.name)
        collection.delete()

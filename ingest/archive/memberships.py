"""Which collections a capture is in: always those of the files that hold it."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from ingest.archive import deposits, ledger
from ingest.archive.documents import mark_changed
from ingest.archive.ledger import EntryKind
from ingest.archive.models import ArchiveFile, Capture, CaptureCopy, Collection, Membership
from ingest.bulk import batched, insert_rows


def captures_held(file: ArchiveFile) -> QuerySet[Capture]:
    """Return the captures whose records are in the file, those that are read from another file included."""
    copied = CaptureCopy.objects.filter(volume__file=file).values("capture")
    return Capture.objects.filter(Q(volume__in=file.volumes.all()) | Q(id__in=copied))


def set_collections(file: ArchiveFile, collections: Iterable[Collection], *, by: str = "") -> None:
    """Put a file in exactly these collections, of which there must be at least one."""
    with deposits.file_lock(file.sha256):
        deposits.record_file(file.sha256, by=by, collections=sorted(collection.name for collection in collections))
        sync_file(deposits.apply_file_state(file.sha256))
        ledger.settle(EntryKind.FILE, file.sha256)


def sync_file(file: ArchiveFile) -> None:
    for ids in batched(list(captures_held(file).values_list("id", flat=True))):
        sync_memberships(ids)


@transaction.atomic
def sync_memberships(capture_ids: list[str]) -> None:
    """Put each capture in the collections of the files that hold it, and in no other."""
    captures, copies = Capture.objects.filter(id__in=capture_ids), CaptureCopy.objects.filter(capture__in=capture_ids)
    wanted = {
        *captures.values_list("id", "volume__file__collections"),
        *copies.values_list("capture", "volume__file__collections"),
    }
    rows = Membership.objects.filter(capture__in=capture_ids).values_list("capture", "collection", "id")
    present = {(capture, collection): pk for capture, collection, pk in rows}
    missing, stale = [pair for pair in wanted - present.keys() if pair[1]], present.keys() - wanted
    insert_rows(Membership, ("capture_id", "collection_id"), sorted(missing))
    Membership.objects.filter(id__in=[present[pair] for pair in stale]).delete()
    changed = captures.filter(id__in={capture for capture, _collection in (*missing, *stale)})
    mark_changed(filter(None, changed.values_list("document_id", flat=True)), interactive=True)

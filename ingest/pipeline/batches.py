"""A batch of entries: analysed on the pool while those before it are stored, then stored in one transaction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive.documents import mark_changed
from ingest.archive.models import Capture, CaptureCopy, Collection, Document, Membership, Tombstone, Volume
from ingest.bulk import insert_rows
from ingest.pipeline.analysis import DocumentAnalysis, PendingAnalyses, store_documents
from ingest.pipeline.capture_parser import ParsedCapture, capture_id
from ingest.warc.reader import RecordFault
from ingest.warc.urls import KEY_LENGTH, site_of

ENTRIES_IN_A_BATCH = 1000
PAGES_IN_A_BATCH = 200
BYTES_IN_A_BATCH = 24 << 20
BATCHES_AHEAD = 6
"""Work for the pool while the index is written, which takes as long as analysing several batches."""
AS_READ = (
    "id", "url", "method", "time", "record_type", "record_id", "status", "media_type", "redirect", "sha256", "digest",
    "size", "truncated", "offset", "length", "refers_to",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class BatchDestination:
    volume: Volume
    collection: Collection
    owner_id: int | None
    interactive: bool


@dataclass(frozen=True, slots=True)
class BatchResult:
    captures: int
    documents: int
    faults: list[RecordFault]


def in_batches(entries: Iterable[ParsedCapture]) -> Iterator[list[ParsedCapture]]:
    batch: list[ParsedCapture] = []
    pages = size = 0
    for entry in entries:
        batch.append(entry)
        if entry.material:
            pages, size = pages + 1, size + len(entry.material.body)
        if len(batch) >= ENTRIES_IN_A_BATCH or pages >= PAGES_IN_A_BATCH or size >= BYTES_IN_A_BATCH:
            yield batch
            batch, pages, size = [], 0, 0
    if batch:
        yield batch


class CaptureBatch:
    def __init__(self, entries: list[ParsedCapture], destination: BatchDestination, workers: int) -> None:
        purged = set(Tombstone.objects.filter(id__in=[entry.id for entry in entries]).values_list("id", flat=True))
        self.entries, self.destination = [entry for entry in entries if entry.id not in purged], destination
        materials = {entry.material.document_id: entry.material for entry in self.entries if entry.material}
        known = set(Document.objects.filter(id__in=materials).values_list("id", flat=True))
        new = [material for key, material in materials.items() if key not in known]
        self.size = sum(len(entry.material.body) for entry in self.entries if entry.material)
        self._analysing = PendingAnalyses(new, destination.collection.language, workers)

    def store(self) -> BatchResult:
        results = self._analysing.results()
        unread = {key: result for key, result in results.items() if isinstance(result, str)}
        faults = []
        for entry in self.entries:
            if entry.material and (cause := unread.get(entry.material.document_id)):
                message = _("%(url)s is kept, but its text cannot be searched. %(cause)s")
                faults.append(RecordFault(entry.offset, message % {"url": entry.url[:200], "cause": cause}))
                entry.material = None
        with transaction.atomic():
            new, again = self._sorted_out()
            wanted = {entry.material.document_id for entry in new if entry.material}
            analyses = [
                one for one in results.values() if isinstance(one, DocumentAnalysis) and one.document_id in wanted
            ]
            documents = store_documents(analyses)
            self._store_captures(new, again)
            fresh, interactive = {one.document_id for one in analyses}, self.destination.interactive
            touched = {entry.material.document_id for entry in new if entry.material} | set(again.values())
            mark_changed(fresh, interactive=interactive, analysed=True)
            mark_changed(filter(None, touched - fresh), interactive=interactive)
        return BatchResult(len(new), documents, faults)

    def _sorted_out(self) -> tuple[list[ParsedCapture], dict[tuple[str, int, int], str | None]]:
        """New captures, and known ones by their id and place, with their document."""
        rows = Capture.objects.filter(id__in=[entry.id for entry in self.entries])
        known: dict[str, tuple[str, str | None]]
        known = {row[0]: row[1:] for row in rows.values_list("id", "sha256", "document_id")}
        new, again = [], {}
        for entry in self.entries:
            if entry.id in known and entry.sha256 not in ("", known[entry.id][0]):
                # Some tools give one id, URL and date to different payloads. Neither may be lost.
                entry.id = capture_id(entry.url, entry.time, entry.record_type, entry.record_id + entry.sha256)
                if Tombstone.objects.filter(id=entry.id).exists():
                    continue
                twins = Capture.objects.filter(id=entry.id).values_list("id", "sha256", "document_id")
                known |= {row[0]: row[1:] for row in twins}
            if entry.id not in known:
                new.append(entry)
                known[entry.id] = (entry.sha256, None)
            else:
                again[entry.id, entry.offset, entry.length] = known[entry.id][1]
        return new, again

    def _store_captures(self, new: list[ParsedCapture], again: Iterable[tuple[str, int, int]]) -> None:
        volume_id, owner_id = self.destination.volume.id, self.destination.owner_id
        rows = [
            (
                *(getattr(entry, name) for name in AS_READ),
                *(entry.urlkey[:KEY_LENGTH], entry.urlkey[KEY_LENGTH:], site_of(entry.url), volume_id, owner_id),
                entry.material.document_id if entry.material else None,
            )
            # In one order, so that two ingests of the same records never deadlock on PostgreSQL.
            for entry in sorted(new, key=lambda entry: entry.id)
        ]
        insert_rows(Capture, (*AS_READ, "key", "key_rest", "site", "volume_id", "owner_id", "document_id"), rows)
        places = {*again, *((entry.id, entry.offset, entry.length) for entry in new)}
        ids = sorted({place[0] for place in places})
        here = Capture.objects.filter(id__in=ids).values_list("id", "offset", "length", "volume_id")
        copies = places - {row[:3] for row in here if row[3] == volume_id}
        insert_rows(
            CaptureCopy, ("capture_id", "offset", "length", "volume_id"), [(*place, volume_id) for place in copies]
        )
        insert_rows(Membership, ("capture_id", "collection_id"), [(pk, self.destination.collection.id) for pk in ids])


def is_enough_ahead(waiting: Sequence[CaptureBatch]) -> bool:
    """Whether to store the first of the batches that are being analysed, before reading another."""
    is_large = sum(batch.size for batch in waiting) > 1.5 * BYTES_IN_A_BATCH
    return len(waiting) > (1 if is_large else BATCHES_AHEAD)

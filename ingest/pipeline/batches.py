"""Batches of captures. Each is analysed on the pool while earlier ones are stored, and stored in one transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.archive.documents import mark_stored
from ingest.archive.models import Capture, CaptureCopy, Collection, Document, Membership, Tombstone, Volume
from ingest.bulk import insert_rows
from ingest.pipeline.analysis import PendingAnalyses, store_documents
from ingest.pipeline.capture_parser import ParsedCapture, capture_id
from ingest.pipeline.revisits import sought_by
from ingest.summaries.totals import count_captures
from ingest.warc.reader import RecordFault
from ingest.warc.urls import KEY_LENGTH, site_of

CAPTURES_IN_A_BATCH = 1000
PAGES_IN_A_BATCH = 200
BYTES_IN_A_BATCH = 24 << 20
BATCHES_AHEAD = 6
"""Work for the pool while the index is written, which takes as long as analysing several batches."""
PARSED_FIELDS = (
    "id", "url", "method", "time", "record_type", "record_id", "status", "media_type", "redirect", "sha256", "digest",
    "size", "truncated", "offset", "length", "refers_to",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class BatchDestination:
    volume: Volume
    collections: list[Collection]
    """The first gives its language to text that is too short to tell."""
    owner_id: int | None
    interactive: bool


@dataclass(frozen=True, slots=True)
class BatchResult:
    captures: int
    documents: int
    faults: list[RecordFault]


def in_batches(captures: Iterable[ParsedCapture]) -> Iterator[list[ParsedCapture]]:
    batch: list[ParsedCapture] = []
    pages = size = 0
    for capture in captures:
        batch.append(capture)
        if capture.payload:
            pages, size = pages + 1, size + len(capture.payload.body)
        if len(batch) >= CAPTURES_IN_A_BATCH or pages >= PAGES_IN_A_BATCH or size >= BYTES_IN_A_BATCH:
            yield batch
            batch, pages, size = [], 0, 0
    if batch:
        yield batch


class CaptureBatch:
    """Captures whose new documents are being analysed, until `store` saves both."""

    def __init__(self, captures: list[ParsedCapture], destination: BatchDestination, workers: int) -> None:
        purged = set(Tombstone.objects.filter(id__in=[capture.id for capture in captures]).values_list("id", flat=True))
        self.captures, self.destination = [capture for capture in captures if capture.id not in purged], destination
        payloads = {capture.payload.document_id: capture.payload for capture in self.captures if capture.payload}
        known = set(Document.objects.filter(id__in=payloads).values_list("id", flat=True))
        new = [payload for key, payload in payloads.items() if key not in known]
        self.size = sum(len(capture.payload.body) for capture in self.captures if capture.payload)
        self._analyses = PendingAnalyses(new, destination.collections[0].language, workers)

    def store(self) -> BatchResult:
        results = self._analyses.results()
        failed = {key: result for key, result in results.items() if isinstance(result, str)}
        faults = []
        for capture in self.captures:
            if capture.payload and (cause := failed.get(capture.payload.document_id)):
                message = _("%(url)s is kept, but its text cannot be searched. %(cause)s")
                faults.append(RecordFault(capture.offset, message % {"url": capture.url[:200], "cause": cause}))
                capture.payload = None
            elif capture.payload and getattr(results.get(capture.payload.document_id), "cut", False):
                message = _(
                    "%(url)s is kept whole, but is so long that only the first part of its text can be searched."
                )
                faults.append(RecordFault(capture.offset, message % {"url": capture.url[:200]}))
        with transaction.atomic():
            new, again = self._new_and_known()
            wanted = {capture.payload.document_id for capture in new if capture.payload}
            analyses = [result for key, result in results.items() if key in wanted and not isinstance(result, str)]
            documents = store_documents(analyses)
            self._store_captures(new, again)
            fresh, captured = {analysis.document_id for analysis in analyses}, filter(None, (*wanted, *again.values()))
            mark_stored(fresh, captured, interactive=self.destination.interactive)
        return BatchResult(len(new), documents, faults)

    def _new_and_known(self) -> tuple[list[ParsedCapture], dict[tuple[str, int, int], str | None]]:
        """Return the new captures, and the known ones as a map from (id, offset, length) to document id."""
        rows = Capture.objects.filter(id__in=[capture.id for capture in self.captures])
        known: dict[str, tuple[str, str | None]]
        known = {row[0]: row[1:] for row in rows.values_list("id", "sha256", "document_id")}
        new, again = [], {}
        for capture in self.captures:
            if capture.id in known and capture.sha256 not in ("", known[capture.id][0]):
                # Some tools give one id, URL and date to different payloads. Neither may be lost.
                identity = capture.record_id + capture.sha256
                capture.id = capture_id(capture.url, capture.time, capture.record_type, identity)
                if Tombstone.objects.filter(id=capture.id).exists():
                    continue
                twins = Capture.objects.filter(id=capture.id).values_list("id", "sha256", "document_id")
                known |= {row[0]: row[1:] for row in twins}
            if capture.id not in known:
                new.append(capture)
                known[capture.id] = (capture.sha256, None)
            else:
                again[capture.id, capture.offset, capture.length] = known[capture.id][1]
        return new, again

    def _store_captures(self, new: list[ParsedCapture], again: Iterable[tuple[str, int, int]]) -> None:
        volume_id, owner_id = self.destination.volume.id, self.destination.owner_id
        rows = [
            (
                *(getattr(capture, name) for name in PARSED_FIELDS),
                *(capture.urlkey[:KEY_LENGTH], capture.urlkey[KEY_LENGTH:], site_of(capture.url), volume_id, owner_id),
                capture.payload.document_id if capture.payload else None,
                sought_by(capture),
            )
            for capture in new
        ]
        names = (*PARSED_FIELDS, "key", "key_rest", "site", "volume_id", "owner_id", "document_id", "sought")
        insert_rows(Capture, names, rows)
        locations = {*again, *((capture.id, capture.offset, capture.length) for capture in new)}
        ids = sorted({location[0] for location in locations})
        here = Capture.objects.filter(id__in=ids).values_list("id", "offset", "length", "volume_id")
        ours = {row[:3] for row in here if row[3] == volume_id}
        copies = [(*location, volume_id) for location in locations - ours]
        insert_rows(CaptureCopy, ("capture_id", "offset", "length", "volume_id"), copies)
        members = [(pk, collection.id) for pk in ids for collection in self.destination.collections]
        insert_rows(Membership, ("capture_id", "collection_id"), members)
        # Another worker may have inserted some of them first, from another file.
        inserted = (capture for capture in new if (capture.id, capture.offset, capture.length) in ours)
        count_captures(Counter((site_of(capture.url), capture.media_type) for capture in inserted))


def is_enough_ahead(waiting: Sequence[CaptureBatch]) -> bool:
    """Tell whether to store the oldest waiting batch before reading another."""
    is_large = sum(batch.size for batch in waiting) > 1.5 * BYTES_IN_A_BATCH
    return len(waiting) > (1 if is_large else BATCHES_AHEAD)

"""Resolving revisits: linking each to its original, whichever was ingested first."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import Min, QuerySet

from ingest.archive.documents import DecodedPayload, decoded_capture, delete_orphans, mark_stored
from ingest.archive.models import INDEXED_RECORD_ID, RECORD_ID_START, UNRESOLVED, Capture, Document
from ingest.bulk import batched, update_rows
from ingest.pipeline.analysis import DocumentAnalysis, PendingAnalyses, store_documents
from ingest.pipeline.capture_parser import ParsedCapture
from ingest.summaries.totals import recounting_captures
from ingest.warc.streams import DamagedData
from ingest.warc.urls import KEY_LENGTH, normal_url, url_key

REVISITS_IN_A_BATCH = 200
EMPTY_DIGEST = "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"
"""Heritrix gives it to a revisit that records a 304."""
INHERITED_FIELDS = ("original", "sha256", "size", "truncated", "status", "media_type", "redirect", "document")


def resolve_revisits(arrived: QuerySet[Capture], *, interactive: bool = False, workers: int = 1) -> int:
    """Resolve the revisits among these captures or waiting for them. Return the number of new documents."""
    if not Capture.objects.filter(UNRESOLVED).exists():
        return 0
    documents = 0
    for ids in batched(sorted(_waiting_for(arrived)), REVISITS_IN_A_BATCH):
        revisits = list(Capture.objects.filter(id__in=ids).select_related("volume__file"))
        documents += _link(_with_originals(revisits), interactive, workers)
    return documents


def sought_by(revisit: Capture | ParsedCapture) -> str | None:
    """Return a capture's `sought`, by which an original that arrives later finds it."""
    if revisit.record_type != Capture.RecordType.REVISIT or _digest(revisit):
        return None
    reference = revisit.refers_to or {}
    if "url" in reference:
        return url_key(reference["url"])[:KEY_LENGTH]
    return reference.get("record_id", "")[:INDEXED_RECORD_ID] or None


def _waiting_for(arrived: QuerySet[Capture]) -> set[str]:
    """Return the ids of the unresolved revisits that these captures are, or may be the originals of."""
    waiting, found = Capture.objects.filter(UNRESOLVED).values_list("id", flat=True), set[str]()
    # A query for each index: joined by OR, they would read every unresolved revisit.
    for batch in batched(arrived.values_list("key", "digest", RECORD_ID_START).iterator()):
        keys, digests, record_ids = (set(column) - {""} for column in zip(*batch, strict=True))
        found.update(waiting.filter(key__in=keys))
        found.update(waiting.filter(digest__in=digests))
        found.update(waiting.filter(sought__in=keys | record_ids))
    return found


def release_revisits(revisits: QuerySet[Capture]) -> list[str]:
    """Detach revisits from their originals and return their ids. Call it in a transaction; resolve them after."""
    rows = list(revisits.values_list("id", "document_id"))
    for batch in batched(row[0] for row in rows):
        Capture.objects.filter(id__in=batch).update(original=None, document=None, sha256="", size=0)
    delete_orphans((row[1] for row in rows if row[1]), interactive=True)
    return [row[0] for row in rows]


def _with_originals(revisits: list[Capture]) -> list[tuple[Capture, Capture]]:
    originals = Capture.objects.exclude(record_type=Capture.RecordType.REVISIT)
    by_key = defaultdict(list)
    for capture in originals.filter(key__in={key for revisit in revisits for key in _keys(revisit)}):
        by_key[capture.key].append(capture)
    found = {
        revisit.id: _best(revisit, (capture for key in _keys(revisit) for capture in by_key[key]))
        for revisit in revisits
    }
    lost = [revisit for revisit in revisits if not found[revisit.id]]
    same_digest = originals.filter(digest__in={_digest(revisit) for revisit in lost} - {""}, truncated="")
    first_ids = [row["first"] for row in same_digest.values("digest", "owner").annotate(first=Min("id"))]
    references = [revisit.refers_to or {} for revisit in lost if not _digest(revisit)]
    starts = {ref["record_id"][:INDEXED_RECORD_ID] for ref in references if "record_id" in ref and "url" not in ref}
    named = originals.alias(start=RECORD_ID_START).filter(start__in=starts)
    elsewhere = [*originals.filter(id__in=first_ids), *named]
    found |= {revisit.id: _best(revisit, elsewhere) for revisit in lost}
    return [(revisit, original) for revisit in revisits if (original := found[revisit.id])]


def _keys(revisit: Capture) -> set[str]:
    url = (revisit.refers_to or {}).get("url")
    return {revisit.key, url_key(url)[:KEY_LENGTH]} if url else {revisit.key}


def _digest(revisit: Capture | ParsedCapture) -> str:
    return "" if revisit.digest == EMPTY_DIGEST and revisit.status in (0, 304) else revisit.digest


def _best(revisit: Capture, captures: Iterable[Capture]) -> Capture | None:
    reference, digest = revisit.refers_to or {}, _digest(revisit)
    url = normal_url(reference.get("url", revisit.url))
    time = datetime.fromisoformat(reference["time"]).replace(microsecond=0) if "time" in reference else None

    def evidence(capture: Capture) -> tuple[bool, ...]:
        same_url = normal_url(capture.url) == url
        return (
            capture.record_id == reference.get("record_id"),
            capture.digest == digest,
            same_url and capture.time.replace(microsecond=0) == time,
            # A revisit that names nothing means the last sound capture of its URL.
            same_url and not (digest or time or "record_id" in reference) and capture.time <= revisit.time
            and capture.status == 200,
        )  # fmt: skip

    allowed = (capture for capture in captures if capture.owner_id in (None, revisit.owner_id))
    return max(
        (capture for capture in allowed if any(evidence(capture))),
        key=lambda capture: (not capture.truncated, evidence(capture), -abs(capture.time - revisit.time), capture.id),
        default=None,
    )


def _link(pairs: Sequence[tuple[Capture, Capture]], interactive: bool, workers: int) -> int:
    payloads: dict[str, DecodedPayload] = {}
    for revisit, original in pairs:
        _inherit(revisit, original)
        if revisit.document_id and normal_url(revisit.url) != normal_url(original.url):
            revisit.document_id = None
            with suppress(DamagedData):
                if payload := decoded_capture(revisit):
                    revisit.document_id = payload.document_id
                    payloads[payload.document_id] = payload
    known = set(Document.objects.filter(id__in=payloads).values_list("id", flat=True))
    documents = Document.objects.filter(id__in=[original.document_id for _, original in pairs])
    languages = dict(documents.values_list("id", "language"))
    language_of = {revisit.document_id: languages.get(original.document_id or "", "") for revisit, original in pairs}
    new = [payload for key, payload in payloads.items() if key not in known]
    works = [
        PendingAnalyses([payload for payload in new if language_of[payload.document_id] == language], language, workers)
        for language in {language_of[payload.document_id] for payload in new}
    ]
    analyses = [result for work in works for result in work.results().values() if isinstance(result, DocumentAnalysis)]
    fresh, revisits = {analysis.document_id for analysis in analyses}, [revisit for revisit, _ in pairs]
    for revisit in revisits:
        if revisit.document_id in payloads.keys() - known - fresh:
            revisit.document_id = None
    with transaction.atomic():
        count = store_documents(analyses)
        with recounting_captures(revisit.id for revisit in revisits):
            update_rows(revisits, INHERITED_FIELDS)
        mark_stored(fresh, filter(None, (revisit.document_id for revisit in revisits)), interactive=interactive)
    return count


def _inherit(revisit: Capture, original: Capture) -> None:
    revisit.original, revisit.sha256, revisit.size = original, original.sha256, original.size
    revisit.truncated = original.truncated
    if revisit.status in (0, 304):
        revisit.status, revisit.media_type, revisit.redirect = original.status, original.media_type, original.redirect
    revisit.media_type = revisit.media_type or original.media_type
    revisit.document_id = original.document_id if revisit.status == 200 and revisit.method == "GET" else None

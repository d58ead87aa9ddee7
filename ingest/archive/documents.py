"""Documents: decoding the payloads that have text, and keeping their rows current."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.models import Capture, Document, Resource
from ingest.archive.payloads import open_payload
from ingest.archive.record_changes import announce_records
from ingest.archive.signals import pages_changed
from ingest.bulk import batched
from ingest.exceptions import Refusal
from ingest.jobs.outbox import announce
from ingest.text.content import Content
from ingest.text.pages import MAX_BODY, ParsedPage, kind_of, read_page, within_limit
from ingest.warc.http_codings import first_bytes
from ingest.warc.streams import DamagedData
from ingest.warc.urls import host_of, normal_url

SNIFF_SIZE = 2048


@dataclass(frozen=True, slots=True)
class DecodedPayload:
    """A payload with text in it, decoded and ready to be analysed."""

    document_id: str
    url: str
    content_type: str
    body: bytes
    route: str = ""
    """Each route of a single-page site is a page of its own."""


def decode_payload(url: str, content_type: str, decoded: Iterator[bytes], route: str = "") -> DecodedPayload | None:
    """Return a payload's document, or None if it has no text. It reads no more of the body than it needs."""
    if not host_of(url) or url.endswith("/robots.txt"):
        return None
    start = first_bytes(decoded, SNIFF_SIZE)
    if not start or not (kind := kind_of(content_type, url, start[:SNIFF_SIZE])):
        return None
    body, digest = _start_and_digest(chain([start], decoded))
    identity = f"{normal_url(url)}\n{digest}" + (f"\n{route}" if route else "")
    return DecodedPayload(
        hashlib.sha256(identity.encode()).hexdigest()[:32], url, content_type, within_limit(kind, body), route
    )


def _start_and_digest(chunks: Iterator[bytes]) -> tuple[bytes, str]:
    """Return the first `MAX_BODY` bytes, and their SHA-256."""
    start = io.BytesIO()
    while start.tell() < MAX_BODY and (chunk := next(chunks, None)) is not None:
        start.write(chunk[: MAX_BODY - start.tell()])
    return (body := start.getvalue()), hashlib.sha256(body).hexdigest()


def decoded_capture(capture: Capture) -> DecodedPayload | None:
    payload = open_payload(capture)
    return decode_payload(capture.url, payload.headers.get("Content-Type"), payload.decoded(), capture.route)


def decoded_document(document: Document) -> DecodedPayload:
    """Decode the document's first readable capture. It does not ask the access policy."""
    refusal: Refusal = Refusal(_("The archive holds no capture of this document."))
    for capture in document.captures.select_related("volume__file").order_by("time")[:5]:
        try:
            if payload := decoded_capture(capture):
                return replace(payload, document_id=document.id)
        except DamagedData as damage:
            refusal = damage
    raise refusal


def page_of(document: Document) -> ParsedPage:
    """Parse a document again, in this process: its payload has passed the parsers once."""
    payload = decoded_document(document)
    content = Content.unpack(document.content)
    return read_page(
        payload.body, url=payload.url, content_type=payload.content_type, language=document.language, content=content
    )


def mark_changed(document_ids: Iterable[str], *, interactive: bool = False, analysed: bool = False) -> None:
    """Tell outbox consumers and OAI harvesters that these documents' captures, owner or text changed."""
    for batch in batched(set(document_ids)):
        _touch_pages(batch)
        announce(batch, interactive=interactive, analysed=analysed)


def mark_stored(new: set[str], captured: Iterable[str], *, interactive: bool) -> None:
    """Mark a batch's new and known documents as changed. Two calls of `mark_changed` would lock out of order."""
    known = set(captured) - new
    _touch_pages(new | known)
    announce(new, interactive=interactive, analysed=True)
    announce(known, interactive=interactive)


@transaction.atomic(savepoint=False)
def _touch_pages(document_ids: Iterable[str]) -> None:
    resource_ids = set(Document.objects.filter(id__in=document_ids).values_list("resource_id", flat=True))
    touch_resources(Resource.objects.filter(id__in=resource_ids))
    pages_changed.send(None, resource_ids=resource_ids)


@transaction.atomic(savepoint=False)
def touch_resources(resources: QuerySet[Resource]) -> None:
    """Set the resources' `changed_at`. They are locked in the order of their ids, so that workers cannot deadlock."""
    locked = resources.order_by("id").select_for_update(of=["self"], no_key=True)
    Resource.objects.filter(id__in=locked.values("id")).update(changed_at=timezone.now())


@transaction.atomic
def delete_orphans(document_ids: Iterable[str], *, interactive: bool = False) -> None:
    """Delete those of the documents that have no capture left. Their resources stay, with librarians' decisions."""
    for batch in batched(set(document_ids)):
        gone = set(Document.objects.filter(id__in=batch, captures=None).values_list("id", flat=True))
        mark_changed(set(batch) - gone, interactive=interactive)
        mark_changed(gone, interactive=interactive, analysed=True)
        orphans = Document.objects.filter(id__in=gone)
        resource_ids = set(orphans.values_list("resource_id", flat=True))
        announce_records(resource_ids, interactive=interactive)
        orphans.only("id").delete()
        pages_changed.send(None, resource_ids=resource_ids)

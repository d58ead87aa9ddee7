"""A parser of a volume's records into captures, in one pass that holds no large payload."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from django.utils.translation import gettext as _

from ingest.archive.documents import DecodedPayload, decode_payload
from ingest.archive.models import Capture
from ingest.warc import http_codings
from ingest.warc.reader import LocatedRecord, RecordFault, read_records
from ingest.warc.records import WarcRecord
from ingest.warc.request_keys import MAX_REQUEST_BODY, request_key
from ingest.warc.streams import READ_SIZE, DamagedData, FileExtent
from ingest.warc.timestamps import parse_record_date
from ingest.warc.urls import MAX_URL_LENGTH, ascii_url, url_key

CAPTURE_TYPES = frozenset(Capture.RecordType.values)
RENDERED_FROM = "Hramba-Rendered-From-Date"
"""Marks a page's rendered form, with the date of the response that its `WARC-Concurrent-To` names."""
ROUTE = "Hramba-Route"
"""The fragment by which a single-page site chose a snapshot's page. A record's URL has none."""
TRUNCATED_BY_DAMAGE = "damaged record"


@dataclass(slots=True)
class ParsedCapture:
    """A capture on its way to the database, with its fields named as `Capture` names them."""

    url: str
    time: datetime
    record_type: str
    record_id: str
    status: int
    media_type: str
    redirect: str
    digest: str
    truncated: str
    refers_to: dict[str, str] | None
    concurrent_to: str
    sha256: str = ""
    size: int = 0
    payload: DecodedPayload | None = None
    id: str = ""
    urlkey: str = ""
    method: str = "GET"
    offset: int = 0
    length: int = 0


@dataclass(frozen=True, slots=True)
class ParsedRequest:
    url: str
    record_id: str
    concurrent_to: str
    method: str
    urlkey: str


@dataclass(frozen=True, slots=True)
class CrawlInfo:
    fields: dict[str, str]


def capture_id(url: str, time: datetime, record_type: str, record_id: str) -> str:
    return hashlib.sha256("\n".join((url, time.isoformat(), record_type, record_id)).encode()).hexdigest()[:32]


def parse_captures(extent: FileExtent) -> Iterator[ParsedCapture | CrawlInfo | RecordFault]:
    """Yield a volume's captures, crawl info and faults. A capture is held back, since its request may follow it."""
    waiting: ParsedCapture | None = None
    request: ParsedRequest | None = None
    try:
        for found in read_records(extent, _read):
            if isinstance(found, RecordFault):
                yield found
            elif isinstance(found.value, CrawlInfo):
                yield found.value
            elif isinstance(found.value, ParsedRequest):
                request = found.value
            elif isinstance(found.value, ParsedCapture):
                if waiting:
                    yield waiting
                waiting = _located(found.value, found)
            if waiting and request and _belong_together(waiting, request):
                if request.method != "GET":
                    waiting.method, waiting.urlkey, waiting.payload = request.method, request.urlkey, None
                yield waiting
                waiting = request = None
    except Exception:
        if waiting:
            yield waiting
        raise
    if waiting:
        yield waiting


def _belong_together(capture: ParsedCapture, request: ParsedRequest) -> bool:
    if request.url != capture.url:
        return False
    linked = request.concurrent_to == capture.record_id or capture.concurrent_to == request.record_id
    return linked or not request.concurrent_to


def _located(capture: ParsedCapture, found: LocatedRecord[Any]) -> ParsedCapture:
    capture.offset, capture.length, capture.urlkey = found.offset, found.length, url_key(capture.url)
    identity = capture.record_id
    if found.incomplete or not identity:
        # So that a whole copy of the record, or another ARC record of the same second, is a capture of its own.
        identity += capture.sha256
    if found.incomplete:
        capture.truncated = TRUNCATED_BY_DAMAGE
    capture.id = capture_id(capture.url, capture.time, capture.record_type, identity)
    return capture


def _read(record: WarcRecord) -> ParsedCapture | ParsedRequest | CrawlInfo | None:
    if record.type == "warcinfo":
        start = http_codings.first_bytes(record.chunks(), READ_SIZE)[:READ_SIZE]
        text = start.decode(errors="replace").replace("\0", "")
        return CrawlInfo(dict(re.findall(r"^([\w-]{1,60}): *(\S[^\r\n]{0,500})", text, re.MULTILINE)[:50]))
    if record.type == "request" and record.http and len(record.url) <= MAX_URL_LENGTH:
        method = record.http.line.partition(" ")[0].upper()
        method = method if re.fullmatch("[A-Z]{3,10}", method) else "GET"
        body = http_codings.first_bytes(record.chunks(), MAX_REQUEST_BODY)
        key = request_key(record.url, method, record.http.headers.get("Content-Type"), body)
        ids = (record.headers.get(name) for name in ("WARC-Record-ID", "WARC-Concurrent-To"))
        return ParsedRequest(record.url, next(ids), next(ids), method, key)
    if record.type not in CAPTURE_TYPES:
        return None
    capture = _parse_capture(record)
    if record.type != Capture.RecordType.REVISIT:
        _read_payload(record, capture)
    return capture


def _parse_capture(record: WarcRecord) -> ParsedCapture:
    headers, http, is_revisit = record.headers, record.http, record.type == Capture.RecordType.REVISIT
    time = parse_record_date(headers.get("WARC-Date"))
    if time is None:
        raise DamagedData(_("The record's date “%(text)s” cannot be read.") % {"text": headers.get("WARC-Date")[:40]})
    if not 0 < len(record.url) <= MAX_URL_LENGTH:
        message = _("The record has no URL, or one of more than %(limit)d characters.")
        raise DamagedData(message % {"limit": MAX_URL_LENGTH})
    status = (http.status if http else 0) or (0 if is_revisit else 200)
    content_type = http.headers.get("Content-Type") if http else "" if is_revisit else headers.get("Content-Type")
    media_type = re.split(r"[;,\s]", content_type.lower(), maxsplit=1)[0][:255]
    algorithm, colon, value = headers.get("WARC-Payload-Digest").partition(":")
    return ParsedCapture(
        url=record.url,
        time=time,
        record_type=record.type,
        record_id=headers.get("WARC-Record-ID")[:1000],
        status=status,
        media_type="" if media_type == "application/http" else media_type,
        redirect=_absolute(record.url, http.headers.get("Location")) if http and 300 <= status < 400 else "",
        digest=f"{algorithm.lower().replace('-', '')}{colon}{value}"[:140] if value else "",
        # Heritrix calls every revisit truncated, since it leaves the payload out.
        truncated="" if is_revisit else headers.get("WARC-Truncated")[:30],
        refers_to=_refers_to(record) if is_revisit else _snapshot_fields(record),
        concurrent_to=headers.get("WARC-Concurrent-To"),
    )


def _refers_to(record: WarcRecord) -> dict[str, str]:
    time = parse_record_date(record.headers.get("WARC-Refers-To-Date"))
    fields = {
        "url": record.headers.get("WARC-Refers-To-Target-URI").strip("<>")[:MAX_URL_LENGTH],
        "time": time.isoformat() if time else "",
        "record_id": record.headers.get("WARC-Refers-To")[:1000],
    }
    return {name: value for name, value in fields.items() if value}


def _snapshot_fields(record: WarcRecord) -> dict[str, str] | None:
    """Return a page's route and, of a rendered form, the response that it was made from."""
    route = record.headers.get(ROUTE)
    fields = {"route": ascii_url(route[:MAX_URL_LENGTH])} if route else {}
    if record.type != Capture.RecordType.RESOURCE:
        return fields or None
    if not (date := record.headers.get(RENDERED_FROM)) or (time := parse_record_date(date)) is None:
        return None
    return fields | {"time": time.isoformat(), "record_id": record.headers.get("WARC-Concurrent-To")[:1000]}


def _absolute(url: str, location: str) -> str:
    with suppress(ValueError):
        return ascii_url(urljoin(url, location))[:MAX_URL_LENGTH] if location else ""
    return ""


def _read_payload(record: WarcRecord, capture: ParsedCapture) -> None:
    digests = [hashlib.sha256()] if capture.digest else [hashlib.sha256(), hashlib.sha1()]

    def hashed() -> Iterator[bytes]:
        for chunk in record.chunks():
            capture.size += len(chunk)
            for digest in digests:
                digest.update(chunk)
            yield chunk

    stored = hashed()
    if capture.status == 200:
        headers = record.http.headers if record.http else record.headers
        decoded = http_codings.decoded(stored, headers)
        route = (capture.refers_to or {}).get("route", "")
        capture.payload = decode_payload(capture.url, headers.get("Content-Type"), decoded, route)
    for _chunk in stored:
        pass
    capture.sha256 = digests[0].hexdigest()
    capture.digest = capture.digest or f"sha1:{base64.b32encode(digests[1].digest()).decode()}"

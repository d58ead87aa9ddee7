"""Reading a capture back from its archive file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest.archive.models import Capture, Volume
from ingest.archive.volumes import opened
from ingest.exceptions import Refusal
from ingest.warc import http_codings
from ingest.warc.records import Headers, WarcRecord
from ingest.warc.streams import PIECE, DamagedData

CHECKED_FIRST = 16 << 20
"""A payload up to this size is checked before any of it is given. A larger one breaks off before its last piece."""
DESCRIBE_THE_BYTES = ("content-encoding", "transfer-encoding", "content-length", "content-range")


class MissingOriginal(Refusal):
    """A revisit whose original the archive does not hold."""


@dataclass(frozen=True, slots=True)
class Payload:
    """A capture's response. It holds no open file, and each way of reading it can be called again."""

    status: int
    reason: str
    headers: Headers
    """As the server sent them. A revisit has its own, but for those that describe its original's bytes."""
    record_headers: Headers
    source: Capture
    """The capture whose record holds the bytes: for a revisit, its original."""
    held: bytes | None

    def stored(self) -> Iterator[bytes]:
        return iter([self.held]) if self.held is not None else _checked_stream(self.source)

    def encoded(self) -> Iterator[bytes]:
        """Without chunking, but still under its `Content-Encoding`."""
        return http_codings.without_transfer_coding(self.stored(), self.headers)

    def decoded(self) -> Iterator[bytes]:
        return http_codings.decoded(self.stored(), self.headers)

    def read(self, limit: int) -> bytes:
        """The decoded body, cut at `limit` bytes."""
        return http_codings.first_bytes(self.decoded(), limit)[:limit]


def open_payload(capture: Capture) -> Payload:
    """Raises `DamagedData` or `MissingOriginal`. In a list, `select_related("volume__file")` saves two queries each."""
    if capture.record_type != Capture.RecordType.REVISIT:
        with opened(capture.volume) as extent:
            record = _record_of(capture, WarcRecord(extent, capture.offset))
            held = b"".join(_checked(capture, record)) if capture.size <= CHECKED_FIRST else None
            if held is not None and record.gzipped and not capture.truncated:
                record.finish()  # The gzip checksum also covers the headers.
        headers = (
            record.http.headers if record.http else Headers([("Content-Type", record.headers.get("Content-Type"))])
        )
        return Payload(
            capture.status, record.http.reason if record.http else "", headers, record.headers, capture, held
        )
    source = Capture.objects.select_related("volume__file").filter(id=capture.original_id or "").first()
    if source is None:
        raise MissingOriginal(
            _("This capture only says that the page was unchanged, and the archive lacks the earlier one.")
        )
    original = open_payload(source)
    with opened(capture.volume) as extent:
        record = _record_of(capture, WarcRecord(extent, capture.offset))
    if not record.http or record.http.status != capture.status:
        return Payload(capture.status, original.reason, original.headers, record.headers, source, original.held)
    borrowed = DESCRIBE_THE_BYTES if record.http.headers.get("Content-Type") else (*DESCRIBE_THE_BYTES, "content-type")
    headers = Headers(
        [header for header in record.http.headers if header[0].lower() not in borrowed]
        + [header for header in original.headers if header[0].lower() in borrowed]
    )
    return Payload(capture.status, record.http.reason, headers, record.headers, source, original.held)


def raw_record(volume: Volume, offset: int, length: int) -> Iterator[bytes]:
    """A record's bytes as they stand in the volume: a gzip member, or the record without the empty lines after it."""
    with opened(volume) as extent:
        for at in range(offset, offset + length, PIECE):
            yield extent.read(at, min(PIECE, offset + length - at))


def _record_of(capture: Capture, record: WarcRecord) -> WarcRecord:
    if record.url != capture.url:
        raise _changed(capture)
    return record


def _checked_stream(capture: Capture) -> Iterator[bytes]:
    with opened(capture.volume) as extent:
        yield from _checked(capture, WarcRecord(extent, capture.offset))


def _checked(capture: Capture, record: WarcRecord) -> Iterator[bytes]:
    digest, last = hashlib.sha256(), b""
    record.missing = min(record.missing, capture.size)
    for chunk in record.chunks():
        if last:
            yield last
        digest.update(last := chunk)
    if digest.hexdigest() != capture.sha256:
        raise _changed(capture)
    yield last


def _changed(capture: Capture) -> DamagedData:
    return DamagedData(
        _("The record at offset %(offset)d of %(name)s is no longer what was stored.")
        % {"offset": capture.offset, "name": capture.volume.file.name}
    )

"""Reading a capture back from its archive file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest.archive.models import Capture, Volume
from ingest.archive.volumes import open_volume
from ingest.exceptions import Refusal
from ingest.warc import http_codings
from ingest.warc.header_fields import Headers
from ingest.warc.records import HttpHead, WarcRecord
from ingest.warc.secret_headers import without_secrets
from ingest.warc.streams import READ_SIZE, DamagedData, FileExtent

MAX_BUFFERED = 16 << 20
"""A payload up to this size is verified before it is returned. A larger, damaged one fails before its last chunk."""
ENCODING_HEADERS = ("content-encoding", "transfer-encoding", "content-length", "content-range")


class MissingOriginal(Refusal):
    """A revisit whose original the archive does not hold."""


@dataclass(frozen=True, slots=True)
class Payload:
    """A capture's response. It holds no open file, and each way of reading it can be called again."""

    status: int
    reason: str
    headers: Headers
    """As the server sent them, less cookies and credentials. A revisit has its original's `ENCODING_HEADERS`."""
    record_headers: Headers
    source: Capture
    """The capture whose record holds the bytes: for a revisit, its original."""
    buffered: bytes | None

    def __post_init__(self) -> None:
        for name in ("headers", "record_headers"):
            object.__setattr__(self, name, without_secrets(getattr(self, name)))

    def stored(self) -> Iterator[bytes]:
        return iter([self.buffered]) if self.buffered is not None else _checked_stream(self.source)

    def encoded(self) -> Iterator[bytes]:
        """Yield the body without its transfer coding, but still under its `Content-Encoding`."""
        return http_codings.without_transfer_coding(self.stored(), self.headers)

    def decoded(self) -> Iterator[bytes]:
        return http_codings.decoded(self.stored(), self.headers)

    def read(self, limit: int) -> bytes:
        """Return the decoded body, cut at `limit` bytes."""
        return http_codings.first_bytes(self.decoded(), limit)[:limit]


def open_payload(capture: Capture) -> Payload:
    """Read a capture's response, or raise `DamagedData` or `MissingOriginal`.

    For a list, `select_related("volume__file")` saves two queries a capture.
    """
    if capture.record_type != Capture.RecordType.REVISIT:
        with open_volume(capture.volume) as extent:
            record = _record_of(capture, extent)
            buffered = b"".join(_checked(capture, record)) if capture.size <= MAX_BUFFERED else None
            if buffered is not None and record.gzipped and not capture.truncated:
                record.finish()  # The gzip checksum also covers the headers.
        http = record.http or HttpHead("", Headers([("Content-Type", record.headers.get("Content-Type"))]))
        return Payload(capture.status, http.reason, http.headers, record.headers, capture, buffered)
    source = Capture.objects.select_related("volume__file").filter(id=capture.original_id or "").first()
    if source is None:
        raise MissingOriginal(
            _("This capture only says that the page was unchanged, and the archive lacks the earlier one.")
        )
    original = open_payload(source)
    with open_volume(capture.volume) as extent:
        record = _record_of(capture, extent)
    if not record.http or record.http.status != capture.status:
        return Payload(capture.status, original.reason, original.headers, record.headers, source, original.buffered)
    borrowed = ENCODING_HEADERS if record.http.headers.get("Content-Type") else (*ENCODING_HEADERS, "content-type")
    headers = Headers(
        [header for header in record.http.headers if header[0].lower() not in borrowed]
        + [header for header in original.headers if header[0].lower() in borrowed]
    )
    return Payload(capture.status, record.http.reason, headers, record.headers, source, original.buffered)


def raw_record(volume: Volume, offset: int, length: int) -> Iterator[bytes]:
    """Yield a record's stored bytes: a gzip member, or the record without the empty lines after it."""
    with open_volume(volume) as extent:
        for at in range(offset, offset + length, READ_SIZE):
            yield extent.read(at, min(READ_SIZE, offset + length - at))


def _record_of(capture: Capture, extent: FileExtent) -> WarcRecord:
    record = WarcRecord(extent, capture.offset)
    if record.url != capture.url:
        raise _changed(capture)
    return record


def _checked_stream(capture: Capture) -> Iterator[bytes]:
    with open_volume(capture.volume) as extent:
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

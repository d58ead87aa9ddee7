"""A link's captures as one WARC file, with the same bytes each time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from django.utils.translation import gettext as _

from ingest.archive.models import ArchiveFile, Capture
from ingest.archive.payloads import open_payload, raw_record
from ingest.archive.storage import home, path_of, sha256_of
from ingest.archive.volumes import open_volume
from ingest.collect.fetch.recorded_servers import recorded_server
from ingest.collect.fetch.warc_records import IP_ADDRESS
from ingest.warc.secret_headers import copy_without_secrets, holds_secrets
from ingest.warc.streams import DamagedData
from ingest.warc.writer import WarcWriter
from perma.links.snapshot_files import records_from
from perma.models import Link


@dataclass(frozen=True, slots=True)
class PackagedCapture:
    capture: Capture
    offset: int
    length: int
    payload_size: int


def write_warc(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> list[PackagedCapture]:
    """Write the link's readable `captures`, which must include its page. Raises `DamagedData`."""
    if not any(capture.id == link.capture_id and capture.sha256 == link.sha256 for capture in captures):
        raise DamagedData(_("The copy differs from the one that the link was made for."))
    return list((_copy_records if link.is_snapshot else _rewrite_records)(link, captures, stream))


def _copy_records(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> Iterator[PackagedCapture]:
    """Copy a snapshot's records byte for byte, except for cookies, credentials and what a rule restricts."""
    volume = next(capture.volume for capture in captures if capture.id == link.capture_id)
    by_record = {capture.record_id: capture for capture in captures}
    with open_volume(volume) as extent:
        _require_unchanged(volume.file)
        for record, length in records_from(extent, 0):
            capture = by_record.get(record.headers.get("WARC-Record-ID"))
            about = record.headers.get("WARC-Concurrent-To") or record.headers.get("WARC-Refers-To")
            if not (capture or record.type == "warcinfo" or (record.type != "resource" and about in by_record)):
                continue
            offset = stream.tell()
            if holds_secrets(record):
                copy_without_secrets(extent, record.offset, stream)
            else:
                stream.writelines(raw_record(volume, record.offset, length))
            if capture:
                yield PackagedCapture(capture, offset, stream.tell() - offset, capture.size)


def _require_unchanged(file: ArchiveFile) -> None:
    """Refuse a file that was altered with care. Its gzip checksums would pass, and the alteration would be signed."""
    if sha256_of(path_of(file)) != file.sha256:
        raise DamagedData(_("The copy differs from the one that the link was made for."))


def _rewrite_records(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> Iterator[PackagedCapture]:
    """Write new records for a crawl's payloads, since the originals may be ARC, revisits or have wrong digests."""
    writer = WarcWriter(stream, {"description": f"Permanent link {link.code}"}, fixed_time=link.created_at)
    sent = [capture for capture in captures if not capture.is_rendered or capture.id == link.capture_id]
    for capture in sorted(sent, key=lambda capture: (capture.id != link.capture_id, capture.time, capture.id)):
        payload, offset = open_payload(capture), stream.tell()
        known = {IP_ADDRESS: recorded_server(capture).address, "WARC-Truncated": payload.source.truncated}
        extra = {name: value for name, value in known.items() if value}
        with TemporaryFile(dir=home()) as body:
            body.writelines(payload.stored())
            size = body.tell()
            if capture.url.startswith(("http:", "https:")):
                writer.response(capture.url, capture.time, payload.status, payload.headers, body, extra=extra)
            else:  # Readers expect HTTP headers only under a web address.
                writer.record("resource", capture.url, capture.time, payload.headers.get("Content-Type"), body, extra)
        yield PackagedCapture(capture, offset, stream.tell() - offset, size)

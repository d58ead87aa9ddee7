"""Downloads of a link's captures as WARC or WACZ."""

import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from ingest.archive.models import Capture
from ingest.archive.payloads import open_payload, raw_record
from ingest.archive.volumes import open_volume
from ingest.warc.secret_headers import copy_without_secrets, holds_secrets
from ingest.warc.writer import WarcWriter
from perma.links.snapshot_files import records_from
from perma.models import Link

WARC_NAME = "data.warc.gz"


@dataclass(frozen=True, slots=True)
class PackagedCapture:
    capture: Capture
    offset: int
    length: int


def write_warc(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> list[PackagedCapture]:
    """Write the link's readable `captures`, which must include its page, as one WARC. Raises `DamagedData`."""
    return list((_copy_records if link.is_snapshot else _rewrite_records)(link, captures, stream))


def write_wacz(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> None:
    """Write the captures as a WACZ 1.1.1 package."""
    page = next(capture for capture in captures if capture.id == link.capture_id)
    time = page.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    pages = [
        {"format": "json-pages-1.0", "id": "pages", "title": "All Pages"},
        {"id": page.id, "url": page.url, "ts": time, "title": link.name},
    ]
    with TemporaryFile() as warc, zipfile.ZipFile(stream, "w") as package:
        # Other viewers run the page's scripts, and would take its rendered form for a later version of it.
        indexed = [packaged for packaged in write_warc(link, captures, warc) if packaged.capture.id != link.rendered_id]
        size = warc.tell()
        warc.seek(0)
        resources = [_resource(f"archive/{WARC_NAME}", hashlib.file_digest(warc, "sha256").hexdigest(), size)]
        warc.seek(0)
        with package.open(f"archive/{WARC_NAME}", "w", force_zip64=size >= zipfile.ZIP64_LIMIT) as member:
            shutil.copyfileobj(warc, member)
        for path, lines in (
            ("indexes/index.cdx", sorted(map(_index_line, indexed))),
            ("pages/pages.jsonl", map(json.dumps, pages)),
        ):
            package.writestr(path, text := "".join(f"{line}\n" for line in lines).encode())
            resources.append(_resource(path, hashlib.sha256(text).hexdigest(), len(text)))
        manifest = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": link.name,
            "description": link.address,
            "created": link.created_at.isoformat(timespec="seconds").replace("+00:00", "Z"),
            "software": "Hramba",
            "mainPageUrl": page.url,
            "mainPageDate": time,
            "resources": resources,
        }
        package.writestr("datapackage.json", text := json.dumps(manifest, indent=2).encode())
        digest = {"path": "datapackage.json", "hash": f"sha256:{hashlib.sha256(text).hexdigest()}"}
        package.writestr("datapackage-digest.json", json.dumps(digest, indent=2))


def _copy_records(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> Iterator[PackagedCapture]:
    """Copy a snapshot's records byte for byte, except for cookies, credentials and what a rule restricts."""
    volume = next(capture.volume for capture in captures if capture.id == link.capture_id)
    by_record = {capture.record_id: capture for capture in captures}
    with open_volume(volume) as extent:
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
                yield PackagedCapture(capture, offset, stream.tell() - offset)


def _rewrite_records(link: Link, captures: Sequence[Capture], stream: IO[bytes]) -> Iterator[PackagedCapture]:
    """Write new records for a crawl's payloads, since the originals may be ARC, revisits or have wrong digests."""
    writer = WarcWriter(stream, {"operator": settings.HRAMBA_NAME, "description": link.address})
    sent = [capture for capture in captures if not capture.is_rendered or capture.id == link.capture_id]
    for capture in sorted(sent, key=lambda capture: (capture.id != link.capture_id, capture.time, capture.id)):
        payload, offset = open_payload(capture), stream.tell()
        with TemporaryFile() as body:
            body.writelines(payload.stored())
            if capture.url.startswith(("http:", "https:")):
                writer.response(capture.url, capture.time, payload.status, payload.headers, body)
            else:  # Readers expect HTTP headers only under a web address.
                writer.record("resource", capture.url, capture.time, payload.headers.get("Content-Type"), body)
        yield PackagedCapture(capture, offset, stream.tell() - offset)


def _index_line(packaged: PackagedCapture) -> str:
    capture = packaged.capture
    fields = {
        "url": capture.url,
        "mime": capture.media_type or "unk",
        "status": str(capture.status),
        "digest": capture.digest,
        "length": str(packaged.length),
        "offset": str(packaged.offset),
        "filename": WARC_NAME,
    }
    if capture.method != "GET":
        asked = capture.url.lower().partition("?")[2].split("&")
        sent = [part for part in capture.urlkey.partition("?")[2].split("&") if part not in asked]
        fields["method"] = capture.method
        fields["requestBody"] = "&".join(part for part in sent if "__wb_method" not in part)
    return f"{capture.urlkey} {capture.timestamp} {json.dumps(fields)}"


def _resource(path: str, sha256: str, size: int) -> dict[str, object]:
    return {"name": path.rpartition("/")[2], "path": path, "hash": f"sha256:{sha256}", "bytes": size}

"""A snapshot's WARC: the page, then its screenshot and print, then all that it fetched."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils import timezone

from ingest.archive.entries import RENDERED_FROM, capture_id
from ingest.archive.models import Capture
from ingest.archive.records import Record
from ingest.archive.storage import home, written_whole
from ingest.archive.streams import Extent
from ingest.archive.urls import ascii_url
from ingest.archive.volumes import opened
from ingest.archive.writing import WarcWriter
from ingest.web.recording import write_exchange

if TYPE_CHECKING:
    from perma.snapshots.taking import Snapshot

SCREENSHOT, PRINT = "image/png", "application/pdf"


def snapshot_path(code: str) -> Path:
    return home() / "archive" / "snapshots" / code[:2] / f"{code}.warc.gz"


def write_snapshot(code: str, snapshot: "Snapshot") -> dict[str, Any]:
    """Put it safely on disk, and give what the ledger is to say of it."""
    page, url = snapshot.page, snapshot.page.request.url
    info = {"operator": settings.HRAMBA_NAME, "description": f"Snapshot {code}", "method": snapshot.method.value}
    with written_whole(snapshot_path(code)) as stream:
        writer = WarcWriter(stream, info)
        record_id = write_exchange(writer, page)
        ids, rendered_id = [_id(url, page.time, "response", record_id)], ""
        of_page = {"WARC-Refers-To": record_id}
        # Not captures: they are open to exactly those who may read the page, and search does not find the page twice.
        for media_type, body in ((SCREENSHOT, snapshot.screenshot), (PRINT, snapshot.pdf)):
            if body:
                writer.record("conversion", url, timezone.now(), media_type, body, of_page)
        if snapshot.rendered:
            # Other tools find records by the second, and the page's own must give what the site sent.
            time = max(timezone.now(), page.time.replace(microsecond=0) + timedelta(seconds=1))
            body = snapshot.rendered.encode(errors="replace")
            source = {
                "WARC-Concurrent-To": record_id,
                RENDERED_FROM: f"{page.time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            }
            written = writer.record("resource", url, time, "text/html; charset=utf-8", body, source)
            ids.append(rendered_id := _id(url, time, "resource", written))
        for one in snapshot.exchanges:
            if one is not page:
                ids.append(_id(one.request.url, one.time, "response", write_exchange(writer, one)))
    return {
        "method": snapshot.method,
        "capture_id": ids[0],
        "rendered_id": rendered_id,
        "captured_at": page.time,
        "sha256": hashlib.sha256(page.body).hexdigest(),
        "warnings": snapshot.doubts,
        "captures": ids,
    }


def pictures_of(page: Capture) -> dict[str, bytes]:
    """A snapshot's `SCREENSHOT` and `PRINT`, where it has them. Raises `Damaged`."""
    with opened(page.volume) as extent:
        following = [record for record, _length in islice(records_from(extent, page.offset + page.length), 3)]
        return {
            record.headers.get("Content-Type"): b"".join(Record(extent, record.offset).chunks())
            for record in following
            if record.headers.get("WARC-Refers-To") == page.record_id
        }


def records_from(extent: Extent, offset: int) -> Iterator[tuple[Record, int]]:
    """Each with its length in the file. It has been read to its end, so its gzip checksum holds."""
    while offset < extent.size:
        record = Record(extent, offset)
        record.finish()
        yield record, (length := record.finish_member())
        offset += length


def _id(url: str, time: datetime, record_type: str, record_id: str) -> str:
    return capture_id(ascii_url(url), time, record_type, record_id)

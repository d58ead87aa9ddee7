"""A snapshot's WARC file: its path, and the screenshot and PDF inside it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ingest.archive.models import Capture
from ingest.archive.storage import home
from ingest.archive.volumes import open_volume
from ingest.warc.records import WarcRecord
from ingest.warc.streams import FileExtent

SCREENSHOT, PRINT = "image/png", "application/pdf"


def snapshot_path(code: str) -> Path:
    return home() / "archive" / "snapshots" / code[:2] / f"{code}.warc.gz"


def pictures_of(page: Capture) -> dict[str, bytes]:
    """Return a snapshot's `SCREENSHOT` and `PRINT` by media type, if it has them. Raises `DamagedData`."""
    with open_volume(page.volume) as extent:
        following = [record for record, _length in islice(records_from(extent, page.offset + page.length), 4)]
        return {
            record.headers.get("Content-Type"): b"".join(WarcRecord(extent, record.offset).chunks())
            for record in following
            if record.headers.get("WARC-Refers-To") == page.record_id
        }


def records_from(extent: FileExtent, offset: int) -> Iterator[tuple[WarcRecord, int]]:
    """Yield each record from `offset` on, with its length in the file, after checking its gzip checksum."""
    while offset < extent.size:
        record = WarcRecord(extent, offset)
        record.finish()
        yield record, (length := record.finish_member())
        offset += length

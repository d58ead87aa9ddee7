"""Splitting a file into its records, and copying it without some of them."""

import gzip
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ingest.archive.models import ArchiveFile, Volume
from ingest.archive.payloads import raw_record
from ingest.archive.volumes import open_volume
from ingest.warc.reader import MultiRecordGzip, RecordFault, read_records
from ingest.warc.records import WarcRecord


@dataclass(frozen=True, slots=True)
class RecordHead:
    """The headers that tell which records belong together."""

    type: str = ""
    url: str = ""
    record_id: str = ""
    related: frozenset[str] = frozenset()
    gzipped: bool = False


@dataclass(frozen=True, slots=True)
class FileSegment:
    """A record with what follows it up to the next, or a stretch that cannot be read."""

    volume: Volume
    offset: int
    end: int
    head: RecordHead

    @property
    def place(self) -> str:
        """The segment's location, which is the same in every database."""
        return f"{self.volume.member}@{self.volume.unpacked_from}+{self.offset}"


def segments_of(file: ArchiveFile) -> Iterator[FileSegment]:
    for volume in file.volumes.order_by("id"):
        heads: dict[int, RecordHead] = {}
        with open_volume(volume, sized=True) as extent:
            end = extent.size
            try:
                for item in read_records(extent, _head):
                    heads[item.offset] = RecordHead(gzipped=True) if isinstance(item, RecordFault) else item.value
            except MultiRecordGzip as whole:
                end = whole.offset
        for offset, following in pairwise([*heads, end]):
            yield FileSegment(volume, offset, following, heads[offset])


def write_without(file: ArchiveFile, places: Collection[str], folder: Path) -> Path | None:
    """Copy the file's other records byte for byte. A package becomes a WARC, as its indexes quote the pages."""
    segments = list(segments_of(file))
    kept = [segment for segment in segments if segment.place not in places]
    if not kept:
        return None
    is_package = any(segment.volume.member for segment in segments)
    packs = is_package or any(segment.volume.unpacked_from is not None for segment in segments)
    name = f"{Path(file.name).stem}.warc.gz" if is_package else file.name
    with (path := folder / name).open("wb") as copy:
        for segment in kept:
            chunks = raw_record(segment.volume, segment.offset, segment.end - segment.offset)
            if packs and not segment.head.gzipped:
                with gzip.GzipFile("", "wb", fileobj=copy, mtime=0) as member:
                    member.writelines(chunks)
            else:
                copy.writelines(chunks)
    return path


def _head(record: WarcRecord) -> RecordHead:
    related = (value for name, value in record.headers if name.lower() in ("warc-concurrent-to", "warc-refers-to"))
    return RecordHead(record.type, record.url, record.headers.get("WARC-Record-ID"), frozenset(related), record.gzipped)

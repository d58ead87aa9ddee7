"""A reader of all the records of a volume, which resumes at the next record after a damaged one."""

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.utils.translation import gettext as _

from ingest.warc.records import ARC_LINE, WARC_LINE, WarcRecord
from ingest.warc.streams import GZIP_MAGIC, READ_SIZE, DamagedData, FileExtent

T = TypeVar("T")

SEARCH_STEP = 1 << 20
RECORD_START = re.compile(
    rb"\x1f\x8b\x08|WARC/[01]\.[0-9]+\r*\n[A-Za-z-]+:|(?<=\n)[a-z]+:[^\n]{1,8000} [0-9.]{7,15} [0-9]{8,18} [^\n]*\n"
)


@dataclass(frozen=True, slots=True)
class LocatedRecord(Generic[T]):
    value: T
    offset: int
    length: int
    incomplete: bool
    """The block is not as long as its header says. A `RecordFault` for it comes first."""


@dataclass(frozen=True, slots=True)
class RecordFault:
    offset: int
    message: str


class MultiRecordGzip(Exception):
    """A gzip member that holds several records, which therefore have no offsets of their own."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


def read_records(extent: FileExtent, parse: Callable[[WarcRecord], T]) -> Iterator[LocatedRecord[T] | RecordFault]:
    """Yield `parse(record)` for each sound record, and a fault for each other. `parse` may raise `DamagedData`."""
    if gunzipped_start(extent.read(0, READ_SIZE)).startswith(GZIP_MAGIC):
        raise MultiRecordGzip(0)
    offset = _past_blanks(extent, 0)
    while offset < extent.size:
        try:
            record = WarcRecord(extent, offset)
            value = parse(record)
            end, problem = _end_of(extent, record)
        except DamagedData as damage:
            yield RecordFault(offset, str(damage))
            offset = next_start(extent, offset + 1)
            continue
        if problem:
            yield RecordFault(offset, problem)
        yield LocatedRecord(value, offset, end - offset, bool(problem))
        offset = _past_blanks(extent, end)
        if not record.gzipped and (problem or record.type == "filedesc"):
            offset = next_start(extent, offset)


def begins_a_record(data: bytes) -> bool:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n")
    return bool(WARC_LINE.match(data) or ARC_LINE.match(data))


def gunzipped_start(data: bytes) -> bytes:
    try:
        return zlib.decompressobj(31).decompress(data, READ_SIZE)
    except zlib.error:
        return b""


def _end_of(extent: FileExtent, record: WarcRecord) -> tuple[int, str]:
    """Return where a record ends, and what is wrong with its length if it can still be kept."""
    length, after = record.finish()
    end, rest = record.offset + length, after.lstrip(b"\r\n")
    # ARC writers disagree on what the length of a file's first record counts.
    stray = bool(rest.strip(b"\0")) and record.type != "filedesc"
    if record.gzipped:
        if rest and (begins_a_record(rest) or (not stray and RECORD_START.search(after))):
            raise MultiRecordGzip(record.offset)
        end = record.offset + record.finish_member()
    else:
        # Two empty lines close a WARC record, so junk after them is not this record's fault.
        stray = stray and not (after.startswith(b"\r\n\r\n") or begins_a_record(rest) or rest.startswith(GZIP_MAGIC))
    if not (stray or record.cut_short):
        return end, ""
    inside = record.offset + (1 if record.gzipped else record.head_size)
    if (record.cut_short or not record.gzipped) and next_start(extent, inside) < end:
        raise DamagedData(_("The record is cut short, or its length is wrong: it runs into the next one."))
    if record.cut_short:
        return end, _("The file ends in the middle of this record. What is there is kept, marked as truncated.")
    return end, _("The record is longer than its length says. It is kept, marked as truncated.")


def _past_blanks(extent: FileExtent, offset: int) -> int:
    while data := extent.read(offset, 512):
        rest = data.lstrip(b"\r\n\0")
        offset += len(data) - len(rest)
        if rest:
            break
    return offset


def next_start(extent: FileExtent, offset: int) -> int:
    """Return the first offset, from this one on, at which a record seems to begin."""
    if (not offset or extent.read(offset - 1, 1) == b"\n") and begins_a_record(extent.read(offset, READ_SIZE)):
        return _past_blanks(extent, offset)
    while data := extent.read(offset, SEARCH_STEP + READ_SIZE):
        for found in RECORD_START.finditer(data):
            start = data[found.start() : found.start() + READ_SIZE // 16]
            if found.start() <= SEARCH_STEP and begins_a_record(gunzipped_start(start) or start):
                return offset + found.start()
        offset += SEARCH_STEP
    return extent.size

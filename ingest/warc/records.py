"""One WARC or ARC record, read from its offset.

warcio writes our files but does not read them: it ignores gzip errors, and cannot resume after a bad record.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest.warc.header_fields import Headers, escaped_location, header_fields
from ingest.warc.streams import GZIP_MAGIC, READ_SIZE, DamagedData, ExtentReader, FileExtent, GzipMemberReader

MAX_HEAD = 1 << 20
WARC_LINE = re.compile(rb"WARC/[01]\.[0-9]+\r*\n")
ARC_LINE = re.compile(
    rb"(?P<url>[a-z][a-z0-9+.-]*:[^\n]*?) (?P<ip>[0-9a-fA-F.:-]+) (?P<date>[0-9]{8,18}) (?P<type>[^ \n]*)"
    rb"(?: [^\n]*)? (?P<length>[^ \r\n]+)\r?\n"
)
STATUS_LINE = re.compile(r"(?:HTTP/[0-9.]+|ICY) +([1-9][0-9][0-9])\b ?(.*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class HttpHead:
    line: str
    """The status line or the request line."""
    headers: Headers

    @property
    def status(self) -> int:
        found = STATUS_LINE.match(self.line)
        return int(found[1]) if found else 0

    @property
    def reason(self) -> str:
        found = STATUS_LINE.match(self.line)
        return found[2] if found else ""


class WarcRecord:
    """A record whose headers have been read. An ARC record is given the headers of its WARC equivalent."""

    def __init__(self, extent: FileExtent, offset: int) -> None:
        self.offset = offset
        self.gzipped = extent.read(offset, len(GZIP_MAGIC)) == GZIP_MAGIC
        self._raw = GzipMemberReader(extent, offset) if self.gzipped else ExtentReader(extent, offset)
        self._reader = io.BufferedReader(self._raw, READ_SIZE if self.gzipped else READ_SIZE // 8)
        self._bytes_read = 0
        self.headers = self._read_headers()
        self.type = self.headers.get("WARC-Type").lower()
        self.url = self.headers.get("WARC-Target-URI").removeprefix("<").removesuffix(">").strip().replace(" ", "%20")
        declared = self.headers.get("Content-Length")
        if not re.fullmatch("[0-9]{1,18}", declared):
            raise DamagedData(_("The record's length is “%(text)s”, not a number.") % {"text": declared[:40]})
        self.head_size, self.missing = self._bytes_read, int(declared)
        """`missing` is how much of the block has not been read. After `finish`, how much the file lacks."""
        self.http_bytes = b""
        self.http = self._read_http() if self.url.lower().startswith(("http:", "https:")) else None

    def chunks(self) -> Iterator[bytes]:
        """Yield the rest of the block: the payload as stored, which follows `http_bytes`."""
        while self.missing and (data := self._read(min(READ_SIZE, self.missing))):
            self.missing -= len(data)
            yield data

    def finish(self) -> tuple[int, bytes]:
        """Read to the record's end. Return its length in the file, and the first bytes after its block."""
        for _chunk in self.chunks():
            pass
        after = self._reader.read(READ_SIZE // 8)
        if not self.gzipped:
            return self._bytes_read, after
        return self._raw.position - self.offset, after

    def finish_member(self) -> int:
        """Read to the end of the gzip member, which verifies its checksum, and return its length."""
        while self._reader.read(READ_SIZE):
            pass
        return self._raw.position - self.offset

    @property
    def cut_short(self) -> bool:
        return bool(self.missing) or (isinstance(self._raw, GzipMemberReader) and self._raw.cut_short)

    def _read(self, size: int, *, line: bool = False) -> bytes:
        # Some writers begin a new gzip member in the middle of a record.
        while not (data := self._reader.readline(size) if line else self._reader.read(size)):
            if not (isinstance(self._raw, GzipMemberReader) and self._raw.next_member()):
                break
        self._bytes_read += len(data)
        return data

    def _read_headers(self) -> Headers:
        while (first := self._read(READ_SIZE, line=True)).isspace() and self._bytes_read < READ_SIZE:
            pass
        if WARC_LINE.fullmatch(first.removeprefix(b"\xef\xbb\xbf")):
            lines = self._read_lines(MAX_HEAD)
            if not lines or lines[-1].strip():
                raise DamagedData(_("The record's headers are cut short, or longer than 1 MiB."))
            return _parse_headers(lines)
        if arc := ARC_LINE.fullmatch(first):
            url, date, media_type, length = (_text(arc[name]) for name in ("url", "date", "type", "length"))
            kind = "filedesc" if url.startswith("filedesc:") else "response"
            names = ("WARC-Type", "WARC-Target-URI", "WARC-Date", "WARC-IP-Address", "Content-Type", "Content-Length")
            return Headers(zip(names, (kind, url, date[:14], _text(arc["ip"]), media_type, length), strict=True))
        raise DamagedData(_("No WARC or ARC record begins here."))

    def _read_lines(self, limit: int) -> list[bytes]:
        """Read up to and including the next empty line."""
        lines = []
        while limit and (line := self._read(limit, line=True)):
            lines.append(line)
            limit -= len(line)
            if line.isspace():
                break
        return lines

    def _read_http(self) -> HttpHead | None:
        head = None
        while self.missing and self._http_follows() and (head is None or head.status in (100, 102, 103)):
            lines = self._read_lines(min(MAX_HEAD, self.missing))
            read = b"".join(lines)
            self.http_bytes += read
            self.missing -= len(read)
            if len(self.http_bytes) >= MAX_HEAD:
                raise DamagedData(_("The record's headers are cut short, or longer than 1 MiB."))
            head = _parse_http_head(read)
            if self.type == "request":
                break
        return head

    def _http_follows(self) -> bool:
        start = self._reader.peek(5)[:5]
        if not start and isinstance(self._raw, GzipMemberReader) and self._raw.next_member():
            start = self._reader.peek(5)[:5]
        if not start or self.type == "request":
            return bool(start)
        return self.type in ("response", "revisit") and (b"HTTP/".startswith(start.upper()) or start[:4] == b"ICY ")


def _text(line: bytes) -> str:
    line = line.strip().replace(b"\0", b"")
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("latin-1")


def _parse_headers(lines: list[bytes]) -> Headers:
    return Headers((name, _text(value)) for name, value in header_fields(lines))


def _parse_http_head(head: bytes) -> HttpHead:
    """Read a head as a browser does: a bare CR ends a line too, and a `Location` keeps its bytes in any charset."""
    line, *lines = head.replace(b"\0", b"").splitlines() or [b""]
    fields = header_fields(lines)
    texts = ((name, (escaped_location if name.lower() == "location" else _text)(value)) for name, value in fields)
    return HttpHead(_text(line), Headers(texts))

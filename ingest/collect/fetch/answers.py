"""A reader of HTTP/1 answers that accepts what Chromium accepts.

HTTP libraries refuse much of that by design: libcurl a line without a colon, hyper a 101st header.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader

from django.utils.translation import gettext as _

from ingest.warc import http_codings
from ingest.warc.header_fields import Headers, header_fields
from ingest.warc.streams import GZIP_MAGIC, READ_SIZE

MAX_HEAD = 256 * 1024
MAX_CHUNK_LINE = 16 * 1024
REDIRECTS = (301, 302, 303, 307, 308)
WITHOUT_BODY = (204, 205, 304)
ANSWER_START = re.compile(rb".{0,4}?(?=http)", re.IGNORECASE | re.DOTALL)
"""Browsers pass over four stray bytes, such as a byte order mark or two empty lines."""
VERSION = re.compile(rb"http/([0-9])[0-9]*\.([0-9])", re.IGNORECASE)
STATUS = re.compile(rb"[^ \t]*[ \t]+([0-9]+)[ \t]*(.*)")


class BadAnswer(Exception):
    """An answer that a browser refuses too. Its text is a message for people, with `%(host)s` left open."""


class BodyCut(Exception):
    """The body ended, or stopped making sense, before its length or its last chunk."""


@dataclass(frozen=True, slots=True)
class AnswerHead:
    status: int
    reason: str
    headers: Headers
    """Read as Latin-1, so that each character stands for one byte."""
    chunked: bool
    length: int | None
    """None if the body is chunked, or ends with the connection."""

    @property
    def redirects(self) -> bool:
        return self.status in REDIRECTS and bool(self.headers.get("Location"))


def read_head(stream: BufferedReader) -> AnswerHead:
    """Read the head of the final answer, after any interim ones such as `103 Early Hints`."""
    room = MAX_HEAD
    while True:
        block = _read_block(stream, room)
        head, room = _parse_head(block), room - len(block)
        if not (_is_ended(block) or head.redirects):
            raise BadAnswer(_("%(host)s broke off its answer."))
        if head.status >= 200:
            return head


def read_body(stream: BufferedReader, head: AnswerHead) -> Iterator[bytes]:
    """Yield the body without its chunking, as it arrives. Raise `BodyCut` after the last of an incomplete one."""
    if head.chunked:
        while size := _chunk_size(stream):
            yield from _read_exactly(stream, size)
            if stream.readline(2) not in (b"\r\n", b"\n"):
                raise BodyCut
    elif head.length is None:
        yield from iter(lambda: stream.read1(READ_SIZE), b"")
    else:
        yield from _read_exactly(stream, head.length)


def looks_whole(body: bytes, headers: Headers, limit: int) -> bool:
    """Tell whether a body that seems cut is all there, by gzip's checksum or a page's closing tag.

    Servers announce the length from before compression, or forget the last chunk.
    """
    content = http_codings.first_bytes(http_codings.decoded(iter([body]), headers), limit)
    if body.startswith(GZIP_MAGIC) and body.endswith(struct.pack("<II", zlib.crc32(content), len(content) % 2**32)):
        return bool(content)
    return "html" in headers.get("Content-Type").lower() and content[-1024:].rstrip().lower().endswith(b"</html>")


def _read_block(stream: BufferedReader, room: int) -> bytes:
    first = stream.read(8)
    if not first:
        raise BadAnswer(_("%(host)s closed the connection without an answer."))
    if not (stray := ANSWER_START.match(first)):
        raise BadAnswer(_("%(host)s did not answer as a web server does."))
    block = bytearray(first[stray.end() :])
    while len(block) <= room and not _is_ended(block) and (line := stream.readline(room + 1 - len(block))):
        block += line
    if len(block) > room:
        raise BadAnswer(_("The headers that %(host)s sends are too large: the limit is 256 KiB."))
    return bytes(block)


def _is_ended(block: bytes | bytearray) -> bool:
    return block.endswith((b"\n\n", b"\n\r\n"))


def _parse_head(block: bytes) -> AnswerHead:
    whole_lines = block[: block.rfind(b"\n") + 1] or b"\n"
    status_line, *lines = whole_lines.splitlines()
    found = STATUS.match(status_line)
    digits, reason = found.groups() if found else (b"200", b"")
    if b"\0" in block or not re.fullmatch(b"[1-9][0-9]{2}", digits):
        raise BadAnswer(_("%(host)s did not answer as a web server does."))
    headers = Headers((name, value.decode("latin-1")) for name, value in header_fields(lines))
    status, version = int(digits), VERSION.match(status_line)
    knows_chunks = version is not None and version.groups() >= (b"1", b"1")
    chunked = knows_chunks and "chunked" in map(str.lower, headers.members("Transfer-Encoding"))
    if status in REDIRECTS and len(set(headers.values("Location"))) > 1:
        raise BadAnswer(_("%(host)s redirects to two different addresses at once."))
    length = None if chunked or status < 200 else _content_length(headers)
    return AnswerHead(status, reason.strip().decode("latin-1"), headers, chunked, length)


def _content_length(headers: Headers) -> int | None:
    lengths = set(headers.members("Content-Length"))
    if len(lengths) > 1:
        raise BadAnswer(_("%(host)s gives two different lengths for its answer."))
    found = re.fullmatch("0*([0-9]{1,18})", lengths.pop()) if lengths else None
    return int(found[1]) if found else None


def _chunk_size(stream: BufferedReader) -> int:
    if not (found := http_codings.CHUNK_SIZE_LINE.fullmatch(stream.readline(MAX_CHUNK_LINE))):
        raise BodyCut
    return int(found[1], 16)


def _read_exactly(stream: BufferedReader, size: int) -> Iterator[bytes]:
    while size:
        if not (block := stream.read1(min(size, READ_SIZE))):
            raise BodyCut
        size -= len(block)
        yield block

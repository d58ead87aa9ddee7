"""Streaming decoders of HTTP transfer and content codings.

Crawlers often store a decoded body under the header that announced the coding, so the bytes decide, not the header.
"""

import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import brotli
import zstandard

from ingest.warc.header_fields import Headers
from ingest.warc.streams import GZIP_MAGIC, READ_SIZE

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Chunks = Iterator[bytes]

CHUNK_SIZE_LINE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n")
DECODING_ERRORS = (zlib.error, brotli.error, zstandard.ZstdError)
MAX_CODINGS = 3


class ChunkStream(io.RawIOBase):
    """A readable stream over an iterable of bytes."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._buffered = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        self._buffered = self._buffered or memoryview(next(self._chunks, b""))
        size = min(len(view), len(self._buffered))
        view[:size], self._buffered = self._buffered[:size], self._buffered[size:]
        return size


def without_transfer_coding(chunks: Chunks, headers: Headers) -> Chunks:
    codings = _codings(headers.get("Transfer-Encoding"))
    return _without_codings(_dechunked(chunks) if "chunked" in codings else chunks, codings)


def decoded(chunks: Chunks, headers: Headers) -> Chunks:
    return _without_codings(without_transfer_coding(chunks, headers), _codings(headers.get("Content-Encoding")))


def first_bytes(chunks: Chunks, size: int) -> bytes:
    """Take at least `size` bytes from `chunks`, or all that there are."""
    taken = []
    while size > 0 and (chunk := next(chunks, None)) is not None:
        taken.append(chunk)
        size -= len(chunk)
    return b"".join(taken)


def _codings(header: str) -> list[str]:
    return header.lower().replace(",", " ").split()


def _dechunked(chunks: Chunks) -> Chunks:
    start = first_bytes(chunks, READ_SIZE)
    reader = io.BufferedReader(ChunkStream(chain([start], chunks)))
    first = CHUNK_SIZE_LINE.match(start)
    after_first = start[first.end() + int(first[1], 16) :][:2] if first else b""
    line = b""
    if first and (b"\r\n".startswith(after_first) or after_first.startswith(b"\n")):
        while found := CHUNK_SIZE_LINE.fullmatch(line := reader.readline(1024)):
            size = int(found[1], 16)
            if not size:
                return
            while size and (data := reader.read(min(size, READ_SIZE))):
                size -= len(data)
                yield data
            if (line := reader.readline(2)).strip():
                break
    yield from filter(None, chain([line], iter(lambda: reader.read(READ_SIZE), b"")))


def _without_codings(chunks: Chunks, codings: list[str]) -> Chunks:
    for coding in reversed(codings[-MAX_CODINGS:]):
        if coding in DECODERS:
            chunks = _decoded_if_coded(chunks, DECODERS[coding])
    return chunks


def _decoded_if_coded(chunks: Chunks, decode: Callable[[Chunks], Chunks]) -> Chunks:
    start = first_bytes(chunks, READ_SIZE)
    try:
        is_coded = any(decode(iter([start]))) or _is_empty_when_decoded(start, decode)
    except DECODING_ERRORS:
        is_coded = False
    whole = chain([start], chunks)
    # A body that was cut short or damaged at its source gives what it has.
    with suppress(*DECODING_ERRORS):
        yield from filter(None, decode(whole) if is_coded else whole)


def _is_empty_when_decoded(start: bytes, decode: Callable[[Chunks], Chunks]) -> bool:
    """Tell an empty or truncated coded body from plain text, when decoding gave no output and no error."""
    return decode is _unzstd or not start.decode("latin-1").strip().isprintable() or len(start) < 2


def _inflate(chunks: Chunks, window: int) -> Chunks:
    inflater = zlib.decompressobj(window)
    for data in chunks:
        while data:
            if inflater.eof:
                if not data.startswith(GZIP_MAGIC[:2]):
                    return
                inflater = zlib.decompressobj(window)
            yield inflater.decompress(data, READ_SIZE)
            data = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()


def _undeflate(chunks: Chunks) -> Chunks:
    start = next(chunks, b"")
    # Servers send `deflate` with zlib's wrapper, as they should, or without it.
    wrapped = len(start) > 1 and start[0] & 0x0F == 8 and int.from_bytes(start[:2]) % 31 == 0
    return _inflate(chain([start], chunks), 47 if wrapped or start.startswith(GZIP_MAGIC) else -15)


def _unbrotli(chunks: Chunks) -> Chunks:
    decoder = brotli.Decompressor()
    for data in chunks:
        while not decoder.is_finished() and (output := decoder.process(data, output_buffer_limit=READ_SIZE)):
            data = b""
            yield output


def _unzstd(chunks: Chunks) -> Chunks:
    reader = zstandard.ZstdDecompressor().stream_reader(io.BufferedReader(ChunkStream(chunks)), read_across_frames=True)
    return iter(lambda: reader.read(READ_SIZE), b"")


DECODERS: dict[str, Callable[[Chunks], Chunks]] = {
    "gzip": partial(_inflate, window=31),
    "x-gzip": partial(_inflate, window=31),
    "deflate": _undeflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}

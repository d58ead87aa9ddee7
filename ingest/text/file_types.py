"""File types, told from a file's first bytes by the WHATWG MIME Sniffing rules, and transparent gzip."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, BinaryIO, cast

from django.utils.translation import gettext as _
from xtractmime import extract_mime

from ingest.exceptions import Refusal

SNIFF_SIZE = 1024
PDF, ZIP, GZIP = "application/pdf", "application/zip", "application/x-gzip"
_EXTRA_TYPES = tuple(
    (signature, b"\xff" * 4, None, media_type)
    for signature, media_type in {
        b"wOFF": b"font/woff", b"wOF2": b"font/woff2", b"\xd0\xcf\x11\xe0": b"application/x-ole-storage",
    }.items()
)  # fmt: skip
# These have no signature, or one that text or another format may begin with, such as "BM".
_UNSURE = ("text/plain", "application/octet-stream", "image/bmp", "image/x-icon", "audio/mpeg")


class DamagedGzip(Refusal):
    pass


def sniff(data: bytes) -> str:
    """Return the media type that the first bytes show, or "" if they show none."""
    return _sniffed(bytes(data[:SNIFF_SIZE]).removeprefix(codecs.BOM_UTF8).lstrip()[:64])


@lru_cache(maxsize=256)
def _sniffed(start: bytes) -> str:
    """A site's pages all begin alike."""
    media_type = (extract_mime(start, extra_types=_EXTRA_TYPES) or b"").decode()
    return "" if media_type in _UNSURE else media_type


def is_binary(media_type: str) -> bool:
    """Tell whether a result of `sniff` is a binary format."""
    return bool(media_type) and not media_type.startswith("text/")


@contextmanager
def gunzipped(file: Any) -> Iterator[BinaryIO]:
    """Read an open binary file through gzip if it is gzipped. Raises `DamagedGzip`."""
    buffered = io.BufferedReader(file)
    try:
        yield cast(BinaryIO, gzip.GzipFile(fileobj=buffered) if sniff(buffered.peek()) == GZIP else buffered)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DamagedGzip(_("The gzip file is damaged or cut short.")) from error

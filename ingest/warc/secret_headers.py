"""Cookies and credentials in captured headers. Archive files keep them, and nothing that Hramba gives out does."""

import base64
import gzip
import hashlib
import re
from collections.abc import Iterable
from typing import IO

from ingest.warc.header_fields import Headers
from ingest.warc.records import WarcRecord
from ingest.warc.streams import FileExtent

SECRET_HEADER = re.compile(r"cookie|auth(?!or\b)|token|secret|session|api[-_]?key|csrf|xsrf", re.IGNORECASE)
SECRET_OPTION = re.compile(r"cookie|authorization|--[\w-]*(header|password|post-data|body-data)", re.IGNORECASE)
"""wget writes its whole command line into a file's description."""
_HEADER_LINES = re.compile(rb"^([^\s:][^\n:]*):.*\n?(?:[ \t].*\n?)*", re.MULTILINE)


def without_secrets(headers: Iterable[tuple[str, str]]) -> Headers:
    return Headers(header for header in headers if not SECRET_HEADER.search(header[0]))


def holds_secrets(record: WarcRecord) -> bool:
    return _cleaned(record.http_bytes) != record.http_bytes


def copy_without_secrets(extent: FileExtent, offset: int, stream: IO[bytes]) -> None:
    """Write a record as a gzip member without its secret headers. Only its length and its block's digest change."""
    record = WarcRecord(extent, offset)
    head = _cleaned(record.http_bytes)
    digest, length = hashlib.sha1(head, usedforsecurity=False), len(head) + record.missing
    for chunk in record.chunks():
        digest.update(chunk)
    fields = [field for field in record.headers if field[0].lower() not in ("warc-block-digest", "content-length")]
    fields.append(("WARC-Block-Digest", f"sha1:{base64.b32encode(digest.digest()).decode()}"))
    fields.append(("Content-Length", str(length)))
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields)
    with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as member:
        member.write(f"WARC/1.1\r\n{lines}\r\n".encode() + head)
        member.writelines(WarcRecord(extent, offset).chunks())
        member.write(b"\r\n\r\n")


def _cleaned(http_bytes: bytes) -> bytes:
    first, newline, rest = http_bytes.partition(b"\n")
    kept = _HEADER_LINES.sub(lambda line: b"" if SECRET_HEADER.search(line[1].decode("latin-1")) else line[0], rest)
    return first + newline + kept

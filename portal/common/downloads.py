"""Responses that a browser saves as files."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from ingest.csv_writer import csv_lines

BYTE_ORDER_MARK = "\ufeff"


def download(
    name: str, content: str | bytes | Iterable[str] | Iterable[bytes], media_type: str
) -> StreamingHttpResponse:
    """Return an attachment, with `name` sanitised. Validate first: no error can be shown once streaming begins."""
    stem, _, extension = re.sub(r"[^\w.-]+", "-", name).rpartition(".")
    safe_name = f"{stem.strip('-.')[:100] or 'hramba'}.{extension}"
    return StreamingHttpResponse(
        [content] if isinstance(content, str | bytes) else content,
        content_type=media_type,
        headers={"Content-Disposition": content_disposition_header(True, safe_name) or ""},
    )


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    # Without the BOM, Excel reads č, š and ž in the system's old code page.
    return download(name, chain([BYTE_ORDER_MARK], csv_lines(header, rows)), "text/csv; charset=utf-8")

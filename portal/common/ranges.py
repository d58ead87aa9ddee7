"""Downloads that answer conditional and range requests (RFC 9110)."""

import io
import re
from collections.abc import Callable
from typing import IO

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header, quote_etag

ONE_RANGE = re.compile(r"bytes=\s*(?:([0-9]{1,20})-([0-9]{1,20})?|-([0-9]{1,20}))\s*", re.IGNORECASE)


class _FilePart:
    """Some bytes of a file, as much of a file object as `FileResponse` needs."""

    def __init__(self, stream: IO[bytes], part: range) -> None:
        stream.seek(part.start)
        self._stream, self._left, self.close = stream, len(part), stream.close

    def read(self, size: int) -> bytes:
        data = self._stream.read(min(size, self._left))
        self._left -= len(data)
        return data


def ranged_download(
    request: HttpRequest, stream: IO[bytes], sha256: str, name: str, media_type: str
) -> HttpResponseBase:
    """Send a file, or the one range that is asked for, and close it. Its checksum is its strong ETag."""
    etag, size = quote_etag(sha256), stream.seek(0, io.SEEK_END)
    part = asked_range(request, etag, lambda: size) if request.method == "GET" else None
    response: HttpResponseBase | None = get_conditional_response(request, etag)
    if response is None and part is not None and not part:
        response = HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    if response is None:
        is_head = request.method == "HEAD"
        response = FileResponse(
            _FilePart(stream, range(0) if is_head else part or range(size)), content_type=media_type
        )
        response.block_size = 1 << 16
        response["Content-Length"] = len(part) if part else size
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        if part:
            response.status_code, response["Content-Range"] = 206, f"bytes {part[0]}-{part[-1]}/{size}"
    else:
        stream.close()
    response["ETag"], response["Accept-Ranges"] = etag, "bytes"
    return response


def asked_range(request: HttpRequest, etag: str, measure: Callable[[], int]) -> range | None:
    """Return the bytes asked for, which may be none at all, or None if the whole file is to be sent.

    That is the answer to several ranges, to a malformed one, and to a range of another version of the file.
    `measure` gives the file's size, and is called only for a range.
    """
    found = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not found or request.headers.get("If-Range", etag) != etag:
        return None
    (first, last, suffix), size = found.groups(), measure()
    if suffix:
        return range(max(0, size - int(suffix)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1) if last else size)

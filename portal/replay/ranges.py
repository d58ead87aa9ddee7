"""A payload as an HTTP response: whole or a range of it, compressed as it was captured where the client takes that."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from ingest.archive.payloads import Payload
from ingest.warc.http_codings import first_bytes
from portal.common.ranges import asked_range

BUFFERED = 4 << 20
"""A body up to this size is measured by reading it."""
WITHOUT_BODY = (204, 205, 304)


def payload_response(request: HttpRequest, payload: Payload, content_type: str) -> HttpResponseBase:
    status = status_of(payload)
    if status in WITHOUT_BODY:
        return HttpResponse(status=status, content_type=content_type)
    wanted = status == 200 and "Range" in request.headers
    coding = "" if wanted else _accepted_coding(request, payload)
    tag = f'"{payload.source.sha256[:32]}{coding}"'
    if status == 200 and tag in request.headers.get("If-None-Match", ""):
        return HttpResponse(status=304, content_type=content_type, headers={"ETag": tag})
    chunks = payload.encoded() if coding else payload.decoded()
    start = first_bytes(chunks, BUFFERED)
    size = len(start) if len(start) < BUFFERED else None if _is_coded(payload) else payload.source.size
    chunks, headers = chain([start], chunks), {"ETag": tag, "Accept-Ranges": "bytes"}
    if coding:
        headers["Content-Encoding"] = coding
    if status == 206 and re.fullmatch("[ -~]+", part := payload.headers.get("Content-Range")):
        headers["Content-Range"] = part
    measure = cache(lambda: sum(map(len, payload.decoded())) if size is None else size)
    if wanted and (span := asked_range(request, tag, measure)) is not None:
        total, first, end = measure(), span.start, span.stop
        if first >= end:
            return HttpResponse(status=416, content_type=content_type, headers={"Content-Range": f"bytes */{total}"})
        status, size, chunks = 206, end - first, _part(chunks, first, end)
        headers["Content-Range"] = f"bytes {first}-{end - 1}/{total}"
    if size is not None:
        headers["Content-Length"] = str(size)
    if request.method == "HEAD":
        chunks = iter(())
    if size is not None and size < BUFFERED:
        return HttpResponse(b"".join(chunks), content_type, status, headers=headers)
    return StreamingHttpResponse(chunks, content_type, status, headers=headers)


def status_of(payload: Payload) -> int:
    """Return the captured status, or 200 if HTTP cannot send it as a final one."""
    return payload.status if 200 <= payload.status < 600 else 200


def _accepted_coding(request: HttpRequest, payload: Payload) -> str:
    coding = payload.headers.get("Content-Encoding").lower()
    offers = (offer.replace(" ", "") for offer in request.headers.get("Accept-Encoding", "").lower().split(","))
    accepted = {offer.partition(";")[0] for offer in offers if not re.search(r";q=0(\.0*)?$", offer)}
    if not coding or coding not in accepted or payload.source.truncated:
        return ""
    # Some crawlers store the decoded body but keep the header.
    return coding if first_bytes(payload.encoded(), 64)[:64] != payload.read(64) else ""


def _is_coded(payload: Payload) -> bool:
    return bool(payload.headers.get("Content-Encoding") or payload.headers.get("Transfer-Encoding"))


def _part(chunks: Iterator[bytes], first: int, end: int) -> Iterator[bytes]:
    at = 0
    for chunk in chunks:
        if at + len(chunk) > first:
            yield chunk[max(0, first - at) : end - at]
        if (at := at + len(chunk)) >= end:
            return

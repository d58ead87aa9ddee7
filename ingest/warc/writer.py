"""A writer of WARC 1.1, gzipped by record. Its files enter the archive by the normal ingest."""

import io
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from http.client import responses
from itertools import count
from typing import IO
from uuid import NAMESPACE_URL, uuid5

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ingest.warc.urls import ascii_url

HeaderLines = Sequence[tuple[str, str]]
Body = bytes | IO[bytes]
"""A stream must be seekable, and is written from its start."""

SAME_PAYLOAD = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"


class WarcWriter:
    """A WARC file being written. Each method returns the new record's id.

    With `fixed_time` the file is repeatable: that is its date, and its records' ids follow from their place in it.
    """

    def __init__(
        self, stream: IO[bytes], info: Mapping[str, str] | None = None, *, fixed_time: datetime | None = None
    ) -> None:
        self._writer = WARCWriter(stream, gzip=True, warc_version="1.1")
        fields = {"software": "Hramba", "format": "WARC File Format 1.1", **(info or {})}
        lines = "".join(f"{name}: {_one_line(value)}\r\n" for name, value in fields.items())
        self._id_seeds = (f"{lines} {number}" for number in count()) if fixed_time else None
        self.record("warcinfo", "", fixed_time or datetime.now(UTC), "application/warc-fields", lines.encode())

    def response(
        self,
        url: str,
        time: datetime,
        status: int,
        headers: HeaderLines,
        body: Body,
        *,
        truncated: str = "",
        extra: Mapping[str, str] | None = None,
    ) -> str:
        """Write a response. `truncated` is why the body is cut, such as `length` or `time`; `extra` are WARC headers.

        The body must be coded as `headers` say: leave out a `Transfer-Encoding` that has been decoded.
        """
        extra = {**(extra or {}), "WARC-Truncated": truncated} if truncated else extra
        return self.record("response", url, time, "", body, extra, http=_status_head(status, headers))

    def request(self, url: str, time: datetime, method: str, headers: HeaderLines, body: Body, response_id: str) -> str:
        """Write a request. Call it right after `response`."""
        target = "/" + ascii_url(url).split("/", 3)[-1] if url.count("/") > 2 else "/"
        head = _Head(f"{method} {target} HTTP/1.1", _clean(headers), is_http_request=True)
        return self.record("request", url, time, "", body, {"WARC-Concurrent-To": response_id}, http=head)

    def revisit(
        self,
        url: str,
        time: datetime,
        status: int,
        headers: HeaderLines,
        digest: str,
        original_time: datetime,
        *,
        extra: Mapping[str, str] | None = None,
    ) -> str:
        """Write a revisit. `digest` is the `Capture.digest` of the earlier capture of this URL."""
        extra = {
            **(extra or {}),
            "WARC-Profile": SAME_PAYLOAD,
            "WARC-Payload-Digest": digest,
            "WARC-Refers-To-Target-URI": ascii_url(url),
            "WARC-Refers-To-Date": _date(original_time),
        }
        return self.record("revisit", url, time, "", b"", extra, http=_status_head(status, headers))

    def record(
        self,
        kind: str,
        url: str,
        time: datetime,
        content_type: str,
        body: Body,
        extra: Mapping[str, str] | None = None,
        http: "_Head | None" = None,
    ) -> str:
        """Write a record of any kind. A `resource`, `metadata` or `conversion` has no `http` headers."""
        payload = io.BytesIO(body) if isinstance(body, bytes) else body
        length = payload.seek(0, io.SEEK_END)
        payload.seek(0)
        headers = {"WARC-Date": _date(time), **{name: _one_line(value) for name, value in (extra or {}).items()}}
        if self._id_seeds:
            name = f"{next(self._id_seeds)} {kind} {ascii_url(url)} {_date(time)}"
            headers["WARC-Record-ID"] = f"<{uuid5(NAMESPACE_URL, name).urn}>"
        record = self._writer.create_warc_record(
            ascii_url(url), kind, payload, length, _one_line(content_type), headers, http_headers=http
        )
        self._writer.write_record(record)
        return str(record.rec_headers.get_header("WARC-Record-ID"))


class _Head(StatusAndHeaders):  # type: ignore[misc]
    def to_ascii_bytes(self, filter_func: object = None) -> bytes:
        """Keep non-ASCII headers as the server sent them. warcio would percent-encode them."""
        return str(self.to_str(filter_func)).encode(errors="surrogateescape") + b"\r\n"


def _status_head(status: int, headers: HeaderLines) -> _Head:
    return _Head(f"{status} {responses.get(status, '')}".strip(), _clean(headers), protocol="HTTP/1.1")


def _clean(headers: HeaderLines) -> list[tuple[str, str]]:
    return [(_one_line(name), _one_line(value)) for name, value in headers]


def _one_line(text: str) -> str:
    return text.replace("\r", " ").replace("\n", " ")


def _date(time: datetime) -> str:
    return time.astimezone(UTC).isoformat().replace("+00:00", "Z")

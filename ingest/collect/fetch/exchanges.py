"""One HTTP request and its response, over a connection that the guard has allowed."""

import http.client
import socket
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import SplitResult, urljoin, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch.answers import REDIRECTS, WITHOUT_BODY, BadAnswer, BodyCut, looks_whole, read_body, read_head
from ingest.collect.fetch.connections import Connection, Dialer, proxy_credentials
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.collect.fetch.tls import connect_securely
from ingest.exceptions import Refusal
from ingest.warc import header_fields
from ingest.warc.urls import ascii_url, typed_url

Headers = Sequence[tuple[str, str]]

SECONDS_FOR_A_REDIRECTS_BODY = 2
"""A browser does not wait for it at all, so servers get away with never ending it."""
ISSUER_SECONDS, ISSUER_BYTES, ISSUER_REDIRECTS = 10, 64 * 1024, 3
WRONG_LENGTH = "X-Crawler-Content-Length"
HOP_BY_HOP = {
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
}


@dataclass(frozen=True, slots=True)
class FetchRequest:
    url: str
    """In ASCII, as `urls.typed_url` gives it."""
    method: str = "GET"
    headers: Headers = ()
    body: bytes = b""


@dataclass(frozen=True, slots=True)
class Exchange:
    request: FetchRequest
    status: int
    reason: str
    headers: Headers
    """As the server sent them, a character for each byte, without Transfer-Encoding: the body is de-chunked."""
    body: bytes
    """Not decoded: its Content-Encoding still applies."""
    truncated: str = ""
    """The WARC-Truncated reason, if the body is incomplete: `length`, `time` or `disconnect`."""
    address: str = ""
    """The server's network address; empty behind an outbound proxy."""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    certificates: tuple[bytes, ...] = ()
    """The TLS certificates that the server sent, in DER, its own first."""
    fetched_issuers: tuple[bytes, ...] = ()
    """The intermediate certificates that the server omitted, and that were fetched to verify it."""

    def header(self, name: str) -> str:
        return header_fields.Headers(self.headers).get(name)

    @property
    def redirect(self) -> str:
        """The absolute URL that a redirect points to; empty for any other response."""
        location = self.header("Location")
        if self.status not in REDIRECTS or not location:
            return ""
        location = header_fields.escaped_location(location.encode("latin-1"))
        with suppress(ValueError):
            location = urljoin(self.request.url, location)
        return ascii_url(location.partition("#")[0])


def exchange(
    request: FetchRequest, *, deadline: float, max_bytes: int, spend: Callable[[int], bool] = lambda size: True
) -> Exchange:
    """Send one request. The body is truncated at `max_bytes`, or at `deadline` (a `time.monotonic()` value).

    `spend` gets each block's size and returns False to truncate, so that concurrent requests can share one limit.
    """
    url, began = urlsplit(request.url), datetime.now(UTC)
    with _as_fetch_failure(url.hostname or "", deadline), closing(_connect(url, deadline)) as connection:
        sent = _send(connection.socket, request)
        with connection.socket.makefile("rb") as stream:
            head = read_head(stream)
            if time.monotonic() >= deadline:
                raise TimeoutError
            if head.redirects:
                connection.socket.settimeout(SECONDS_FOR_A_REDIRECTS_BODY)
            has_body = request.method != "HEAD" and head.status not in WITHOUT_BODY
            body, truncated = _collect(read_body(stream, head), max_bytes, spend) if has_body else (b"", "")
    # Our own hanging up looks like the end of the connection.
    ends_with_connection = has_body and not head.chunked and head.length is None
    if time.monotonic() >= deadline and (truncated == "disconnect" or (ends_with_connection and not truncated)):
        truncated = "time"
    headers = header_fields.Headers(header for header in head.headers if header[0].lower() != "transfer-encoding")
    if truncated in ("disconnect", "time") and looks_whole(body, headers, max_bytes):
        truncated = ""
    kept = _with_true_length(headers, len(body)) if has_body and not truncated else headers
    server = (connection.address, began, connection.certificates, connection.fetched_issuers)
    return Exchange(sent, head.status, head.reason, kept, body, truncated, *server)


def _connect(url: SplitResult, deadline: float) -> Connection:
    dialer = Dialer(url, deadline)
    return connect_securely(dialer, partial(_download_issuer, deadline)) if url.scheme == "https" else dialer.dial()


def _send(connection: socket.socket, request: FetchRequest) -> FetchRequest:
    """Send a request, and return it with the headers that were meant for the server."""
    url = urlsplit(request.url)
    host = url.netloc.rpartition("@")[2]
    own = [(name, value) for name, value in request.headers if name.lower() not in {*HOP_BY_HOP, "host"}]
    # A server that announces too great a length then hangs up, where it would keep us waiting.
    headers = [("Host", host), *own, ("Connection", "close")]
    target = f"{url.path or '/'}{'?' if url.query else ''}{url.query}"
    for_proxy: dict[str, str] = {}
    if settings.HRAMBA_FETCH_PROXY and url.scheme == "http":
        target, for_proxy = f"http://{host}{target}", proxy_credentials()
    # `http.client` only writes: it refuses a line break or a space that would split the request.
    sender = http.client.HTTPConnection(url.hostname or "", url.port or 80)
    sender.sock = connection
    sender.putrequest(request.method, target, skip_host=True, skip_accept_encoding=True)
    for name, value in [*headers, *for_proxy.items()]:
        sender.putheader(name, value)
    sender.endheaders(request.body or None)
    return replace(request, headers=headers)


def _collect(arriving: Iterator[bytes], max_bytes: int, spend: Callable[[int], bool]) -> tuple[bytes, str]:
    """Return a body, and why it is truncated if it is."""
    body = bytearray()
    try:
        for block in arriving:
            body += block
            if not spend(len(block)) or len(body) > max_bytes:
                del body[max_bytes:]
                return bytes(body), "length"
    except TimeoutError:
        return bytes(body), "time"
    except (OSError, BodyCut):
        return bytes(body), "disconnect"
    return bytes(body), ""


def _with_true_length(headers: Headers, size: int) -> Headers:
    """Rename a `Content-Length` that is not the body's, as other tools would cut the stored body at it."""
    return [
        (WRONG_LENGTH if name.lower() == "content-length" and value != str(size) else name, value)
        for name, value in headers
    ]


def _download_issuer(deadline: float, url: str) -> bytes:
    """Fetch a certificate over plain HTTP, through the guard. Return nothing if it cannot be had."""
    deadline = min(deadline, time.monotonic() + ISSUER_SECONDS)
    with suppress(Refusal):
        for _request in range(1 + ISSUER_REDIRECTS):
            request = FetchRequest(typed_url(url), headers=[("User-Agent", "Hramba"), ("Accept", "*/*")])
            answer = exchange(request, deadline=deadline, max_bytes=ISSUER_BYTES)
            if not (url := answer.redirect).startswith("http://"):
                return answer.body if answer.status == 200 and not answer.truncated else b""
    return b""


@contextmanager
def _as_fetch_failure(host: str, deadline: float) -> Iterator[None]:
    try:
        yield
    except (OSError, BadAnswer, http.client.HTTPException, ValueError) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            message, cause = _("%(host)s did not answer in time."), FailureCause.TIMEOUT
        elif isinstance(error, BadAnswer):
            message, cause = str(error), FailureCause.BAD_ANSWER
        elif isinstance(error, ssl.SSLError):
            message, cause = _("The certificate of %(host)s cannot be trusted: %(detail)s."), FailureCause.CERTIFICATE
        elif isinstance(error, ConnectionRefusedError):
            message, cause = _("No connection to %(host)s: the server refused it."), FailureCause.NO_CONNECTION
        elif isinstance(error, OSError):
            message, cause = _("No connection to %(host)s: %(detail)s."), FailureCause.OUTAGE
        else:
            message, cause = _("%(host)s did not answer as a web server does."), FailureCause.BAD_ANSWER
        details = (getattr(error, name, "") for name in ("verify_message", "reason", "strerror"))
        detail = str(next(filter(None, details), error)).rstrip(".")
        raise FetchFailed(message % {"host": host, "detail": detail}, cause) from error

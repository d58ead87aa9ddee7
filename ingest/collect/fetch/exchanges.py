"""One HTTP request and its response, over a connection that the guard has allowed."""

import http.client
import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch import address_guard
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.warc.urls import DEFAULT_PORTS, ascii_url

Headers = Sequence[tuple[str, str]]

BLOCK = 65_536
REDIRECTS = (301, 302, 303, 307, 308)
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
    """As the server sent them, except Transfer-Encoding: the body is de-chunked."""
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
        return next((value for found, value in self.headers if found.lower() == name.lower()), "")

    @property
    def redirect(self) -> str:
        """The absolute URL that a redirect points to; empty for any other response."""
        location = self.header("Location").strip()
        if self.status not in REDIRECTS or not location:
            return ""
        with suppress(UnicodeError):
            location = location.encode("latin-1").decode()  # Servers send UTF-8 where HTTP says Latin-1.
        with suppress(ValueError):
            location = urljoin(self.request.url, location)
        return ascii_url(location.partition("#")[0])


def exchange(
    request: FetchRequest, *, deadline: float, max_bytes: int, spend: Callable[[int], bool] = lambda size: True
) -> Exchange:
    """Send one request. The body is truncated at `max_bytes`, or at `deadline` (a `time.monotonic()` value).

    `spend` gets each block's size and returns False to truncate, so that concurrent requests can share one limit.
    """
    url = urlsplit(request.url)
    began = datetime.now(UTC)
    with _as_fetch_failure(url.hostname or "", deadline), _connection(url, deadline) as (connection, address):
        headers = [("Host", url.netloc.rpartition("@")[2])]
        headers += [(name, value) for name, value in request.headers if name.lower() not in {*HOP_BY_HOP, "host"}]
        target = f"{url.path or '/'}{'?' if url.query else ''}{url.query}"
        for_proxy = settings.HRAMBA_FETCH_PROXY and url.scheme == "http"
        if for_proxy:
            target = f"http://{headers[0][1]}{target}"
        connection.putrequest(request.method, target, skip_host=True, skip_accept_encoding=True)
        for name, value in [*headers, *(_proxy_credentials().items() if for_proxy else ())]:
            connection.putheader(name, value)
        connection.endheaders(request.body or None)
        with connection.getresponse() as response:
            if time.monotonic() >= deadline:
                raise TimeoutError
            body, truncated = _read_body(response, deadline, max_bytes, spend)
        received = [(name, " ".join(value.splitlines())) for name, value in response.getheaders()]
    kept = [(name, value) for name, value in received if name.lower() != "transfer-encoding"]
    sent = FetchRequest(request.url, request.method, headers, request.body)
    return Exchange(sent, response.status, response.reason, kept, body, truncated, address, began)


def _read_body(
    response: http.client.HTTPResponse, deadline: float, max_bytes: int, spend: Callable[[int], bool]
) -> tuple[bytes, str]:
    blocks, size, fits, broken = [], 0, True, False
    try:
        while fits and (block := response.read1(BLOCK)):
            blocks.append(block)
            size += len(block)
            fits = spend(len(block)) and size <= max_bytes
    except (OSError, http.client.HTTPException):
        broken = True
    if not fits:
        return b"".join(blocks)[:max_bytes], "length"
    if time.monotonic() >= deadline and response.length != 0:
        return b"".join(blocks), "time"
    return b"".join(blocks), "disconnect" if broken or response.length else ""


@contextmanager
def _connection(url: SplitResult, deadline: float) -> Iterator[tuple[http.client.HTTPConnection, str]]:
    host, port = url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]
    if settings.HRAMBA_FETCH_PROXY:
        plain, address = _connect_to_proxy(host, deadline), ""
    else:
        plain, address = _connect_to_any(address_guard.checked_addresses(host), port, deadline)
    # A socket's own timeout starts anew with each byte, so it would not stop a server that drips.
    watched = plain.dup()
    alarm = threading.Timer(deadline - time.monotonic(), _hang_up, [watched])
    alarm.daemon = True
    alarm.start()
    connection = http.client.HTTPConnection(host, port)
    connection.sock = plain
    try:
        plain.settimeout(None)
        if url.scheme == "https":
            if settings.HRAMBA_FETCH_PROXY:
                _tunnel(plain, f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
            connection.sock = tls_context().wrap_socket(plain, server_hostname=host)
        yield connection, address
    finally:
        alarm.cancel()
        connection.close()
        watched.close()


def _connect_to_any(addresses: list[str], port: int, deadline: float) -> tuple[socket.socket, str]:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), _seconds_left(deadline) / len(addresses)), address
    return socket.create_connection((addresses[-1], port), _seconds_left(deadline)), addresses[-1]


def _connect_to_proxy(host: str, deadline: float) -> socket.socket:
    address_guard.checked_addresses(host)
    proxy = address_guard.outbound_proxy()
    try:
        return socket.create_connection((proxy.hostname, proxy.port or 80), _seconds_left(deadline))
    except OSError:
        raise FetchFailed(_("The archive's outbound proxy does not answer."), FailureCause.NO_CONNECTION) from None


def _tunnel(proxy: socket.socket, authority: str) -> None:
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": authority, **_proxy_credentials()}.items())
    proxy.sendall(f"CONNECT {authority} HTTP/1.1\r\n{headers}\r\n".encode())
    with http.client.HTTPResponse(proxy, method="CONNECT") as response:
        response.begin()
    if response.status != 200:
        message = _("The archive's outbound proxy refused %(host)s with status %(status)d.")
        raise FetchFailed(message % {"host": authority, "status": response.status}, FailureCause.NO_CONNECTION)


def _proxy_credentials() -> dict[str, str]:
    proxy = address_guard.outbound_proxy()
    secret = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    return {"Proxy-Authorization": f"Basic {secret}"} if proxy.username else {}


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def _seconds_left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def _as_fetch_failure(host: str, deadline: float) -> Iterator[None]:
    try:
        yield
    except (OSError, http.client.HTTPException, ValueError) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            message, cause = _("%(host)s did not answer in time."), FailureCause.TIMEOUT
        elif isinstance(error, ssl.SSLError):
            message, cause = _("The certificate of %(host)s cannot be trusted: %(detail)s."), FailureCause.CERTIFICATE
        elif isinstance(error, OSError):
            message, cause = _("No connection to %(host)s: %(detail)s."), FailureCause.NO_CONNECTION
        else:
            message, cause = _("%(host)s did not answer as a web server does."), FailureCause.BAD_ANSWER
        details = (getattr(error, name, "") for name in ("verify_message", "reason", "strerror"))
        detail = str(next(filter(None, details), error)).rstrip(".")
        raise FetchFailed(message % {"host": host, "detail": detail}, cause) from error

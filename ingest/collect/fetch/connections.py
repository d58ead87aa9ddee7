"""A connection to an address that the guard has allowed, or to the outbound proxy, which ends at a deadline."""

import socket
import threading
import time
from base64 import b64encode
from contextlib import suppress
from urllib.parse import SplitResult, unquote

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.collect.fetch import address_guard
from ingest.collect.fetch.answers import read_head
from ingest.collect.fetch.exceptions import FailureCause, FetchFailed
from ingest.warc.urls import DEFAULT_PORTS


class Connection:
    def __init__(self, plain: socket.socket, address: str, deadline: float) -> None:
        self.socket = plain
        self.address = address
        """The server's IP address; empty behind an outbound proxy."""
        self.certificates: tuple[bytes, ...] = ()
        self.fetched_issuers: tuple[bytes, ...] = ()
        # A socket's own timeout starts anew with each byte, so it would not stop a server that drips.
        plain.settimeout(None)
        self._watched = plain.dup()
        self._alarm = threading.Timer(deadline - time.monotonic(), self._hang_up)
        self._alarm.daemon = True
        self._alarm.start()

    def close(self) -> None:
        self._alarm.cancel()
        self.socket.close()
        self._watched.close()

    def _hang_up(self) -> None:
        with suppress(OSError):
            self._watched.shutdown(socket.SHUT_RDWR)


class Dialer:
    """A URL's server, checked by the guard once. Every connection to it goes to an address that was checked."""

    def __init__(self, url: SplitResult, deadline: float) -> None:
        self.host, self.port = url.hostname or "", url.port or DEFAULT_PORTS[url.scheme]
        self._addresses = address_guard.checked_addresses(self.host)
        self._needs_tunnel, self._deadline = url.scheme == "https", deadline

    def dial(self) -> Connection:
        if settings.HRAMBA_FETCH_PROXY:
            return self._through_proxy()
        for address in self._addresses[:-1]:
            with suppress(OSError):
                return self._to_server(address, self._seconds_left() / len(self._addresses))
        return self._to_server(self._addresses[-1], self._seconds_left())

    def _to_server(self, address: str, seconds: float) -> Connection:
        return Connection(socket.create_connection((address, self.port), seconds), address, self._deadline)

    def _through_proxy(self) -> Connection:
        proxy = address_guard.outbound_proxy()
        try:
            plain = socket.create_connection((proxy.hostname, proxy.port or 80), self._seconds_left())
        except OSError:
            raise FetchFailed(_("The archive's outbound proxy does not answer."), FailureCause.OUTAGE) from None
        connection = Connection(plain, "", self._deadline)
        try:
            if self._needs_tunnel:
                _tunnel(plain, f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds


def proxy_credentials() -> dict[str, str]:
    proxy = address_guard.outbound_proxy()
    secret = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    return {"Proxy-Authorization": f"Basic {secret}"} if proxy.username else {}


def _tunnel(proxy: socket.socket, authority: str) -> None:
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": authority, **proxy_credentials()}.items())
    proxy.sendall(f"CONNECT {authority} HTTP/1.1\r\n{headers}\r\n".encode())
    with proxy.makefile("rb") as stream:
        status = read_head(stream).status
    if status != 200:
        message = _("The archive's outbound proxy refused %(host)s with status %(status)d.")
        raise FetchFailed(message % {"host": authority, "status": status}, FailureCause.OUTAGE)

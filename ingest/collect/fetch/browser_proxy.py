"""The loopback proxy that Chromium must use. It terminates TLS to see each request, and opens no tunnel."""

import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.db import connections
from django.utils import translation

from ingest.collect.fetch.exchanges import HOP_BY_HOP, Exchange, FetchRequest
from ingest.exceptions import Refusal

Responder = Callable[[FetchRequest], Exchange]
"""A function that answers a request, or raises `Refusal` to make it fail."""

MAX_REQUEST_BYTES = 10 * 1024 * 1024
SECONDS_IDLE = 30


@contextmanager
def loopback_proxy(respond: Responder) -> Iterator[str]:
    """Run the proxy until the block ends, and yield its URL."""
    with _Server(respond) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, respond: Responder) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond, self.language = respond, translation.get_language()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    timeout = SECONDS_IDLE
    disable_nagle_algorithm = True
    origin = ""

    def handle(self) -> None:
        with translation.override(self.server.language), suppress(OSError):
            super().handle()
        connections.close_all()

    def do_CONNECT(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.origin = f"https://{self.path.removesuffix(':443')}"
        with _tls_context().wrap_socket(self.connection, server_side=True) as self.request:
            self.setup()
            super().handle()

    def do_GET(self) -> None:
        self.close_connection = True
        length = self.headers.get("Content-Length", "0")
        if "Upgrade" in self.headers or not length.isdigit() or int(length) > MAX_REQUEST_BYTES:
            return
        # The standard library has cut the slashes of a path that begins with several.
        url = self.origin + self.requestline.split()[1]
        request = FetchRequest(url, self.command, self.headers.items(), self.rfile.read(int(length)))
        try:
            response = self.server.respond(request)
        except Refusal:
            return
        self.send_response_only(response.status, response.reason)
        for name, value in response.headers:
            if name.lower() not in {*HOP_BY_HOP, "content-length"}:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        # On a connection that is used again, Chromium would repeat a request that was refused.
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(response.body)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


@cache
def _tls_context() -> ssl.SSLContext:
    import trustme

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("relay.invalid").configure_cert(context)
    return context

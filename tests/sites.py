"""A web server of the test's own, on loopback."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.warcs import HTML, as_bytes


class Site:
    """`requests` holds each request's handler, with its `command`, `path`, `headers` and `body`."""

    def __init__(self):
        self.routes, self.requests = {}, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    def add(self, path, body="", *, type=HTML, status=200, headers=None):
        """Serve `body` at a path, and give its address. A function `(request) -> (status, headers, body)` will do."""
        fixed = (status, {"Content-Type": type, **(headers or {})}, body)
        self.routes[path] = body if callable(body) else lambda request: fixed
        return self.url(path)

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(self)
        route = site.routes.get(self.path) or site.routes.get(self.path.partition("?")[0])
        status, headers, body = route(self) if route else (404, {"Content-Type": HTML}, "<h1>Not found</h1>")
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(as_bytes(body)), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(as_bytes(body))

    do_GET = do_POST = do_HEAD = answer

    def log_message(self, *arguments):
        pass

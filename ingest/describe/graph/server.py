"""The process that owns the store: one thread loads the graphs that workers made, and others answer queries."""

import json
import logging
import os
import resource
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import DatabaseError, connections
from django.utils import translation
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from filelock import Timeout

from ingest.describe.graph.loader import GraphLoader
from ingest.describe.graph.protocol import SparqlRequest, SparqlResponse, address_file, authorization_header
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs.locks import daemon_lock

if TYPE_CHECKING:
    from pyoxigraph import Store

logger = logging.getLogger(__name__)

SECONDS_IDLE = 1
SECONDS_TO_CATCH_UP = 3
SECONDS_BETWEEN_LOOKS = 0.05
QUERIES_AT_ONCE = 4
MAX_MEMORY = 4 << 30
STACK = 64 << 20
"""Oxigraph recurses through a query, so the stack must fit the longest query allowed."""
INHERITED_SOCKET = "_HRAMBA_RDF_SOCKET"


def run_store(host: str, port: int) -> None:
    """Serve until the process is ended."""
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY if hard < 0 else min(MAX_MEMORY, hard), hard))
    threading.stack_size(STACK)
    try:
        with daemon_lock("rdf-store", seconds=5), serving(host, port):
            threading.Event().wait()
    except Timeout:
        raise Refusal(_("Another process already owns the RDF store of this home.")) from None


@contextmanager
def serving(host: str = "127.0.0.1", port: int = 0) -> Iterator[None]:
    with StoreServer(host, port) as server:
        loading = threading.Thread(target=server.load_forever, daemon=True)
        loading.start()
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        reachable = "127.0.0.1" if host == "0.0.0.0" else host
        address_file().write_text(f"http://{reachable}:{server.socket.getsockname()[1]}")
        try:
            yield
        finally:
            address_file().unlink(missing_ok=True)
            server.stopping = True
            server.wake.set()
            server.shutdown()
            loading.join()
            server.loader.close()


class StoreServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), QueryHandler, bind_and_activate=False)
        self.socket.close()
        inherited = os.environ.pop(INHERITED_SOCKET, "")
        try:
            self.socket = socket.socket(fileno=int(inherited)) if inherited else socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise Refusal(_("The RDF store cannot listen there: %s.") % error) from None
        self.loader, self.stopping = GraphLoader(), False
        self.wake = threading.Event()
        """Set while a query waits for the store to be current."""
        self.query_slots = threading.Semaphore(QUERIES_AT_ONCE)

    def load_forever(self) -> None:
        while not self.stopping:
            try:
                if self.wake.is_set():
                    self.wake.clear()
                    self.loader.catch_up()
                    self.wake.wait(2 * SECONDS_BETWEEN_LOOKS)  # No bulk load may begin while the query still waits.
                    continue
                busy = self.loader.is_due() and self.loader.step()
            except Exception:
                logger.exception("The RDF store could not follow the archive, and tries again.")
                connections.close_all()
                time.sleep(SECONDS_IDLE)
            else:
                self.wake.wait(0 if busy else SECONDS_IDLE)
        connections.close_all()

    def current_store(self) -> "Store":
        deadline = time.monotonic() + SECONDS_TO_CATCH_UP
        with suppress(DatabaseError):
            while time.monotonic() < deadline:
                if self.loader.is_current() and (store := self.loader.store):
                    return store.oxigraph
                self.wake.set()
                time.sleep(SECONDS_BETWEEN_LOOKS)
        raise Unavailable(_("The RDF store is applying a change of access or of records. Try again in a moment."))

    def restart(self) -> None:
        """Re-execute the process, the only way to stop an Oxigraph query. New clients wait at the same socket."""
        self.socket.set_inheritable(True)
        os.environ[INHERITED_SOCKET] = str(self.socket.fileno())
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


class QueryHandler(BaseHTTPRequestHandler):
    server: StoreServer
    timeout = 30

    def do_POST(self) -> None:
        self._replying, self._language = threading.Lock(), self.headers.get("Accept-Language", "en")
        if not constant_time_compare(self.headers.get("Authorization", ""), authorization_header()):
            self._refuse(HTTPStatus.FORBIDDEN, _("The RDF store belongs to another installation."))
            return
        request = SparqlRequest(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with translation.override(self._language):
            try:
                self._reply(HTTPStatus.OK, self._answer(request))
            except Unavailable as outage:
                self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(outage))
            except Refusal as refusal:
                self._refuse(HTTPStatus.BAD_REQUEST, str(refusal))
            finally:
                connections.close_all()

    def _answer(self, request: SparqlRequest) -> SparqlResponse:
        from ingest.describe.graph.sparql import answer

        if not self.server.query_slots.acquire(timeout=SECONDS_TO_CATCH_UP):
            raise Unavailable(_("The RDF store is busy with other queries. Try again in a moment."))
        seconds = settings.HRAMBA_SPARQL_SECONDS
        message = _("The query was stopped at its time limit of %d s. Narrow it, or add a LIMIT.") % seconds
        alarm = threading.Timer(seconds, self._on_timeout, [message])
        alarm.daemon = True
        try:
            store = self.server.current_store()  # After the wait for a slot, during which a rule may have come.
            alarm.start()
            return answer(store, request)
        finally:
            alarm.cancel()
            self.server.query_slots.release()

    def _on_timeout(self, message: str) -> None:
        logger.warning("A query overran its time, so the RDF store starts again.")
        self._refuse(HTTPStatus.BAD_REQUEST, message)
        self.server.restart()

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._reply(status, SparqlResponse("text/plain; charset=utf-8", message.encode(errors="replace")))

    def _reply(self, status: HTTPStatus, reply: SparqlResponse) -> None:
        if self._replying.acquire(blocking=False):
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", reply.media_type)
                self.send_header("Content-Length", str(len(reply.body)))
                self.end_headers()
                self.wfile.write(reply.body)

    def log_message(self, format: str, *args: object) -> None:
        pass

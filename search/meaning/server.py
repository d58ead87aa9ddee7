"""The model process. It holds this machine's one copy of the model, and answers on the loopback interface."""

import fcntl
import logging
import threading
import time
from contextlib import nullcontext, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec
from django.utils.crypto import constant_time_compare

from ingest.exceptions import Refusal
from search.meaning.embedder import CORES, port_file, token
from search.meaning.manifest import Purpose
from search.meaning.model_folder import prepare

logger = logging.getLogger(__name__)

RETRY_SECONDS = 300
BULK_THREADS = max(1, CORES - 1)
"""One thread more is never given to bulk work, so that a search does not wait behind it."""


class EmbeddingServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder: Path) -> None:
        from search.meaning.encoder import Encoder

        self.encoder, self.token = Encoder(folder, BULK_THREADS + 1), token()
        self.bulk_turns = threading.Semaphore(BULK_THREADS)
        super().__init__(("127.0.0.1", 0), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: EmbeddingServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        if not constant_time_compare(self.headers.get("Authorization", ""), self.server.token):
            return self.send_error(HTTPStatus.FORBIDDEN)
        request = self.rfile.read(int(self.headers["Content-Length"]))
        texts, purpose, is_bulk = msgspec.json.decode(request, type=tuple[list[str], Purpose, bool])
        with self.server.bulk_turns if is_bulk else nullcontext():
            body = self.server.encoder.encode(texts, purpose).tobytes()
        with suppress(ConnectionError):  # The search has gone on without it.
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        pass


def run_embedder() -> None:
    """Serve until the process is ended. A second one on the machine waits, and takes over if the first ends."""
    port_file().parent.mkdir(parents=True, exist_ok=True)
    while True:
        try:
            folder = prepare()
            with port_file().open("ab", buffering=0) as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.truncate(0)
                with EmbeddingServer(folder) as server:
                    file.write(str(server.server_port).encode())
                    server.serve_forever()
        except Refusal as refusal:
            logger.error("%s Search goes by words alone.", refusal)
            time.sleep(RETRY_SECONDS)

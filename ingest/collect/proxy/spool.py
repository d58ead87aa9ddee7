"""The proxy's spool: WARC files that hold its exchanges, without cookies or credentials, until they are ingested."""

import logging
import re
import ssl
import threading
import time
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl

from ingest.collect.fetch.exchanges import HOP_BY_HOP, Exchange, FetchRequest
from ingest.collect.fetch.warc_records import ExchangeWriter
from ingest.pipeline.intake import IngestOptions, ingest_paths
from ingest.warc.secret_headers import SECRET_HEADER

logger = logging.getLogger(__name__)

FILE_PREFIX = "hramba-proxy-"
MAX_BODY = 100 * 1024 * 1024
SECONDS_OF_QUIET = 2
SECONDS_FOR_A_FILE = 30
KEPT_REQUEST_HEADERS = frozenset({"host", "accept", "accept-encoding", "accept-language", "user-agent"})
SECRET_PARAMETER = re.compile(
    r"pass(word|wd)?|pwd|geslo|(\w+[_-])?(token|secret)|api[_-]?key|(php|j)?sess(ion)?[_-]?id", re.IGNORECASE
)
SKIPPED_STATUSES = (101, 206, 304, 401, 407)


class Spool:
    """A folder of WARC files that wait for ingest. Any thread may call `add`."""

    def __init__(self, folder: Path, options: IngestOptions) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._options, self._lock = folder, options, threading.Lock()
        self._open: tuple[IO[bytes], ExchangeWriter] | None = None
        self._opened = self._written = 0.0

    def add(self, flow: Mapping[str, Any], body: bytes) -> bool:
        """Spool an exchange. Return False to skip one that lacks the page, is too large, or has a secret in a URL."""
        received = [
            (_as_latin1(name), _as_latin1(value))
            for name, value in flow["received"]
            if name.lower() not in HOP_BY_HOP and not SECRET_HEADER.search(name)
        ]
        addresses = [flow["url"], *(value for name, value in received if name.lower() == "location")]
        if flow["status"] in SKIPPED_STATUSES or len(body) > MAX_BODY or any(map(_holds_secret, addresses)):
            return False
        sent = [(name, _as_latin1(value)) for name, value in flow["sent"] if name.lower() in KEPT_REQUEST_HEADERS]
        request, began = FetchRequest(flow["url"], headers=sent), datetime.fromtimestamp(flow["time"], UTC)
        address, chain = flow["address"], tuple(map(ssl.PEM_cert_to_DER_cert, flow["certificates"]))
        exchange = Exchange(
            request, flow["status"], flow["reason"], received, body, address=address, time=began, certificates=chain
        )
        with self._lock:
            if self._open is None:
                stream = (self._folder / f"{FILE_PREFIX}{uuid.uuid4().hex}.warc.gz").open("wb")
                self._open, self._opened = (stream, ExchangeWriter(stream)), time.monotonic()
            self._open[1].exchange(exchange)
            self._open[0].flush()
            self._written = time.monotonic()
        return True

    def is_due(self) -> bool:
        now = time.monotonic()
        return bool(self._open) and (now - self._written > SECONDS_OF_QUIET or now - self._opened > SECONDS_FOR_A_FILE)

    def ingest(self) -> int:
        """Ingest the spooled files, including an earlier run's, and return the number of new captures."""
        with self._lock:
            if self._open:
                self._open[0].close()
            self._open, paths = None, sorted(self._folder.glob("*.warc.gz"))
        captures = 0
        for path in paths:
            result = ingest_paths([path], self._options)
            captures += result.captures
            if result.file_ids or not path.stat().st_size:
                path.unlink()
            else:
                logger.warning("%s is kept for another try: %s", path, result.errors[0]["message"])
        return captures


def _as_latin1(text: str) -> str:
    """Return a header as an `Exchange` holds it, a character for each byte. mitmproxy has read it as UTF-8."""
    return text.encode(errors="surrogateescape").replace(b"\0", b"").decode("latin-1")


def _holds_secret(url: str) -> bool:
    parameters = parse_qsl(re.sub("[?#;]", "&", url))
    return any(SECRET_PARAMETER.fullmatch(name) for name, _value in parameters)

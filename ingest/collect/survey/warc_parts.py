"""A harvest's WARC files. Each is written whole and then ingested, so a kill loses only the one being written."""

import hashlib
import shutil
import time
from contextlib import ExitStack
from uuid import uuid4

from django.utils import timezone

from ingest.archive import storage
from ingest.archive.lookup import captures_of
from ingest.archive.models import Capture
from ingest.collect.fetch.client import MIB, user_agent
from ingest.collect.fetch.exchanges import Exchange
from ingest.collect.fetch.warc_records import ExchangeWriter
from ingest.collect.survey.models import Harvest
from ingest.exceptions import Refusal
from ingest.pipeline.intake import IngestOptions, ingest_paths

MAX_BYTES = 200 * MIB
FIRST_SECONDS, MAX_SECONDS = 5, 300
"""Parts grow with the harvest's age: a short harvest loses little to a kill, and a long one makes few files."""


class WarcParts:
    def __init__(self, harvest: Harvest) -> None:
        self._collection = harvest.collection
        self._folder = storage.home() / "derived" / "harvest" / str(harvest.id)
        self._open = ExitStack()
        self._writer: ExchangeWriter | None = None
        self._bytes = 0
        self._began = self._sealed = time.monotonic()

    @property
    def is_due(self) -> bool:
        seconds = min(MAX_SECONDS, max(FIRST_SECONDS, (self._sealed - self._began) / 2))
        return self._bytes >= MAX_BYTES or time.monotonic() - self._sealed >= seconds

    def write(self, exchange: Exchange) -> None:
        writer = self._writer = self._writer or self._begin()
        if original := _identical_capture(exchange):
            writer.unchanged_exchange(exchange, original.digest, original.time)
        else:
            writer.exchange(exchange)
            self._bytes += len(exchange.body)

    def seal(self) -> None:
        self._open.close()
        self._writer, self._bytes, self._sealed = None, 0, time.monotonic()

    def ingest(self) -> None:
        """Ingest the sealed files, including a killed run's, and delete any unsealed one."""
        if paths := sorted(self._folder.glob("*.warc.gz")):
            result = ingest_paths(paths, IngestOptions(collection=self._collection.name))
            if len(result.file_ids) < len(paths):
                raise Refusal(f"{result.errors[0]['file']}: {result.errors[0]['message']}")
        shutil.rmtree(self._folder, ignore_errors=True)
        self._sealed = time.monotonic()

    def _begin(self) -> ExchangeWriter:
        name = f"harvest-{timezone.now():%Y%m%d%H%M%S}-{uuid4().hex[:6]}.warc.gz"
        info = {"isPartOf": self._collection.name, "robots": "obey", "http-header-user-agent": user_agent()}
        return ExchangeWriter(self._open.enter_context(storage.atomic_write(self._folder / name)), info)


def _identical_capture(exchange: Exchange) -> Capture | None:
    if exchange.status != 200 or exchange.truncated or not exchange.body:
        return None
    whole = Capture.objects.filter(record_type=Capture.RecordType.RESPONSE, owner=None, status=200, truncated="")
    same = whole.filter(url=exchange.request.url, sha256=hashlib.sha256(exchange.body).hexdigest())
    return captures_of(exchange.request.url, same).last()

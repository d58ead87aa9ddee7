"""Running the steps' readers on the process pool, where a parser that hangs or crashes costs one page."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from ingest.archive.documents import DecodedPayload, decoded_capture, decoded_document
from ingest.archive.models import Capture, Document
from ingest.exceptions import Refusal
from ingest.jobs import process_pool
from ingest.pipeline.enrichment.steps import ParsedPayload, PayloadReader
from ingest.warc.streams import DamagedData

logger = logging.getLogger(__name__)

PAGES_IN_A_TASK = 25
BYTES_IN_A_TASK = 2 << 20
TASKS_AHEAD = 2

Readers = Mapping[str, PayloadReader]
"""One document's readers, by step."""
Readings = dict[str, Any]
"""What each step's reader returned, or the exception that stopped it."""


class _Reading(NamedTuple):
    payload: DecodedPayload | Refusal
    readers: Readers


def read_payloads(documents: Sequence[Document], readers: Mapping[str, Readers]) -> Iterator[tuple[Document, Readings]]:
    """Yield each document with its readings. `readers` is by document id; a document without any is not opened."""
    wanted = [document for document in documents if readers[document.id]]
    waiting: deque[tuple[dict[Document, _Reading], Future[list[Readings]]]] = deque()
    for task in _tasks(wanted, readers):
        waiting.append((task, _submit(list(task.values()))))
        if len(waiting) > TASKS_AHEAD:
            yield from _results(*waiting.popleft())
    yield from ((document, {}) for document in documents if not readers[document.id])
    for task, future in waiting:
        yield from _results(task, future)


def _tasks(documents: Sequence[Document], readers: Mapping[str, Readers]) -> Iterator[dict[Document, _Reading]]:
    firsts = _first_captures(documents) if documents else {}
    task: dict[Document, _Reading] = {}
    size = 0
    for document in documents:
        payload = _payload(document, firsts.get(document.id))
        task[document] = _Reading(payload, readers[document.id])
        size += 0 if isinstance(payload, Refusal) else len(payload.body)
        if len(task) == PAGES_IN_A_TASK or size >= BYTES_IN_A_TASK:
            yield task
            task, size = {}, 0
    if task:
        yield task


def _first_captures(documents: Sequence[Document]) -> dict[str | None, Capture]:
    """Return each document's earliest capture, by document id."""
    first = Capture.objects.filter(document=OuterRef("id")).order_by("time").values("id")[:1]
    ids = Document.objects.filter(id__in=[document.id for document in documents]).values(first=Subquery(first))
    captures = Capture.objects.filter(id__in=ids).prefetch_related("volume__file")
    return {capture.document_id: capture for capture in captures}


def _payload(document: Document, first: Capture | None) -> DecodedPayload | Refusal:
    try:
        with suppress(DamagedData):
            if first and (payload := decoded_capture(first)):
                return payload
        return decoded_document(document)
    except Refusal as refusal:
        return refusal


def _submit(readings: list[_Reading]) -> Future[list[Readings]]:
    return process_pool.submit(1, process_pool.PAGE_TIMEOUT, _read_all, readings)


def _results(task: dict[Document, _Reading], future: Future[list[Readings]]) -> Iterator[tuple[Document, Readings]]:
    """Return a task's results. If it broke a limit, each of its readers is run alone on each page."""
    try:
        results = process_pool.result_of(future)
    except process_pool.ParserLimitExceeded as overrun:
        was_alone = sum(len(reading.readers) for reading in task.values()) == 1
        results = [
            {step: overrun if was_alone else _read_alone(payload, reader) for step, reader in readers.items()}
            for payload, readers in task.values()
        ]
    return zip(task, results, strict=True)


def _read_alone(payload: DecodedPayload | Refusal, reader: PayloadReader) -> Any:
    try:
        return process_pool.result_of(_submit([_Reading(payload, {"": reader})]))[0][""]
    except process_pool.ParserLimitExceeded as overrun:
        return overrun


def _read_all(readings: list[_Reading]) -> list[Readings]:
    results = []
    for payload, readers in readings:
        if isinstance(payload, Refusal):
            results.append(dict.fromkeys(readers, payload))
        else:
            parsed = ParsedPayload(payload)
            results.append({step: _read(reader, parsed) for step, reader in readers.items()})
    return results


def _read(reader: PayloadReader, parsed: ParsedPayload) -> Any:
    try:
        return reader(parsed)
    except MemoryError:
        raise
    except Refusal as refusal:
        return refusal
    except Exception as error:  # A library's exception may not survive pickling.
        logger.exception("%s cannot be read.", parsed.url)
        return Refusal(_("A parser failed (%(cause)s).") % {"cause": type(error).__name__})

"""Text, lemmas and the first draft of many pages at once, on the process pool."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.archive.documents import DecodedPayload
from ingest.archive.models import Document, Resource
from ingest.bulk import insert_rows
from ingest.exceptions import Refusal, Unavailable
from ingest.jobs import process_pool
from ingest.metadata.draft import draft_record
from ingest.metadata.statements import title_of, to_json
from ingest.text.pages import read_page
from ingest.warc.urls import KEY_LENGTH, resource_id, site_of, url_key

logger = logging.getLogger(__name__)

PAGES_IN_A_TASK = 25
BYTES_IN_A_TASK = 2 << 20
ANALYSED = ("kind", "language", "title", "analyser", "draft", "content")
"""The fields that a `Document` takes from a `DocumentAnalysis`."""


@dataclass(frozen=True, slots=True)
class DocumentAnalysis:
    """What is stored of a document, with its fields named as `Document` names them."""

    document_id: str
    url: str
    kind: str
    language: str
    title: str
    analyser: str
    draft: list[dict[str, str]]
    content: bytes


class PendingAnalyses:
    """Work that goes on while the caller does something else. `language` is for text too short to tell."""

    def __init__(self, materials: Sequence[DecodedPayload], language: str, workers: int) -> None:
        self._language, self._workers = language, workers
        self._tasks = [(task, self._submit(task, workers)) for task in _tasks_of(materials)]

    def results(self) -> dict[str, DocumentAnalysis | str]:
        """For each document's id, its analysis or the reason that it has none."""
        results: dict[str, DocumentAnalysis | str] = {}
        for task, future in self._tasks:
            results.update(self._collect(task, future))
        return results

    def _submit(self, task: list[DecodedPayload], workers: int) -> Future[dict[str, DocumentAnalysis | str]]:
        slowness = 1 if settings.HRAMBA_ANALYSER == "lemmagen" else 10
        return process_pool.submit(
            workers, process_pool.SECONDS_FOR_A_PAGE * slowness, analyse_all, task, self._language
        )

    def _collect(
        self, task: list[DecodedPayload], future: Future[dict[str, DocumentAnalysis | str]]
    ) -> dict[str, DocumentAnalysis | str]:
        """After a failure each page is tried alone, on the single worker, which a busy machine slows the least."""
        with suppress(process_pool.ParserLimitExceeded):
            return process_pool.result_of(future)
        results: dict[str, DocumentAnalysis | str] = {}
        was_alone = len(task) == self._workers == 1
        for material, alone in [(one, future if was_alone else self._submit([one], 1)) for one in task]:
            try:
                result = process_pool.result_of(alone)
            except process_pool.ParserLimitExceeded as overrun:
                result = {material.document_id: str(overrun)}
            results |= result
        return results


def analyse(material: DecodedPayload, language: str) -> DocumentAnalysis:
    page = read_page(material.body, url=material.url, content_type=material.content_type, language=language)
    draft, content = draft_record(page), page.content
    return DocumentAnalysis(
        material.document_id,
        material.url,
        str(page.kind),
        content.language,
        title_of(draft),
        content.analyser,
        to_json(draft),
        content.pack(),
    )


def analyse_all(materials: list[DecodedPayload], language: str) -> dict[str, DocumentAnalysis | str]:
    results: dict[str, DocumentAnalysis | str] = {}
    for material in materials:
        try:
            results[material.document_id] = analyse(material, language)
        except (Unavailable, MemoryError):
            raise
        except Refusal as refusal:
            results[material.document_id] = str(refusal)
        except Exception as error:
            logger.error("%s cannot be analysed: %r", material.url, error)
            results[material.document_id] = _("A parser failed (%(cause)s).") % {"cause": type(error).__name__}
    return results


def store_documents(analyses: Sequence[DocumentAnalysis]) -> int:
    """Call it in the transaction that stores their captures. Tells how many were new."""
    known = set(Document.objects.filter(id__in=[one.document_id for one in analyses]).values_list("id", flat=True))
    new = [
        (one, resource_id(one.url), url_key(one.url)[:KEY_LENGTH]) for one in analyses if one.document_id not in known
    ]
    now = timezone.now()
    insert_rows(
        Resource,
        ("id", "kind", "url", "key", "changed_at"),
        sorted((resource, Resource.Kind.PAGE.value, one.url, key, now) for one, resource, key in new),
    )
    names = ("id", "resource_id", "url", "key", "site", "placeholder")
    rows = [
        (one.document_id, resource, one.url, key, site_of(one.url), False, *(getattr(one, name) for name in ANALYSED))
        for one, resource, key in new
    ]
    insert_rows(Document, (*names, *ANALYSED), sorted(rows, key=lambda row: row[0]))
    return len(new)


def _tasks_of(materials: Sequence[DecodedPayload]) -> Iterator[list[DecodedPayload]]:
    task: list[DecodedPayload] = []
    size = 0
    for material in materials:
        if task and (len(task) == PAGES_IN_A_TASK or size + len(material.body) > BYTES_IN_A_TASK):
            yield task
            task, size = [], 0
        task.append(material)
        size += len(material.body)
    if task:
        yield task

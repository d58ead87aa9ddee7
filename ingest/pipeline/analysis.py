"""Analysis of documents on the process pool: text, lemmas and the first draft."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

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
from ingest.text.pages import ExtractedPage, ParsedPage, extract_page
from ingest.warc.urls import KEY_LENGTH, resource_id, site_of, url_key

logger = logging.getLogger(__name__)
T = TypeVar("T")
U = TypeVar("U")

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
    cut: bool = False
    """Whether its text goes on past a limit."""
    route: str = ""


AnalysisResults = dict[str, DocumentAnalysis | str]
"""Each document's id with its analysis, or with an error message."""


class PendingAnalyses:
    """Analyses running in the background. `language` is the fallback for text too short to detect."""

    def __init__(self, payloads: Sequence[DecodedPayload], language: str, workers: int) -> None:
        self._language, self._workers = language, workers
        self._tasks = [(task, self._submit(task, workers)) for task in _tasks_of(payloads)]

    def results(self) -> AnalysisResults:
        """Wait for all the tasks."""
        return {key: result for task, future in self._tasks for key, result in self._collect(task, future).items()}

    def _submit(self, task: list[DecodedPayload], workers: int) -> Future[AnalysisResults]:
        seconds = process_pool.PAGE_TIMEOUT * (1 if settings.HRAMBA_ANALYSER == "lemmagen" else 10)
        return process_pool.submit(workers, seconds, analyse_all, task, self._language)

    def _collect(self, task: list[DecodedPayload], future: Future[AnalysisResults]) -> AnalysisResults:
        """Get a task's results. If it failed, retry each page alone on the single worker, which is not niced."""
        with suppress(process_pool.ParserLimitExceeded):
            return process_pool.result_of(future)
        results: AnalysisResults = {}
        was_alone = len(task) == self._workers == 1
        retries = [(payload, future if was_alone else self._submit([payload], 1)) for payload in task]
        for payload, alone in retries:
            try:
                result = process_pool.result_of(alone)
                results.update(result)
            except process_pool.ParserLimitExceeded as overrun:
                results[payload.document_id] = str(overrun)
        return results


def analyse_all(payloads: list[DecodedPayload], language: str) -> AnalysisResults:
    """Analyse the payloads. Each stage takes them all in turn, which keeps its code and tables in the CPU's caches."""
    results: AnalysisResults = {}

    def stage(
        step: Callable[[DecodedPayload, T], U], inputs: list[tuple[DecodedPayload, T]]
    ) -> list[tuple[DecodedPayload, U]]:
        outputs = []
        for payload, value in inputs:
            try:
                outputs.append((payload, step(payload, value)))
            except (Unavailable, MemoryError):
                raise
            except Exception as error:
                results[payload.document_id] = _cause(error, payload.url)
        return outputs

    extracted = stage(_extracted, [(payload, payload.body) for payload in payloads])
    pages = stage(lambda _payload, page: page.analysed(language), extracted)
    return results | {payload.document_id: analysis for payload, analysis in stage(_drafted, pages)}


def _extracted(payload: DecodedPayload, body: bytes) -> ExtractedPage:
    return extract_page(body, url=payload.url, content_type=payload.content_type)


def _drafted(payload: DecodedPayload, page: ParsedPage) -> DocumentAnalysis:
    draft, content = draft_record(page), page.content
    return DocumentAnalysis(
        payload.document_id,
        payload.url,
        str(page.kind),
        content.language,
        title_of(draft),
        content.analyser,
        to_json(draft),
        content.pack(),
        content.cut,
        payload.route,
    )


def _cause(error: Exception, url: str) -> str:
    if isinstance(error, Refusal):
        return str(error)
    logger.error("%s cannot be analysed: %r", url, error)
    return _("A parser failed (%(cause)s).") % {"cause": type(error).__name__}


def store_documents(analyses: Sequence[DocumentAnalysis]) -> int:
    """Insert the new documents and return their number. Call it in the transaction that stores their captures."""
    ids = [analysis.document_id for analysis in analyses]
    known = set(Document.objects.filter(id__in=ids).values_list("id", flat=True))
    resources, rows, now = [], [], timezone.now()
    for analysis in analyses:
        if analysis.document_id not in known:
            url = f"{analysis.url}#{analysis.route}" if analysis.route else analysis.url
            resource, key = resource_id(analysis.url, analysis.route), url_key(analysis.url)[:KEY_LENGTH]
            resources.append((resource, Resource.Kind.PAGE.value, url, key, now))
            analysed = (getattr(analysis, name) for name in ANALYSED)
            rows.append((analysis.document_id, resource, url, key, site_of(url), False, *analysed))
    insert_rows(Resource, ("id", "kind", "url", "key", "changed_at"), resources)
    names = ("id", "resource_id", "url", "key", "site", "placeholder", *ANALYSED)
    insert_rows(Document, names, rows)
    return len(rows)


def _tasks_of(payloads: Sequence[DecodedPayload]) -> Iterator[list[DecodedPayload]]:
    task: list[DecodedPayload] = []
    size = 0
    for payload in payloads:
        if task and (len(task) == PAGES_IN_A_TASK or size + len(payload.body) > BYTES_IN_A_TASK):
            yield task
            task, size = [], 0
        task.append(payload)
        size += len(payload.body)
    if task:
        yield task

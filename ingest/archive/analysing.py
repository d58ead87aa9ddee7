"""Text, lemmas and the first draft of many pages at once, on the process pool."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from ingest.archive import pool
from ingest.archive.documents import Material
from ingest.metadata.drafting import draft_record
from ingest.metadata.statements import title_of, to_json
from ingest.refusal import Refusal, Unavailable
from ingest.text.pages import read_page

logger = logging.getLogger(__name__)

PAGES_IN_A_TASK = 25
BYTES_IN_A_TASK = 2 << 20


@dataclass(frozen=True, slots=True)
class Analysis:
    """What is stored of a document, with its fields named as `Document` names them."""

    document_id: str
    url: str
    kind: str
    language: str
    title: str
    analyser: str
    draft: list[dict[str, str]]
    content: bytes


class Analysing:
    """Work that goes on while the caller does something else. `language` is for text too short to tell."""

    def __init__(self, materials: Sequence[Material], language: str, workers: int) -> None:
        self._language, self._workers = language, workers
        self._tasks = [(task, self._submit(task, workers)) for task in _tasks_of(materials)]

    def results(self) -> dict[str, Analysis | str]:
        """For each document's id, its analysis or the reason that it has none."""
        results: dict[str, Analysis | str] = {}
        for task, future in self._tasks:
            results.update(self._collect(task, future))
        return results

    def _submit(self, task: list[Material], workers: int) -> Future[dict[str, Analysis | str]]:
        slowness = 1 if settings.HRAMBA_ANALYSER == "lemmagen" else 10
        return pool.submit(workers, pool.SECONDS_FOR_A_PAGE * slowness, analyse_all, task, self._language)

    def _collect(self, task: list[Material], future: Future[dict[str, Analysis | str]]) -> dict[str, Analysis | str]:
        """After a failure each page is tried alone, on the single worker, which a busy machine slows the least."""
        with suppress(pool.Overran):
            return pool.result_of(future)
        results: dict[str, Analysis | str] = {}
        was_alone = len(task) == self._workers == 1
        for material, alone in [(one, future if was_alone else self._submit([one], 1)) for one in task]:
            try:
                result = pool.result_of(alone)
            except pool.Overran as overrun:
                result = {material.document_id: str(overrun)}
            results |= result
        return results


def analyse(material: Material, language: str) -> Analysis:
    page = read_page(material.body, url=material.url, content_type=material.content_type, language=language)
    draft, content = draft_record(page), page.content
    return Analysis(
        material.document_id,
        material.url,
        str(page.kind),
        content.language,
        title_of(draft),
        content.analyser,
        to_json(draft),
        content.pack(),
    )


def analyse_all(materials: list[Material], language: str) -> dict[str, Analysis | str]:
    results: dict[str, Analysis | str] = {}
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


def _tasks_of(materials: Sequence[Material]) -> Iterator[list[Material]]:
    task: list[Material] = []
    size = 0
    for material in materials:
        if task and (len(task) == PAGES_IN_A_TASK or size + len(material.body) > BYTES_IN_A_TASK):
            yield task
            task, size = [], 0
        task.append(material)
        size += len(material.body)
    if task:
        yield task

"""Extraction from one page. It runs in a supervised process, because an XPath or a parser may hang."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import translation

from ingest.archive.documents import DecodedPayload
from ingest.describe.extraction.evaluator import apply_template
from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import n_triples
from ingest.describe.extraction.results import Extraction
from ingest.describe.extraction.templates import Template
from ingest.metadata.draft import draft_record
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Statement
from ingest.text.charsets import decode
from ingest.text.content import Content
from ingest.text.extracted_text import MAX_HTML
from ingest.text.html import parse
from ingest.text.pages import ParsedPage


@dataclass(frozen=True, slots=True)
class ExtractionTask:
    payload: DecodedPayload
    content: bytes
    """The stored analysis, which is too costly to make again."""
    template: Template | None
    mappings: tuple[ElementMapping, ...] | None = None
    """If given, the page's draft record is made again with these."""


@dataclass(frozen=True, slots=True)
class ExtractionOutput:
    extraction: Extraction | None = None
    triples: bytes = zlib.compress(b"")
    draft: list[Statement] | None = None


def extract(task: ExtractionTask) -> ExtractionOutput:
    markup, extraction, draft = PageMarkup(_html(task.payload), task.payload.url), None, None
    if task.template or task.mappings is not None:
        page = _page(task, markup.html)
        extraction = apply_template(task.template, page, markup) if task.template else None
        draft = None if task.mappings is None else draft_record(page, task.mappings)
    return ExtractionOutput(extraction, zlib.compress(n_triples(markup, extraction)), draft)


def try_template(template: Template, tasks: Sequence[ExtractionTask], language: str) -> list[Extraction]:
    with translation.override(language):
        return [apply_template(template, _page(task, _html(task.payload))) for task in tasks]


def _html(payload: DecodedPayload) -> str:
    return decode(payload.body[:MAX_HTML])


def _page(task: ExtractionTask, html: str) -> ParsedPage:
    payload = task.payload
    return ParsedPage(payload.url, "html", payload.content_type, Content.unpack(task.content), html, parse(html))

"""The work on one page that runs in a supervised process: an XPath or a parser may hang."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import translation

from ingest.archive.documents import Material
from ingest.extraction.applying import apply_template
from ingest.extraction.graphs import n_triples
from ingest.extraction.markup import Markup
from ingest.extraction.results import Extraction
from ingest.extraction.templates import Template
from ingest.metadata.drafting import draft_record
from ingest.metadata.mappings import Mapping
from ingest.metadata.statements import Statement
from ingest.text.content import Content
from ingest.text.decoding import decode
from ingest.text.extracted import MAX_HTML
from ingest.text.html import parse
from ingest.text.pages import Page


@dataclass(frozen=True, slots=True)
class Task:
    material: Material
    content: bytes
    """The stored analysis, which is too costly to make again."""
    template: Template | None
    mappings: tuple[Mapping, ...] | None = None
    """With these the first draft is made again."""


@dataclass(frozen=True, slots=True)
class Found:
    extraction: Extraction | None = None
    triples: bytes = zlib.compress(b"")
    draft: list[Statement] | None = None


def extract(task: Task) -> Found:
    markup, extraction, draft = Markup(_html(task.material), task.material.url), None, None
    if task.template or task.mappings is not None:
        page = _page(task, markup.html)
        extraction = apply_template(task.template, page, markup) if task.template else None
        draft = None if task.mappings is None else draft_record(page, task.mappings)
    return Found(extraction, zlib.compress(n_triples(markup, extraction)), draft)


def try_template(template: Template, tasks: Sequence[Task], language: str) -> list[Extraction]:
    with translation.override(language):
        return [apply_template(template, _page(task, _html(task.material))) for task in tasks]


def _html(material: Material) -> str:
    return decode(material.body[:MAX_HTML], material.content_type)[0]


def _page(task: Task, html: str) -> Page:
    material = task.material
    return Page(material.url, "html", material.content_type, Content.unpack(task.content), html, parse(html))

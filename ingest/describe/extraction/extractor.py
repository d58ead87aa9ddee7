"""Extraction from one page. It runs in a supervised process, because an XPath or a parser may hang."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import translation

from ingest.archive.documents import DecodedPayload
from ingest.describe.extraction.markup import PageMarkup
from ingest.describe.extraction.page_graph import n_triples
from ingest.describe.extraction.results import Extraction
from ingest.describe.extraction.templates import Template
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Statement
from ingest.pipeline.enrichment.steps import ParsedPayload
from ingest.text.content import Content
from ingest.text.pages import ParsedPage


@dataclass(frozen=True, slots=True)
class ExtractionOutput:
    extraction: Extraction | None = None
    triples: bytes = b""
    """N-Triples compressed with zlib, or nothing."""
    draft: list[Statement] | None = None


def extract(
    payload: ParsedPayload, content: bytes, template: Template | None, mappings: tuple[ElementMapping, ...] | None
) -> ExtractionOutput:
    """Apply the template, make the graph, and, if mappings are given, make the first draft again with them.

    `content` is the stored analysis, which only a template and mappings need.
    """
    markup, extraction, draft = PageMarkup(payload.html, payload.url, payload.tree), None, None
    if template:
        from ingest.describe.extraction.evaluator import apply_template  # Most archives never need lxml here.

        extraction = apply_template(template, _page(payload, content), markup)
    triples = n_triples(markup, extraction)
    if mappings is not None:
        from ingest.metadata.draft import draft_record

        draft = draft_record(_page(payload, content), mappings)
    return ExtractionOutput(extraction, triples and zlib.compress(triples), draft)


def try_template(template: Template, pages: Sequence[tuple[DecodedPayload, bytes]], language: str) -> list[Extraction]:
    """Apply a template to payloads, each paired with its stored analysis."""
    from ingest.describe.extraction.evaluator import apply_template

    with translation.override(language):
        return [apply_template(template, _page(ParsedPayload(payload), content)) for payload, content in pages]


def _page(payload: ParsedPayload, content: bytes) -> ParsedPage:
    return ParsedPage(payload.url, "html", payload.content_type, Content.unpack(content), payload.html, payload.tree)

"""A page's first draft: what can be told from the page alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ingest.metadata.mappings import DEFAULT_MAPPINGS, Mapping
from ingest.metadata.statements import Element, Source, Statement

if TYPE_CHECKING:
    from ingest.text.pages import Page


def draft_record(page: Page, mappings: tuple[Mapping, ...] = DEFAULT_MAPPINGS) -> list[Statement]:
    """Draft a page's record, the best value of each element first."""
    found = [
        Statement(Element.TITLE, page.content.title, Source.META),
        Statement(Element.IDENTIFIER, page.url, Source.CAPTURE),
        Statement(Element.LANGUAGE, page.content.language, Source.TEXT),
    ]
    return [statement for statement in found if statement.value]

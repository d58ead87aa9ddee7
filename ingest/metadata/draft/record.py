"""The entry point of drafting, for HTML pages and other files."""

from ingest.metadata.draft.files import draft_file, media_type_of
from ingest.metadata.draft.web_page import WebPage
from ingest.metadata.mappings import DEFAULT_MAPPINGS, ElementMapping
from ingest.metadata.statements import Element, Source, Statement, in_element_order, without_repeats
from ingest.text.pages import ParsedPage


def draft_record(page: ParsedPage, mappings: tuple[ElementMapping, ...] = DEFAULT_MAPPINGS) -> list[Statement]:
    """Draft a page's record, the best value of each element first. An unknown element stays empty."""
    found = list(draft_file(page) if page.tree is None else WebPage(page, mappings).draft())
    found.append(Statement(Element.FORMAT, media_type_of(page), Source.CAPTURE, scheme="IMT"))
    return in_element_order(without_repeats(statement for statement in found if statement.value))

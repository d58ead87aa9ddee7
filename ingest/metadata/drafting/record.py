from ingest.metadata.drafting.files import draft_file, media_type_of
from ingest.metadata.drafting.web_page import WebPage
from ingest.metadata.mappings import DEFAULT_MAPPINGS, Mapping
from ingest.metadata.statements import Element, Source, Statement, in_element_order, without_repeats
from ingest.text.pages import Page


def draft_record(page: Page, mappings: tuple[Mapping, ...] = DEFAULT_MAPPINGS) -> list[Statement]:
    """Draft a page's record, the best value of each element first. An unknown element stays empty."""
    found = list(draft_file(page) if page.tree is None else WebPage(page, mappings).draft())
    found.append(Statement(Element.FORMAT, media_type_of(page), Source.CAPTURE, scheme="IMT"))
    return in_element_order(without_repeats(statement for statement in found if statement.value))

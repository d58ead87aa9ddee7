"""The full draft record of one page, which need not be in the archive. Nothing is stored."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.documents import decoded_document
from ingest.archive.lookup import of_page_at
from ingest.archive.models import Document
from ingest.describe.extraction.mappings import mappings_in_force
from ingest.describe.extraction.results import Extraction
from ingest.describe.extraction.saved_templates import templates_in_force
from ingest.describe.extraction.templates import Template
from ingest.describe.extraction.url_patterns import template_for
from ingest.describe.formats.export_record import NO_ADDRESS
from ingest.describe.records.frequencies import DocumentFrequencies, current_frequencies
from ingest.describe.records.record_values import merge_drafts
from ingest.describe.records.relations import link_relations
from ingest.describe.records.subjects import drafted_subjects
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Element, Statement, in_element_order
from ingest.text.content import Content
from ingest.text.pages import ParsedPage, kind_of, read_page

MIB = 1024 * 1024
MAX_FILE = 50 * MIB
OFFICE_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "odt": "application/vnd.oasis.opendocument.text",
}


@dataclass(frozen=True, slots=True)
class PageInput:
    """A page or file to describe."""

    body: bytes
    url: str = ""
    content_type: str = ""
    language: str = "sl"
    """The fallback for text that is too short for its language to be detected."""

    def page(self) -> ParsedPage:
        if not self.body.strip():
            raise Refusal(_("There is nothing to describe: it is empty."))
        return read_page(self.body, url=self.url, content_type=self.content_type, language=self.language)


def file_input(body: bytes, name: str, url: str = "") -> PageInput:
    """Make an input of a file, typed by its first bytes or its name. Anything else with a tag in it is HTML."""
    if len(body) > MAX_FILE:
        raise Refusal(_("A file can have at most %(limit)d MiB.") % {"limit": MAX_FILE // MIB})
    ending = name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending in OFFICE_TYPES:
        return PageInput(body, url, OFFICE_TYPES[ending])
    is_html = ending != "txt" and (b"<" in body[:4096] or kind_of("", f"page.{ending}", body) == "html")
    return PageInput(body, url, "text/html" if is_html else "text/plain")


def live_input(url: str) -> PageInput:
    from ingest.collect.fetch.client import fetch

    fetched = fetch(url, max_bytes=MAX_FILE)
    if fetched.status != 200:
        raise Refusal(_("The address answers with status %(status)d, not with a page.") % {"status": fetched.status})
    return PageInput(fetched.body, fetched.url, fetched.content_type)


def archived_input(address: str, policy: Policy) -> PageInput | None:
    """Make an input of the page's newest version that the viewer may read, if there is one."""
    captures = of_page_at(address, policy.captures(readable=True), "document__resource")
    newest = captures.order_by("-time").values("document_id")[:1]
    document = Document.objects.filter(id__in=newest).defer("content").first()
    if document is None:
        return None
    payload = decoded_document(document)
    return PageInput(payload.body, payload.url, payload.content_type, document.language)


@dataclass(frozen=True, slots=True)
class PageDescription:
    url: str
    """The address that was given, or else the one that the page states for itself."""
    statements: list[Statement]
    content: Content
    extraction: Extraction | None
    triples: bytes
    """All that the page's markup and its template say, as N-Triples, if that was asked for."""


@dataclass(frozen=True, slots=True)
class Describer:
    """The drafter of records, with the installation's mappings, templates and word frequencies."""

    mappings: tuple[ElementMapping, ...]
    templates: list[Template]
    chosen: Template | None
    frequencies: DocumentFrequencies
    with_graph: bool

    @classmethod
    def in_force(cls, chosen: Template | None = None, *, with_graph: bool = False) -> "Describer":
        return cls(mappings_in_force(), list(templates_in_force().values()), chosen, current_frequencies(), with_graph)

    def describe(self, source: PageInput, *, trusting_html: bool = False) -> PageDescription:
        """Draft a record, parsing in a time-limited subprocess. `trusting_html` skips that for plain HTML."""
        template = self.chosen or template_for(source.url, self.templates)
        arguments = source, self.mappings, template, self.with_graph
        is_plain = trusting_html and not template and kind_of(source.content_type, source.url, source.body) == "html"
        first = _first_draft(*arguments) if is_plain else supervised(_first_draft, *arguments)
        later = [
            *(first.extraction.statements() if first.extraction else ()),
            *drafted_subjects(first.content, self.frequencies),
            *link_relations(first.content, first.url),
        ]
        return replace(first, statements=in_element_order(merge_drafts(first.statements, later)))


def _first_draft(
    source: PageInput, mappings: tuple[ElementMapping, ...], template: Template | None, with_graph: bool
) -> PageDescription:
    from ingest.metadata.draft import draft_record

    page = source.page()
    draft = draft_record(page, mappings)
    identifiers = (statement for statement in draft if statement.element is Element.IDENTIFIER)
    url = next((identifier.value for identifier in identifiers if identifier.scheme == "URI"), "")
    extraction, triples = None, b""
    if page.html and (template or with_graph):
        from ingest.describe.extraction.evaluator import apply_template
        from ingest.describe.extraction.markup import PageMarkup
        from ingest.describe.extraction.page_graph import n_triples

        markup = PageMarkup(page.html, url or NO_ADDRESS)
        extraction = apply_template(template, replace(page, url=url), markup) if template else None
        triples = n_triples(markup, extraction) if with_graph else b""
    return PageDescription(url, draft, page.content, extraction, triples)

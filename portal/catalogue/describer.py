"""A whole draft of one page that need not be in the archive. Nothing is stored."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.documents import decoded_document
from ingest.archive.models import Document
from ingest.describe.extraction.mappings import mappings_in_force
from ingest.describe.extraction.results import Extraction
from ingest.describe.extraction.saved_templates import templates_in_force
from ingest.describe.extraction.templates import Template
from ingest.describe.extraction.url_patterns import template_for
from ingest.describe.formats.export_record import NO_ADDRESS
from ingest.describe.records.frequencies import DocumentFrequencies, current_frequencies
from ingest.describe.records.record_values import with_later
from ingest.describe.records.relations import link_relations
from ingest.describe.records.subjects import drafted_subjects
from ingest.exceptions import Refusal
from ingest.jobs.process_pool import supervised
from ingest.metadata.mappings import ElementMapping
from ingest.metadata.statements import Element, Statement, in_element_order
from ingest.text.content import Content
from ingest.text.pages import ParsedPage, kind_of, read_page
from ingest.warc.urls import resource_id

MIB = 1024 * 1024
MAX_FILE = 50 * MIB
OFFICE_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "odt": "application/vnd.oasis.opendocument.text",
}


@dataclass(frozen=True, slots=True)
class PageInput:
    body: bytes
    url: str = ""
    content_type: str = ""
    language: str = "sl"
    """For text that is too short to tell."""

    def page(self) -> ParsedPage:
        if not self.body.strip():
            raise Refusal(_("There is nothing to describe: it is empty."))
        return read_page(self.body, url=self.url, content_type=self.content_type, language=self.language)


def given_file(body: bytes, name: str, url: str = "") -> PageInput:
    """A file tells its kind by its first bytes or its name. Anything else with a tag in it is taken for HTML."""
    if len(body) > MAX_FILE:
        raise Refusal(_("A file can have at most %(limit)d MiB.") % {"limit": MAX_FILE // MIB})
    ending = name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending in OFFICE_TYPES:
        return PageInput(body, url, OFFICE_TYPES[ending])
    is_html = ending != "txt" and (b"<" in body[:4096] or kind_of("", f"page.{ending}", body) == "html")
    return PageInput(body, url, "text/html" if is_html else "text/plain")


def given_live(url: str) -> PageInput:
    from ingest.collect.fetch.client import fetch

    fetched = fetch(url, max_bytes=MAX_FILE)
    if fetched.status != 200:
        raise Refusal(_("The address answers with status %(status)d, not with a page.") % {"status": fetched.status})
    return PageInput(fetched.body, fetched.url, fetched.content_type)


def given_archived(url: str, policy: Policy) -> PageInput | None:
    """The newest version that the viewer may read."""
    captures = policy.captures(readable=True).filter(document__resource_id=resource_id(url))
    document = (
        Document.objects.filter(id__in=captures.order_by("-time").values("document_id")[:1]).defer("content").first()
    )
    if document is None:
        return None
    material = decoded_document(document)
    return PageInput(material.body, material.url, material.content_type, document.language)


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
    """What the installation knows that bears on a draft."""

    mappings: tuple[ElementMapping, ...]
    templates: list[Template]
    chosen: Template | None
    frequencies: DocumentFrequencies
    with_graph: bool

    @classmethod
    def in_force(cls, chosen: Template | None = None, *, with_graph: bool = False) -> "Describer":
        return cls(mappings_in_force(), list(templates_in_force().values()), chosen, current_frequencies(), with_graph)

    def describe(self, given: PageInput, *, trusting_html: bool = False) -> PageDescription:
        """Parsers run in another process, with a time limit. `trusting_html` spares plain HTML that cost."""
        template = self.chosen or template_for(given.url, self.templates)
        arguments = given, self.mappings, template, self.with_graph
        is_plain = trusting_html and not template and kind_of(given.content_type, given.url, given.body) == "html"
        first = _first_draft(*arguments) if is_plain else supervised(_first_draft, *arguments)
        later = [
            *(first.extraction.statements() if first.extraction else ()),
            *drafted_subjects(first.content, self.frequencies),
            *link_relations(first.content, first.url),
        ]
        return replace(first, statements=in_element_order(with_later(first.statements, later)))


def _first_draft(
    given: PageInput, mappings: tuple[ElementMapping, ...], template: Template | None, with_graph: bool
) -> PageDescription:
    from ingest.metadata.draft import draft_record

    page = given.page()
    draft = draft_record(page, mappings)
    url = next((one.value for one in draft if one.element is Element.IDENTIFIER and one.scheme == "URI"), "")
    extraction, triples = None, b""
    if page.html and (template or with_graph):
        from ingest.describe.extraction.evaluator import apply_template
        from ingest.describe.extraction.markup import PageMarkup
        from ingest.describe.extraction.page_graph import n_triples

        markup = PageMarkup(page.html, url or NO_ADDRESS)
        extraction = apply_template(template, replace(page, url=url), markup) if template else None
        triples = n_triples(markup, extraction) if with_graph else b""
    return PageDescription(url, draft, page.content, extraction, triples)

"""A whole draft of one page that need not be in the archive. Nothing is stored."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from ingest.archive.access import Policy
from ingest.archive.documents import material_for
from ingest.archive.models import Document
from ingest.archive.pool import supervised
from ingest.archive.urls import resource_id
from ingest.extraction.library import templates_in_force
from ingest.extraction.mappings import mappings_in_force
from ingest.extraction.patterns import template_for
from ingest.extraction.results import Extraction
from ingest.extraction.templates import Template
from ingest.metadata.formats.entry import NO_ADDRESS
from ingest.metadata.frequencies import Frequencies, current_frequencies
from ingest.metadata.mappings import Mapping
from ingest.metadata.records import with_later
from ingest.metadata.relations import link_relations
from ingest.metadata.statements import Element, Statement, in_element_order
from ingest.metadata.subjects import drafted_subjects
from ingest.refusal import Refusal
from ingest.text.content import Content
from ingest.text.pages import Page, kind_of, read_page

MIB = 1024 * 1024
MAX_FILE = 50 * MIB
OFFICE_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "odt": "application/vnd.oasis.opendocument.text",
}


@dataclass(frozen=True, slots=True)
class Given:
    body: bytes
    url: str = ""
    content_type: str = ""
    language: str = "sl"
    """For text that is too short to tell."""

    def page(self) -> Page:
        if not self.body.strip():
            raise Refusal(_("There is nothing to describe: it is empty."))
        return read_page(self.body, url=self.url, content_type=self.content_type, language=self.language)


def given_file(body: bytes, name: str, url: str = "") -> Given:
    """A file tells its kind by its first bytes or its name. Anything else with a tag in it is taken for HTML."""
    if len(body) > MAX_FILE:
        raise Refusal(_("A file can have at most %(limit)d MiB.") % {"limit": MAX_FILE // MIB})
    ending = name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending in OFFICE_TYPES:
        return Given(body, url, OFFICE_TYPES[ending])
    is_html = ending != "txt" and (b"<" in body[:4096] or kind_of("", f"page.{ending}", body) == "html")
    return Given(body, url, "text/html" if is_html else "text/plain")


def given_live(url: str) -> Given:
    from ingest.web.fetching import fetch

    fetched = fetch(url, max_bytes=MAX_FILE)
    if fetched.status != 200:
        raise Refusal(_("The address answers with status %(status)d, not with a page.") % {"status": fetched.status})
    return Given(fetched.body, fetched.url, fetched.content_type)


def given_archived(url: str, policy: Policy) -> Given | None:
    """The newest version that the viewer may read."""
    captures = policy.captures(readable=True).filter(document__resource_id=resource_id(url))
    document = (
        Document.objects.filter(id__in=captures.order_by("-time").values("document_id")[:1]).defer("content").first()
    )
    if document is None:
        return None
    material = material_for(document)
    return Given(material.body, material.url, material.content_type, document.language)


@dataclass(frozen=True, slots=True)
class Description:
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

    mappings: tuple[Mapping, ...]
    templates: list[Template]
    chosen: Template | None
    frequencies: Frequencies
    with_graph: bool

    @classmethod
    def in_force(cls, chosen: Template | None = None, *, with_graph: bool = False) -> "Describer":
        return cls(mappings_in_force(), list(templates_in_force().values()), chosen, current_frequencies(), with_graph)

    def describe(self, given: Given, *, trusting_html: bool = False) -> Description:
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
    given: Given, mappings: tuple[Mapping, ...], template: Template | None, with_graph: bool
) -> Description:
    from ingest.metadata.drafting import draft_record

    page = given.page()
    draft = draft_record(page, mappings)
    url = next((one.value for one in draft if one.element is Element.IDENTIFIER and one.scheme == "URI"), "")
    extraction, triples = None, b""
    if page.html and (template or with_graph):
        from ingest.extraction.applying import apply_template
        from ingest.extraction.graphs import n_triples
        from ingest.extraction.markup import Markup

        markup = Markup(page.html, url or NO_ADDRESS)
        extraction = apply_template(template, replace(page, url=url), markup) if template else None
        triples = n_triples(markup, extraction) if with_graph else b""
    return Description(url, draft, page.content, extraction, triples)

"""The preview of an unsaved template on a few archived pages."""

from dataclasses import dataclass
from itertools import islice

from django.utils import translation
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.documents import decoded_document
from ingest.archive.lookup import of_page_at
from ingest.archive.models import Capture, Document
from ingest.describe.extraction.redraft import matching
from ingest.describe.extraction.results import Extraction
from ingest.describe.extraction.saved_templates import saved_templates, with_inherited
from ingest.describe.extraction.template_parser import read_template
from ingest.describe.extraction.templates import Template
from ingest.describe.extraction.url_patterns import template_for
from ingest.exceptions import Refusal
from ingest.jobs import process_pool

PAGES = 5
CANDIDATES = 1_000
SECONDS = 20


@dataclass(frozen=True, slots=True)
class PagePreview:
    capture: Capture
    extraction: Extraction
    winner: str
    """The name of the template that would serve this page; empty if none would."""


@dataclass(frozen=True, slots=True)
class TemplatePreview:
    template: Template
    trials: list[PagePreview]
    matched: int
    """How many pages the patterns match, counted up to `CANDIDATES`."""


def preview(source: bytes | str, policy: Policy, address: str = "") -> TemplatePreview:
    """Try a template on the captures of `address`, or else on an even sample of the pages that it matches."""
    from ingest.describe.extraction.extractor import try_template

    template = with_inherited(read_template(source))
    readable = policy.documents(readable=True).filter(kind=Document.Kind.HTML, outside_collection=None)
    found = dict(islice(matching(template.patterns, readable), CANDIDATES))
    ids = sorted(found, key=lambda key: (found[key], key))
    if address:
        versions = of_page_at(address, readable, "resource")
        ids = list(versions.order_by("id").values_list("id", flat=True))
        if not ids:
            raise Refusal(_("The archive has no web page at %s that you may read.") % address[:200])
    chosen = {ids[at * len(ids) // PAGES] for at in range(PAGES) if ids}
    shown = policy.captures(readable=True).select_related("document").order_by("-time")
    captures = [capture for key in chosen for capture in shown.filter(document_id=key)[:1]]
    captures.sort(key=lambda capture: (capture.url, capture.time))
    tasks = [
        (decoded_document(capture.document), bytes(capture.document.content))
        for capture in captures
        if capture.document
    ]
    extractions = []
    if tasks:
        future = process_pool.submit(1, SECONDS, try_template, template, tasks, translation.get_language())
        if isinstance(future.exception(), TimeoutError):
            raise Refusal(_("The template took longer than %d s on these pages. Simplify its XPaths.") % SECONDS)
        extractions = process_pool.result_of(future)
    rivals = (saved_templates() | {template.name: template}).values()
    winners = [template_for(capture.url, rivals) for capture in captures]
    trials = [
        PagePreview(capture, extraction, winner.name if winner else "")
        for capture, extraction, winner in zip(captures, extractions, winners, strict=True)
    ]
    return TemplatePreview(template, trials, len(found))

"""Tries a template that is still being written on a few archived pages."""

from dataclasses import dataclass
from itertools import islice

from django.utils import translation
from django.utils.translation import gettext as _

from ingest.archive import pool
from ingest.archive.access import Policy
from ingest.archive.documents import material_for
from ingest.archive.models import Capture, Document
from ingest.archive.urls import resource_id, typed_url
from ingest.extraction.library import resolved, saved_templates
from ingest.extraction.patterns import template_for
from ingest.extraction.profiles import read_template
from ingest.extraction.redrafting import matching
from ingest.extraction.results import Extraction
from ingest.extraction.templates import Template
from ingest.refusal import Refusal

PAGES = 5
CANDIDATES = 1_000
SECONDS = 20


@dataclass(frozen=True, slots=True)
class Trial:
    capture: Capture
    extraction: Extraction
    winner: str
    """The name of the template that would serve this page; empty if none would."""


@dataclass(frozen=True, slots=True)
class Preview:
    template: Template
    trials: list[Trial]
    matched: int
    """Counted up to `CANDIDATES`."""


def preview(source: bytes | str, policy: Policy, address: str = "") -> Preview:
    """On the captures of one address, or else on pages spread over those that the patterns match."""
    from ingest.extraction.extracting import Task, try_template

    template = resolved(read_template(source))
    readable = policy.documents(readable=True).filter(kind=Document.Kind.HTML, outside_collection=None)
    found = dict(islice(matching(template.patterns, readable), CANDIDATES))
    ids = sorted(found, key=lambda key: (found[key], key))
    if address:
        ids = list(
            readable.filter(resource_id=resource_id(typed_url(address))).values_list("id", flat=True).order_by("id")
        )
        if not ids:
            raise Refusal(_("The archive has no web page at %s that you may read.") % address[:200])
    chosen = {ids[at * len(ids) // PAGES] for at in range(PAGES) if ids}
    shown = policy.captures(readable=True).select_related("document").order_by("-time")
    captures = [capture for key in chosen for capture in shown.filter(document_id=key)[:1]]
    captures.sort(key=lambda capture: (capture.url, capture.time))
    tasks = [Task(material_for(one.document), bytes(one.document.content), None) for one in captures if one.document]
    extractions = []
    if tasks:
        future = pool.submit(1, SECONDS, try_template, template, tasks, translation.get_language())
        if isinstance(future.exception(), TimeoutError):
            raise Refusal(_("The template took longer than %d s on these pages. Simplify its XPaths.") % SECONDS)
        extractions = pool.result_of(future)
    rivals = (saved_templates() | {template.name: template}).values()
    winners = [template_for(capture.url, rivals) for capture in captures]
    trials = [
        Trial(capture, extraction, winner.name if winner else "")
        for capture, extraction, winner in zip(captures, extractions, winners, strict=True)
    ]
    return Preview(template, trials, len(found))

"""The removal of what the catalogue took from purged documents. What a librarian typed stays."""

from collections.abc import Iterable, Sequence
from typing import Any

from ingest.access import ANY_LIBRARIAN, Policy
from ingest.archive.models import Document
from ingest.describe.records.frequencies import subtract_documents
from ingest.describe.records.models import Review, Site
from ingest.describe.records.record_values import drafts_of, mark_decided
from ingest.describe.records.site_drafts import leading_pages
from ingest.describe.records.sites import sites_containing
from ingest.metadata.statements import Element, Source

FROM_PAGES = (Element.TITLE, Element.CREATOR, Element.SUBJECT, Element.DESCRIPTION)
"""The elements of a site's record that can repeat one page's words."""

Value = tuple[str, str]
"""An element's name and a value."""


def sites_of(documents: Iterable[Document]) -> set[Site]:
    return {site for url in {document.url for document in documents} for site in sites_containing(url)}


def drop_purged_values(documents: Sequence[Document]) -> None:
    """Take the documents' drafted values out of records and their history, unless a remaining document has them."""
    subtract_documents(documents)
    remaining = Document.objects.exclude(id__in=[document.id for document in documents]).defer("content")
    for review in Review.objects.filter(pk__in={document.resource_id for document in documents}):
        own = [document for document in documents if document.resource_id == review.pk]
        _drop(review, _drafted(own) - _drafted(remaining.filter(resource_id=review.pk)))
    sites = sites_of(documents)
    Site.objects.filter(pk__in=[site.pk for site in sites]).update(draft=[], drafted_from="")
    for review in Review.objects.filter(pk__in=[site.pk for site in sites]):
        others = remaining.filter(resource_id__in=leading_pages(review.resource.site, Policy.load(ANY_LIBRARIAN)))
        _drop(review, {value for value in _drafted(documents) - _drafted(others) if value[0] in FROM_PAGES})


def _drafted(documents: Iterable[Document]) -> set[Value]:
    drafts = drafts_of(list(documents)).values()
    return {(statement.element.value, statement.value) for draft in drafts for statement in draft}


def _drop(review: Review, gone: set[Value]) -> None:
    for step in review.history.all():
        step.before["elements"] = _without(step.before["elements"], gone)
        for change in step.changes:
            for side in ("before", "after"):
                change[side] = [text for text in change[side] if (change["element"], text) not in gone]
        step.save(update_fields=["before", "changes"])
    if (kept := _without(review.elements, gone)) != review.elements:
        Review.objects.filter(pk=review.pk).update(elements=kept)
        mark_decided([review.pk])


def _without(elements: dict[str, Any], gone: set[Value]) -> dict[str, Any]:
    """Return stored elements without these values. An element that loses all its values shows its drafts again."""
    kept = {
        element: [row for row in rows if row["source"] == Source.LIBRARIAN or (element, row["value"]) not in gone]
        for element, rows in elements.items()
    }
    return {element: rows for element, rows in kept.items() if rows or not elements[element]}

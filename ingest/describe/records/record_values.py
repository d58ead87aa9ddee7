"""The reading of records. A record is the librarians' values over the automatic drafts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Document, Resource
from ingest.archive.record_changes import announce_records
from ingest.describe.records.models import DraftSupplement, Review, Site
from ingest.jobs.outbox import announce
from ingest.metadata.statements import (
    UDC,
    Element,
    Source,
    Statement,
    from_json,
    in_element_order,
    title_of,
    to_json,
    without_repeats,
)

SEARCHED_FOR_SITES = (Element.TITLE, Element.CREATOR, Element.SUBJECT, Element.PUBLISHER)
DERIVED_SOURCES = (Source.WORDS, Source.LINKS, Source.CLASSIFIER)


class IndexedRecord(NamedTuple):
    """A document's record as the index holds it, with the approved values of any site that its page stands for."""

    whole: list[Statement]
    without_text: list[Statement]
    """The part that a viewer who may not read the page can search."""


def record_of(described: Resource | Document, policy: Policy | None = None) -> list[Statement]:
    """Return a record's statements as the viewer may see them, in element order, each element's best value first.

    A page's drafts are those of its newest document that the policy lists. The default policy is the public's.
    """
    policy = policy or Policy.load(PUBLIC)
    if isinstance(described, Document):
        return records_of([described], policy)[described.id]
    if document := current_documents([described.id], policy).get(described.id):
        return records_of([document], policy)[document.id]
    drafts = from_json(Site.objects.get(resource=described).draft) if described.kind == Resource.Kind.SITE else []
    return with_decisions(drafts, Review.objects.filter(resource=described).first())


def records_of(documents: Sequence[Document], policy: Policy | None = None) -> dict[str, list[Statement]]:
    """Return each document's record, by document id, without what is derived from a text that the viewer may not read.

    Every page's record that is shown or exported comes from here. The default policy is the public's.
    """
    readable = readable_ids(documents, policy or Policy.load(PUBLIC))
    return {
        key: record.whole if key in readable else record.without_text for key, record in _assembled(documents).items()
    }


def titles_of(documents: Sequence[Document]) -> dict[str, str]:
    """Return each document's title, by document id. A title is the same for every viewer."""
    records = _assembled(documents, links=False)
    return {document.id: title_of(records[document.id].without_text) or document.title for document in documents}


def readable_ids(documents: Sequence[Document], policy: Policy) -> set[str]:
    readable = policy.about(document.key for document in documents).documents(readable=True)
    return set(readable.filter(id__in=[document.id for document in documents]).values_list("id", flat=True))


def is_derived(statement: Statement) -> bool:
    """Return whether a value tells what the text says. A headline, a byline and a dateline only name the page."""
    is_excerpt = statement.element is Element.DESCRIPTION and statement.source in (Source.TEXT, Source.TEMPLATE)
    return is_excerpt or statement.source in DERIVED_SOURCES


def _assembled(documents: Sequence[Document], *, links: bool = True) -> dict[str, IndexedRecord]:
    reviews = Review.objects.in_bulk({document.resource_id for document in documents})
    drafts = drafts_of(documents, links=links)
    records = {}
    for document in documents:
        review = reviews.get(document.resource_id)
        whole, approved = with_decisions(drafts[document.id], review), set(approved_values(review))
        records[document.id] = IndexedRecord(
            whole, [statement for statement in whole if not is_derived(statement) or statement in approved]
        )
    return records


def approved_values(review: Review | None) -> list[Statement]:
    """Return the values that librarians have approved. Classes are approved apart from the rest of a record."""
    if review is None:
        return []
    decided = with_decisions([], review)
    return decided if review.state == Review.State.APPROVED else [value for value in decided if value.scheme == UDC]


def site_values_at(documents: Sequence[Document]) -> dict[str, list[Statement]]:
    """Return the approved values of the sites that these documents' pages stand for, by the page's resource id."""
    reviews = Review.objects.filter(resource__site__home_id__in={document.resource_id for document in documents})
    values: dict[str, list[Statement]] = defaultdict(list)
    for review in reviews.annotate(home_id=F("resource__site__home_id")).order_by("pk"):
        values[review.home_id] += [value for value in approved_values(review) if value.element in SEARCHED_FOR_SITES]
    return values


def records_to_index(documents: Sequence[Document]) -> dict[str, IndexedRecord]:
    """Return the records to index, by document id. They lack the drafted relations, which are not indexed."""
    records, of_sites = _assembled(documents, links=False), site_values_at(documents)
    for document in documents:
        for statements in records[document.id]:
            statements += of_sites[document.resource_id]
    return records


def current_documents(resource_ids: Iterable[str], policy: Policy) -> dict[str, Document]:
    """Return each resource's newest listed document, without its content, by resource id."""
    newest = policy.newest_documents(resource_ids)
    documents = Document.objects.filter(id__in=newest.values()).defer("content")
    return {document.resource_id: document for document in documents}


def drafts_of(documents: Sequence[Document], *, links: bool = True) -> dict[str, list[Statement]]:
    """Return each document's first draft merged with its supplements, by document id. `links` adds its relations."""
    later: dict[str, list[Statement]] = defaultdict(list)
    rows = DraftSupplement.objects.filter(document_id__in=[document.id for document in documents]).order_by("-source")
    rows = rows if links else rows.exclude(source=Source.LINKS)
    for document_id, stored in rows.values_list("document_id", "statements"):
        later[document_id] += from_json(stored)
    return {document.id: merge_drafts(from_json(document.draft), later[document.id]) for document in documents}


def merge_drafts(first: Sequence[Statement], later: Sequence[Statement]) -> list[Statement]:
    """Merge later statements into a first draft. A template's values replace others, except identifiers and UDC."""
    templated = [statement for statement in later if statement.source is Source.TEMPLATE]
    replaced = {statement.element for statement in templated} - {Element.IDENTIFIER}
    others = [other for other in (*first, *later) if other.element not in replaced or other.scheme == UDC]
    return without_repeats([*templated, *others])


def with_decisions(drafts: Sequence[Statement], review: Review | None) -> list[Statement]:
    """Return the drafts overlaid with the librarians' decisions."""
    if review is None:
        return in_element_order(drafts)
    chosen = [statement for stored in review.elements.values() for statement in from_json(stored)]
    kept = [draft for draft in drafts if draft.element not in review.elements and draft.scheme != UDC]
    suggested = [draft for draft in drafts if draft.scheme == UDC]
    classes = suggested if review.classes is None else from_json(review.classes)
    return in_element_order([*chosen, *kept, *classes])


def is_approved(resource: Resource) -> bool:
    return Review.objects.filter(resource=resource, state=Review.State.APPROVED).exists()


@transaction.atomic
def set_classes(resource: Resource, statements: Iterable[Statement] | None) -> None:
    """Replace a resource's approved UDC, which hides suggested classes even when empty. None shows them again."""
    classes = None if statements is None else to_json(replace(statement, scheme=UDC) for statement in statements)
    Review.objects.update_or_create(resource=resource, defaults={"classes": classes})
    mark_decided([resource.id])


def mark_decided(resource_ids: Sequence[str]) -> None:
    """Mark resources as changed, and announce their documents. Call it in the transaction that saves a decision."""
    Resource.objects.filter(id__in=resource_ids).update(changed_at=timezone.now())
    homes = Site.objects.filter(resource_id__in=resource_ids).values_list("home_id", flat=True)
    documents = Document.objects.filter(resource_id__in=[*resource_ids, *homes])
    announce(documents.values_list("id", flat=True), interactive=True)
    announce_records(Site.objects.filter(resource_id__in=resource_ids).values_list("pk", flat=True), interactive=True)

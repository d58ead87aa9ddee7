"""A record is the librarians' values over the machines' drafts. Read it, and add to the drafts, here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ingest.access import PUBLIC, Policy
from ingest.archive.models import Document, Resource
from ingest.describe.records.models import DraftSupplement, Review, Site, SitePrefix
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

SEARCHED_FOR_SITES = (Element.TITLE, Element.CREATOR, Element.SUBJECT)

Drafts = Mapping[str, Iterable[Statement]]
"""By document id."""


def record_of(described: Resource | Document, policy: Policy | None = None) -> list[Statement]:
    """In the order of the elements, each one's best value first.

    A page's drafts are those of its newest document that the policy lists; without a policy, the public's.
    """
    if isinstance(described, Document):
        return records_of([described])[described.id]
    if described.kind == Resource.Kind.SITE:
        drafts = from_json(Site.objects.get(resource=described).draft)
    elif document := current_documents([described.id], policy or Policy.load(PUBLIC)).get(described.id):
        drafts = drafts_of([document])[document.id]
    else:
        drafts = []
    return decided(drafts, Review.objects.filter(resource=described).first())


def records_of(documents: Sequence[Document]) -> dict[str, list[Statement]]:
    """By document id, in two queries."""
    reviews = Review.objects.in_bulk({document.resource_id for document in documents})
    drafts = drafts_of(documents)
    return {document.id: decided(drafts[document.id], reviews.get(document.resource_id)) for document in documents}


def searched_records_of(documents: Sequence[Document]) -> dict[str, list[Statement]]:
    """As `records_of`, but a site's front page is also found by what librarians approved for the site."""
    records = records_of(documents)
    reviews = Review.objects.filter(resource__site__home_id__in={document.resource_id for document in documents})
    of_sites: dict[str, list[Statement]] = defaultdict(list)
    for review in reviews.annotate(home_id=F("resource__site__home_id")):
        of_sites[review.home_id] += [one for one in decided([], review) if one.element in SEARCHED_FOR_SITES]
    for document in documents:
        records[document.id] += of_sites.get(document.resource_id, [])
    return records


def current_documents(resource_ids: Iterable[str], policy: Policy) -> dict[str, Document]:
    """By resource id, the listed document that was captured last, without its content."""
    newest = policy.newest_documents(resource_ids)
    documents = Document.objects.filter(id__in=newest.values()).defer("content")
    return {document.resource_id: document for document in documents}


def drafts_of(documents: Sequence[Document]) -> dict[str, list[Statement]]:
    """All that machines say of each document. A template's values replace others of the same element."""
    later: dict[str, list[Statement]] = defaultdict(list)
    rows = DraftSupplement.objects.filter(document_id__in=[document.id for document in documents]).order_by("-source")
    for document_id, stored in rows.values_list("document_id", "statements"):
        later[document_id] += from_json(stored)
    return {document.id: with_later(from_json(document.draft), later[document.id]) for document in documents}


def with_later(first: Sequence[Statement], later: Sequence[Statement]) -> list[Statement]:
    ruled = {statement.element for statement in later if statement.source is Source.TEMPLATE} - {Element.IDENTIFIER}
    templated = [statement for statement in later if statement.source is Source.TEMPLATE]
    others = [one for one in (*first, *later) if one.element not in ruled or one.scheme == UDC]
    return without_repeats([*templated, *others])


def decided(drafts: Sequence[Statement], review: Review | None) -> list[Statement]:
    if review is None:
        return in_element_order(drafts)
    chosen = [statement for stored in review.elements.values() for statement in from_json(stored)]
    kept = [one for one in drafts if one.element not in review.elements and one.scheme != UDC]
    classes = [one for one in drafts if one.scheme == UDC] if review.classes is None else from_json(review.classes)
    return in_element_order([*chosen, *kept, *classes])


def is_approved(resource: Resource) -> bool:
    return Review.objects.filter(resource=resource, state=Review.State.APPROVED).exists()


def set_drafted(source: Source, drafts: Drafts) -> None:
    """Replace what one source says of each document. Only real changes are announced."""
    set_drafted_by({source: drafts})


@transaction.atomic
def set_drafted_by(sources: Mapping[Source, Drafts]) -> None:
    """As `set_drafted` for each source, but a document is announced once."""
    _drafts_changed(list({key for source, drafts in sources.items() for key in _replace_drafted(source, drafts)}))


def _replace_drafted(source: Source, drafts: Drafts) -> list[str]:
    """Gives the ids of the documents that it changed."""
    present = set(Document.objects.filter(id__in=drafts).values_list("id", flat=True))
    rows = DraftSupplement.objects.filter(source=source, document_id__in=present)
    old = dict(rows.values_list("document_id", "statements"))
    new = {document_id: to_json(drafts[document_id]) for document_id in present}
    changed = {document_id: stored for document_id, stored in new.items() if stored != old.get(document_id, [])}
    rows.filter(document_id__in=[document_id for document_id, stored in changed.items() if not stored]).delete()
    DraftSupplement.objects.bulk_create(
        [
            DraftSupplement(document_id=key, source=source, statements=stored)
            for key, stored in changed.items()
            if stored
        ],
        update_conflicts=True,
        unique_fields=["document", "source"],
        update_fields=["statements"],
    )
    return list(changed)


@transaction.atomic
def replace_draft(document: Document, statements: Sequence[Statement]) -> None:
    """Replace a document's first draft, as after a change of the mappings."""
    if to_json(statements) != document.draft:
        document.draft, document.title = to_json(statements), title_of(statements) or document.title
        Document.objects.filter(id=document.id).update(draft=document.draft, title=document.title)
        _drafts_changed([document.id])


@transaction.atomic
def set_classes(resource: Resource, statements: Iterable[Statement] | None) -> None:
    """Replace a resource's approved UDC, which hides suggested classes even when empty. None shows them again."""
    classes = None if statements is None else to_json(replace(one, scheme=UDC) for one in statements)
    Review.objects.update_or_create(resource=resource, defaults={"classes": classes})
    mark_decided([resource.id])


def mark_decided(resource_ids: Sequence[str]) -> None:
    """Call it in the transaction that changes what librarians decided."""
    Resource.objects.filter(id__in=resource_ids).update(changed_at=timezone.now())
    homes = Site.objects.filter(resource_id__in=resource_ids).values_list("home_id", flat=True)
    documents = Document.objects.filter(resource_id__in=[*resource_ids, *homes])
    announce(documents.values_list("id", flat=True), interactive=True)
    # A site is listed anew through any of its pages, since its front page may not be archived.
    for host in SitePrefix.objects.filter(site__in=resource_ids).values_list("host", flat=True):
        announce(Document.objects.filter(site=host).values_list("id", flat=True)[:1], interactive=True, to=["listings"])


def _drafts_changed(document_ids: Sequence[str]) -> None:
    if document_ids:
        Resource.objects.filter(documents__id__in=document_ids).update(changed_at=timezone.now())
        announce(document_ids)

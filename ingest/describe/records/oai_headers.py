"""The upkeep of OAI-PMH headers: each public record's sets and datestamp, and a tombstone for each deleted one."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from django.db.models import QuerySet
from django.utils import timezone
from filelock import Timeout

from ingest.access import ANY_LIBRARIAN, Policy
from ingest.archive.models import Resource
from ingest.archive.record_changes import LISTINGS
from ingest.bulk import insert_rows, update_rows
from ingest.describe.records.described_resources import collections_of, described_resources, listed_resources
from ingest.describe.records.models import OaiHeader, Review, Site
from ingest.describe.records.policy_changes import announce_policy_changes, followed_policy
from ingest.describe.records.resource_locks import resources_named, while_locked
from ingest.describe.records.review_queue import new_review, refresh_reviews
from ingest.describe.records.site_drafts import redraft_sites
from ingest.describe.records.sites import sites_around
from ingest.jobs import outbox

APPROVED, DRAFT = "approved", "draft"
WITHOUT_TEXT = "#without-text"
"""Stored among a header's sets while the page's text is closed, so that closing or opening it gives a new datestamp."""
SECONDS_BEFORE_HARVEST = 5
"""For about this long, headers are brought up to date before a harvester is answered."""
FIELDS = ("document_id", "sets", "changed_at", "deleted", "datestamp")


def set_of(collection: str) -> str:
    """Return a collection's OAI set name, escaped and distinct from the sets `approved` and `draft`."""
    name = re.sub(r"[^A-Za-z0-9_-]", lambda found: f"~{ord(found[0]):x}", collection)
    return f"collection.{name}" if name in (APPROVED, DRAFT) else name


def sets_of(header: OaiHeader) -> list[str]:
    return [name for name in header.sets.split() if name != WITHOUT_TEXT]


def harvested_resources(public: Policy) -> QuerySet[Resource]:
    """Return the resources whose records go out by OAI-PMH."""
    return listed_resources(public, outside=False, demo=False)


def update_headers(keys: list[str]) -> None:
    """Refresh the headers, site drafts and queue entries of these documents and resources. An outbox consumer."""
    resources = resources_named(keys)
    pages = [resource for resource in resources if resource.kind == Resource.Kind.PAGE]
    while_locked(pages, _refresh)
    # A site is costly, so it gets rows of its own, and is done once for all the batches that wait before them.
    outbox.announce(sites_around(pages), interactive=outbox.has_urgent(LISTINGS), to=[LISTINGS])
    for site in Site.objects.filter(pk__in=keys).select_related("resource"):
        redraft_sites([site])
        while_locked([site.resource], _refresh)
    queued = Review.objects.filter(pk__in=[resource.id for resource in resources], state=Review.State.QUEUED)
    if waiting := list(queued.values_list("pk", flat=True)):
        refresh_reviews(list(map(new_review, described_resources(waiting, Policy.load(ANY_LIBRARIAN)))))


def update_before_harvest() -> None:
    """Update the headers before a harvest. Any left over get a later datestamp, so the next harvest has them."""
    deadline = time.monotonic() + SECONDS_BEFORE_HARVEST
    announce_policy_changes(SECONDS_BEFORE_HARVEST / 2)
    with suppress(Timeout):
        while (left := deadline - time.monotonic()) > 0 and outbox.pending(LISTINGS).exists():
            if not outbox.drain_batch(LISTINGS, seconds=left):
                break


def _refresh(resources: Sequence[Resource]) -> None:
    ids = [resource.id for resource in resources]
    public = followed_policy().about_resources(ids)
    current = {header.id: header for header in _current_headers(resources, public)}
    stored = OaiHeader.objects.in_bulk(ids)
    new = [header for key, header in current.items() if key not in stored]
    changed = [current[key] for key in current.keys() & stored if _compared(current[key]) != _compared(stored[key])]
    deleted = [header for key, header in stored.items() if key not in current and not header.deleted]
    for header in deleted:
        header.deleted = True
    now = timezone.now().replace(microsecond=0)
    for header in (*changed, *deleted):
        header.datestamp = now
    insert_rows(OaiHeader, ("id", *FIELDS), [(header.id, *_compared(header), now) for header in new])
    update_rows([*changed, *deleted], FIELDS)


def _current_headers(resources: Sequence[Resource], public: Policy) -> list[OaiHeader]:
    """Return the headers, without datestamps, of those of the resources that go out."""
    listed = harvested_resources(public).filter(id__in=[resource.id for resource in resources])
    ids = set(listed.values_list("id", flat=True))
    resources = [resource for resource in resources if resource.id in ids]
    documents, collections = public.newest_documents(ids), collections_of(resources, public)
    approved = set(Review.objects.filter(pk__in=ids, state=Review.State.APPROVED).values_list("pk", flat=True))
    readable = set(public.documents(readable=True).filter(id__in=documents.values()).values_list("id", flat=True))
    headers = []
    for resource in resources:
        sets = [APPROVED if resource.id in approved else DRAFT, *sorted(map(set_of, collections[resource.id]))]
        document_id = documents.get(resource.id, "")
        sets += [WITHOUT_TEXT] if document_id and document_id not in readable else []
        headers.append(OaiHeader(resource.id, document_id, f" {' '.join(sets)} ", resource.changed_at))
    return headers


def _compared(header: OaiHeader) -> tuple[object, ...]:
    return header.document_id, header.sets, header.changed_at, header.deleted

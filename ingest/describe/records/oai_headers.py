"""The upkeep of OAI-PMH headers: each public record's sets and datestamp, and a tombstone for each deleted one."""

import re
from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from filelock import Timeout

from ingest.access import ANY_LIBRARIAN, PUBLIC, Policy
from ingest.archive.models import Document, Resource
from ingest.bulk import batched, batched_ids
from ingest.describe.records.described_resources import collections_of, described_resources, listed_resources
from ingest.describe.records.models import OaiHeader, OaiPolicyVersion, Review, Site
from ingest.describe.records.record_values import current_documents, readable_ids
from ingest.describe.records.review_queue import new_review, refresh_reviews
from ingest.describe.records.site_drafts import records_version, redraft_sites
from ingest.jobs import outbox
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob, enqueue_once

APPROVED, DRAFT = "approved", "draft"
WITHOUT_TEXT = "#without-text"
"""Stored among a header's sets while the page's text is closed, so that closing or opening it gives a new datestamp."""
CONSUMER = "listings"
MAX_INLINE_RECORDS = 10_000
"""Up to this many records are brought up to date before a harvester is answered."""


def set_of(collection: str) -> str:
    """Return a collection's OAI set name, escaped and distinct from the sets `approved` and `draft`."""
    name = re.sub(r"[^A-Za-z0-9_-]", lambda found: f"~{ord(found[0]):x}", collection)
    return f"collection.{name}" if name in (APPROVED, DRAFT) else name


def sets_of(header: OaiHeader) -> list[str]:
    return [name for name in header.sets.split() if name != WITHOUT_TEXT]


def harvested_resources(public: Policy) -> QuerySet[Resource]:
    """Return the resources whose records go out by OAI-PMH."""
    return listed_resources(public, outside=False, demo=False)


def update_headers(document_ids: list[str]) -> None:
    """Refresh the headers, site drafts and queue entries that these documents affect. An outbox consumer."""
    rows = list(Document.objects.filter(id__in=document_ids).values_list("resource_id", "site"))
    gone = OaiHeader.objects.filter(document_id__in=document_ids).values_list("id", flat=True)
    pages = {*gone, *(key for key, _ in rows)}
    hosts = {host for _, host in rows}
    any_removed = len(rows) != len(document_ids)  # A removed document no longer tells its site.
    sites = Site.objects.all() if any_removed else Site.objects.filter(prefixes__host__in=hosts).distinct()
    redraft_sites(sites)
    for batch in batched([*pages, *(site.resource_id for site in sites)]):
        _refresh_headers(batch, Policy.load(PUBLIC))
        if waiting := list(Review.objects.filter(pk__in=batch, state=Review.State.QUEUED).values_list("pk", flat=True)):
            refresh_reviews(list(map(new_review, described_resources(waiting, Policy.load(ANY_LIBRARIAN)))))


def update_before_harvest() -> None:
    """Update the headers before a harvest. Any left over get a later datestamp, so the next harvest has them."""
    with suppress(Timeout):
        for _ in range(MAX_INLINE_RECORDS // 500):
            if not (outbox.pending(CONSUMER).exists() and outbox.drain_batch(CONSUMER, seconds=10)):
                break
    public = Policy.load(PUBLIC)
    if OaiPolicyVersion.objects.filter(policy=records_version(public)).exists():
        return
    if Resource.objects.all()[MAX_INLINE_RECORDS:].exists():
        enqueue_once("listings")
    else:
        refresh_all_headers()


def refresh_all_headers(job: RunningJob | None = None) -> None:
    """Refresh every header after an access rule changes or an embargo ends, since the outbox announces neither."""
    with lock("relisting"):
        public = Policy.load(PUBLIC)
        if OaiPolicyVersion.objects.filter(policy=records_version(public)).exists():
            return
        redraft_sites(Site.objects.exclude(drafted_from=records_version(public)))
        done, total = 0, Resource.objects.count()
        for batch in batched_ids(Resource.objects.all()):
            _refresh_headers(batch, public)
            done += len(batch)
            if job:
                job.report(done, total)
        OaiPolicyVersion.objects.update_or_create(id=1, defaults={"policy": records_version(public)})


def _refresh_headers(resource_ids: Sequence[str], public: Policy) -> None:
    with lock("listings"):
        resources = list(harvested_resources(public).filter(id__in=resource_ids))
        ids = [resource.id for resource in resources]
        documents, collections = current_documents(ids, public), collections_of(resources, public)
        approved = set(Review.objects.filter(pk__in=ids, state=Review.State.APPROVED).values_list("pk", flat=True))
        readable = readable_ids(list(documents.values()), public)
        stored = OaiHeader.objects.filter(id__in=resource_ids, deleted=False)
        known = {header.id: _compared_fields(header) for header in stored}
        changed = []
        for resource in resources:
            sets = [APPROVED if resource.id in approved else DRAFT, *sorted(map(set_of, collections[resource.id]))]
            document_id = documents[resource.id].id if resource.id in documents else ""
            sets += [WITHOUT_TEXT] if document_id and document_id not in readable else []
            header = OaiHeader(
                id=resource.id, document_id=document_id, sets=f" {' '.join(sets)} ", changed_at=resource.changed_at
            )
            if known.pop(resource.id, None) != _compared_fields(header):
                changed.append(header)
        if changed or known:
            _store(changed, list(known))


def _compared_fields(header: OaiHeader) -> tuple[object, ...]:
    return header.document_id, header.sets, header.changed_at


@transaction.atomic
def _store(changed: Sequence[OaiHeader], deleted: Sequence[str]) -> None:
    now = timezone.now().replace(microsecond=0)
    for header in changed:
        header.datestamp = now
    fields = ["document_id", "sets", "changed_at", "deleted", "datestamp"]
    OaiHeader.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    OaiHeader.objects.filter(id__in=deleted).update(deleted=True, datestamp=now)

"""What harvesters are offered: for each public record its sets and datestamp, and a trace of each that is gone."""

import re
from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from filelock import Timeout

from ingest.access import ANY_LIBRARIAN, PUBLIC, Policy
from ingest.archive.models import Document, Resource
from ingest.bulk import batched, batched_ids
from ingest.describe.records.described_resources import collections_of, described_resources, listed_resources
from ingest.describe.records.models import OaiHeader, OaiPolicyVersion, Review, Site
from ingest.describe.records.record_values import current_documents
from ingest.describe.records.review_queue import new_review, refresh_reviews
from ingest.describe.records.site_drafts import redraft_sites
from ingest.jobs import outbox
from ingest.jobs.locks import lock
from ingest.jobs.runner import RunningJob, enqueue_once

APPROVED, DRAFT = "approved", "draft"
CONSUMER = "listings"
DONE_WHILE_WAITING = 10_000
"""Up to this many records are brought up to date before a harvester is answered."""


def set_of(collection: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", lambda found: f"~{ord(found[0]):x}", collection)
    return f"collection.{name}" if name in (APPROVED, DRAFT) else name


def update_headers(document_ids: list[str]) -> None:
    rows = list(Document.objects.filter(id__in=document_ids).values_list("resource_id", "site"))
    gone = OaiHeader.objects.filter(document_id__in=document_ids).values_list("id", flat=True)
    pages = {*gone, *(key for key, _ in rows)}
    hosts = {host for _, host in rows}
    # A removed document no longer tells its site.
    sites = (
        Site.objects.filter(prefixes__host__in=hosts).distinct()
        if len(rows) == len(document_ids)
        else Site.objects.all()
    )
    redraft_sites(sites)
    for part in batched([*pages, *(site.resource_id for site in sites)]):
        relist(part, Policy.load(PUBLIC))
        if waiting := list(Review.objects.filter(pk__in=part, state=Review.State.QUEUED).values_list("pk", flat=True)):
            refresh_reviews([new_review(one) for one in described_resources(waiting, Policy.load(ANY_LIBRARIAN))])


def bring_up_to_date() -> None:
    """Before a harvest. Whatever is left for later gets a later datestamp, so the next harvest has it."""
    with suppress(Timeout):
        for _ in range(DONE_WHILE_WAITING // 500):
            if not (outbox.pending(CONSUMER).exists() and outbox.drain_batch(CONSUMER, seconds=10)):
                break
    public = Policy.load(PUBLIC)
    if OaiPolicyVersion.objects.filter(policy=public.version).exists():
        return
    if Resource.objects.all()[DONE_WHILE_WAITING:].exists():
        enqueue_once("listings")
    else:
        relist_all()


def relist_all(job: RunningJob | None = None) -> None:
    """Follow a change of the access rules, or the end of an embargo: neither is announced for any document."""
    with lock("relisting"):
        public = Policy.load(PUBLIC)
        if OaiPolicyVersion.objects.filter(policy=public.version).exists():
            return
        redraft_sites(Site.objects.exclude(drafted_from=public.version))
        done, total = 0, Resource.objects.count()
        for part in batched_ids(Resource.objects.all()):
            relist(part, public)
            done += len(part)
            if job:
                job.report(done, total)
        OaiPolicyVersion.objects.update_or_create(id=1, defaults={"policy": public.version})


def relist(resource_ids: Sequence[str], public: Policy) -> None:
    if not resource_ids:
        return
    with lock("listings"):
        resources = list(listed_resources(public, outside=False).filter(id__in=resource_ids))
        held = [one.id for one in resources]
        documents, collections = current_documents(held, public), collections_of(resources, public)
        approved = set(Review.objects.filter(pk__in=held, state=Review.State.APPROVED).values_list("pk", flat=True))
        known = {one.id: _facts(one) for one in OaiHeader.objects.filter(id__in=resource_ids, deleted=False)}
        changed = []
        for one in resources:
            sets = [APPROVED if one.id in approved else DRAFT, *sorted(map(set_of, collections[one.id]))]
            document_id = documents[one.id].id if one.id in documents else ""
            listing = OaiHeader(
                id=one.id, document_id=document_id, sets=f" {' '.join(sets)} ", changed_at=one.changed_at
            )
            if known.pop(one.id, None) != _facts(listing):
                changed.append(listing)
        if changed or known:
            _store(changed, list(known))


def _facts(listing: OaiHeader) -> tuple[object, ...]:
    return listing.document_id, listing.sets, listing.changed_at


@transaction.atomic
def _store(changed: Sequence[OaiHeader], deleted: Sequence[str]) -> None:
    now = timezone.now().replace(microsecond=0)
    for listing in changed:
        listing.datestamp = now
    fields = ["document_id", "sets", "changed_at", "deleted", "datestamp"]
    OaiHeader.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=fields)
    OaiHeader.objects.filter(id__in=deleted).update(deleted=True, datestamp=now)

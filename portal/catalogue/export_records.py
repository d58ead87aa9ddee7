"""Records with the portal's URLs added, ready for any export format."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.models import Resource
from ingest.bulk import batched_ids
from ingest.describe.extraction.vocabularies import HRAMBA
from ingest.describe.formats.export_record import ExportRecord
from ingest.describe.records.described_resources import (
    DescribedResource,
    described_resources,
    listed_resources,
    newest_captures,
)
from ingest.describe.records.models import Review, Site
from ingest.exceptions import Refusal
from ingest.summaries.visible_counts import VisibleCounts
from perma.links.lookup import base_is_local
from perma.models import Link
from portal.replay.paths import replay_path, timeline_path

STATES = ("all", "approved", "draft")
BATCH = 200


def catalogue_records(resources: Sequence[DescribedResource], policy: Policy) -> list[ExportRecord]:
    """Return records that will be kept elsewhere, so without any address that only this machine can open."""
    records = export_records(resources, policy)
    if not base_is_local():
        return records
    return [replace(record, address=f"{HRAMBA}record:{record.id}", archived_at="") for record in records]


def export_records(resources: Sequence[DescribedResource], policy: Policy) -> list[ExportRecord]:
    """Return records for the portal's own pages and API, whose clients can open its addresses."""
    captures = newest_captures((described.document.id for described in resources if described.document), policy)
    links = _permanent_links([described.resource.id for described in resources], policy)
    records = []
    for described in resources:
        capture = captures.get(described.document.id) if described.document else None
        path = replay_path(capture) if capture else timeline_path(described.url) if described.is_site else ""
        record = ExportRecord(
            described.url,
            described.statements,
            id=described.resource.id,
            is_site=described.is_site,
            approved=described.approved,
            number=described.review.number if described.review else "",
            changed_at=described.resource.changed_at,
            captured_at=capture.time if capture else None,
            address=settings.HRAMBA_BASE_URL + reverse("record", args=[described.resource.id]),
            archived_at=links.get(described.resource.id) or (path and settings.HRAMBA_BASE_URL + path),
        )
        records.append(record)
    return records


def _permanent_links(resource_ids: Sequence[str], policy: Policy) -> dict[str, str]:
    """Return each page's oldest public link, so that later links do not change the address in its record."""
    captures = policy.captures(readable=True).filter(document__resource_id__in=resource_ids)
    public = Link.objects.filter(state=Link.State.DONE, private=False, capture_id__in=captures.values("id"))
    links = list(public.order_by("-created_at"))
    linked = captures.filter(id__in=public.values("capture_id"))
    pages = dict(linked.values_list("id", "document__resource_id")) if links else {}
    return {pages[link.capture_id]: link.address for link in links if link.capture_id in pages}


def chosen_resources(policy: Policy, state: str = "all", collection: str = "", kind: str = "") -> QuerySet[Resource]:
    """Validate the filters, and return the listed resources that match them."""
    state, collection, kind = (text.strip().lower() for text in (state or "all", collection, kind))
    if state not in STATES:
        raise Refusal(_("The state is one of: %(names)s.") % {"names": ", ".join(STATES)})
    if kind not in ("", *Resource.Kind.values):
        raise Refusal(_("The kind is one of: %(names)s.") % {"names": ", ".join(Resource.Kind.values)})
    if collection and not policy.collections().filter(name=collection).exists():
        raise Refusal(_("There is no collection named “%(name)s”.") % {"name": collection[:100]})
    resources = listed_resources(policy, collection, outside=False)
    if state != "all":
        approved = Review.objects.filter(state=Review.State.APPROVED).values("pk")
        resources = resources.filter(id__in=approved) if state == "approved" else resources.exclude(id__in=approved)
    if kind == Resource.Kind.SITE:
        return resources.filter(id__in=Site.objects.values("pk"))
    return resources.filter(kind=kind) if kind else resources


def count_chosen(policy: Policy, state: str, collection: str, kind: str) -> int:
    """Count `chosen_resources`. Pages come from the summaries; sites and approved records are few enough to count."""
    collection = collection.strip().lower()
    if state == "approved" or kind == Resource.Kind.SITE:
        return chosen_resources(policy, state, collection, kind).count()
    sites = 0 if kind else chosen_resources(policy, state, collection, Resource.Kind.SITE).count()
    approved = chosen_resources(policy, "approved", collection, Resource.Kind.PAGE).count() if state == "draft" else 0
    collection_id = policy.collections().get(name=collection).id if collection else None
    amount, _years = VisibleCounts(policy).figures(collection_id=collection_id)
    return max(0, amount.pages - approved) + sites


def all_export_records(resources: QuerySet[Resource], policy: Policy) -> Iterator[ExportRecord]:
    for part in batched_ids(resources, BATCH):
        yield from catalogue_records(described_resources(part, policy), policy)

"""The records that a viewer may see, pages and sites alike, read in batches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat

from ingest.access import Policy
from ingest.archive.models import Capture, Document, Membership, Resource
from ingest.archive.subqueries import has_row
from ingest.describe.records.demo_marker import demo_volumes
from ingest.describe.records.models import Review, Site, SitePrefix
from ingest.describe.records.record_values import current_documents, records_of, with_decisions
from ingest.describe.records.site_drafts import shown_drafts
from ingest.describe.records.sites import resources_under, site_policy
from ingest.metadata.statements import Statement, title_of


@dataclass(frozen=True, slots=True)
class DescribedResource:
    """A resource with its record."""

    resource: Resource
    statements: list[Statement]
    review: Review | None
    document: Document | None
    """A page's newest version; None for a site."""

    @property
    def is_site(self) -> bool:
        return self.resource.kind == Resource.Kind.SITE

    @property
    def url(self) -> str:
        return self.document.url if self.document else self.resource.url

    @property
    def title(self) -> str:
        return title_of(self.statements) or self.url

    @property
    def approved(self) -> bool:
        return self.review is not None and self.review.state == Review.State.APPROVED


def listed_resources(
    policy: Policy, collection: str = "", *, outside: bool = True, demo: bool = True
) -> QuerySet[Resource]:
    """Return the pages with a capture that the policy lists, and their sites, optionally in one collection.

    `outside` adds the items of external collections. They are reviewed here, but their records are not passed on.
    Without `demo`, the demo's made-up pages are left out.
    """
    captures = policy.captures() if demo else policy.captures().exclude(volume__in=demo_volumes())
    if collection:
        named = policy.collections().filter(name=collection)
        captures = captures.filter(Exists(Membership.objects.filter(capture=OuterRef("pk"), collection__in=named)))
    documents = Document.objects.filter(Exists(captures.filter(document=OuterRef("pk"))))
    end = Concat(OuterRef("key"), Value("\x7f"), output_field=TextField())
    under = documents.filter(resource__key__gte=OuterRef("key"), resource__key__lt=end)
    at_home = documents.filter(resource_id=OuterRef("site__home_id"))
    prefixes = SitePrefix.objects.filter(has_row(under) | has_row(at_home), site=OuterRef("pk"))
    is_site = Q(kind=Resource.Kind.SITE) & has_row(prefixes)
    listed = has_row(documents.filter(resource=OuterRef("pk"))) | is_site
    if outside:
        items = policy.documents().filter(outside_collection__isnull=False, resource=OuterRef("pk"))
        items = items.filter(outside_collection__name=collection) if collection else items
        return Resource.objects.filter(listed | has_row(items))
    return Resource.objects.filter(listed)


def described_resources(resource_ids: Sequence[str], policy: Policy) -> list[DescribedResource]:
    """Return the listed resources with their records, in the order given. Pass a few hundred ids at a time."""
    listed = listed_resources(policy.about_resources(resource_ids))
    resources = {resource.id: resource for resource in listed.filter(id__in=resource_ids)}
    reviews = Review.objects.in_bulk(resources)
    documents = current_documents(resources, policy)
    records = records_of(list(documents.values()), policy)
    sites = shown_drafts(Site.objects.in_bulk(resources).values(), policy)

    def describe(key: str) -> DescribedResource:
        review = reviews.get(key)
        record = with_decisions(sites[key], review) if key in sites else records[documents[key].id]
        return DescribedResource(resources[key], record, review, documents.get(key))

    return [describe(key) for key in resource_ids if key in sites or (key in resources and key in documents)]


def newest_captures(document_ids: Iterable[str], policy: Policy) -> dict[str, Capture]:
    """Return each document's newest listed capture, by document id."""
    listed = policy.captures()
    later = listed.filter(document=OuterRef("document"), time__gt=OuterRef("time"))
    newest = listed.filter(~Exists(later), document_id__in=list(document_ids)).order_by("id")
    return {str(capture.document_id): capture for capture in newest}


def collections_of(resources: Sequence[Resource], policy: Policy) -> dict[str, set[str]]:
    """Return the names of each resource's visible collections, by resource id."""
    shown, ids = dict(policy.collections().values_list("id", "name")), [resource.id for resource in resources]
    # Collections are left out of the queries, or a database may begin at a collection and read all its captures.
    of_pages = policy.captures().filter(document__in=Document.objects.filter(resource__in=ids))
    held = list(of_pages.values_list("document__resource_id", "memberships__collection").distinct())
    for site in Site.objects.filter(resource__in=ids):
        of_site = site_policy(site, policy).captures().filter(document__resource__in=resources_under(site))
        held += ((site.pk, key) for key in of_site.values_list("memberships__collection", flat=True).distinct())
    names = defaultdict(set)
    for key, collection_id in held:
        if collection_id in shown:
            names[key].add(shown[collection_id])
    return names

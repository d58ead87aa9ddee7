"""The records that a viewer may see, pages and sites alike, read in batches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat

from ingest.access import Policy
from ingest.archive.models import Capture, Document, Membership, Resource
from ingest.describe.records.models import Review, Site, SitePrefix
from ingest.describe.records.record_values import current_documents, decided, drafts_of
from ingest.describe.records.site_drafts import shown_drafts
from ingest.describe.records.sites import documents_of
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


def listed_resources(policy: Policy, collection: str = "", *, outside: bool = True) -> QuerySet[Resource]:
    """Pages with a capture that the policy lists, and sites with such a page; in one collection, if it is named.

    Items of `outside` collections are reviewed here, but their records are others' and are not passed on.
    """
    captures = policy.captures()
    if collection:
        named = policy.collections().filter(name=collection)
        captures = captures.filter(Exists(Membership.objects.filter(capture=OuterRef("pk"), collection__in=named)))
    documents = Document.objects.filter(Exists(captures.filter(document=OuterRef("pk"))))
    end = Concat(OuterRef("key"), Value("\x7f"), output_field=TextField())
    under = documents.filter(resource__key__gte=OuterRef("key"), resource__key__lt=end)
    at_home = documents.filter(resource_id=OuterRef("site__home_id"))
    prefixes = SitePrefix.objects.filter(Exists(under) | Exists(at_home), site=OuterRef("pk"))
    is_site = Q(kind=Resource.Kind.SITE) & Exists(prefixes)
    held = Q(Exists(documents.filter(resource=OuterRef("pk")))) | is_site
    if outside:
        items = policy.documents().filter(outside_collection__isnull=False, resource=OuterRef("pk"))
        items = items.filter(outside_collection__name=collection) if collection else items
        return Resource.objects.filter(held | Exists(items))
    return Resource.objects.filter(held)


def described_resources(resource_ids: Sequence[str], policy: Policy) -> list[DescribedResource]:
    """In the order given, without those that the policy does not list. Give a few hundred at a time."""
    resources = {one.id: one for one in listed_resources(policy).filter(id__in=resource_ids)}
    reviews = Review.objects.in_bulk(resources)
    documents = current_documents(resources, policy)
    drafts = drafts_of(list(documents.values()))
    sites = shown_drafts(Site.objects.in_bulk(resources).values(), policy)

    def holding(key: str) -> DescribedResource:
        draft = sites[key] if key in sites else drafts[documents[key].id]
        return DescribedResource(resources[key], decided(draft, reviews.get(key)), reviews.get(key), documents.get(key))

    return [holding(key) for key in resource_ids if key in sites or (key in resources and key in documents)]


def newest_captures(document_ids: Iterable[str], policy: Policy) -> dict[str, Capture]:
    """By document id."""
    listed = policy.captures()
    later = listed.filter(document=OuterRef("document"), time__gt=OuterRef("time"))
    newest = listed.filter(~Exists(later), document_id__in=list(document_ids)).order_by("id")
    return {str(capture.document_id): capture for capture in newest}


def collections_of(resources: Sequence[Resource], policy: Policy) -> dict[str, set[str]]:
    """By resource id, the names of the collections that the policy shows it in."""
    shown = Membership.objects.filter(capture__in=policy.captures(), collection__in=policy.collections())
    names = defaultdict(set)
    of_pages = shown.filter(capture__document__resource__in=resources)
    for key, name in of_pages.values_list("capture__document__resource_id", "collection__name").distinct():
        names[key].add(name)
    for site in Site.objects.filter(resource__in=resources):
        of_site = shown.filter(capture__document__in=documents_of(site, policy))
        names[site.resource_id].update(of_site.values_list("collection__name", flat=True).distinct())
    return names

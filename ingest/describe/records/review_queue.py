"""The review queue: what waits, and in which order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.lookup import of_page_at
from ingest.bulk import batched
from ingest.describe.records.described_resources import DescribedResource, described_resources, listed_resources
from ingest.describe.records.models import Review
from ingest.describe.records.sites import site_at
from ingest.exceptions import Refusal
from ingest.metadata.statements import Element, Source, Statement
from ingest.warc.urls import site_of, typed_url

MAX_ADDED = 10_000
ORDERS = {
    "added": ("queued_at", "pk"),
    "sure": ("-confidence", "pk"),
    "doubtful": ("confidence", "pk"),
    "site": ("site", "resource__key", "pk"),
}
WEIGHTS = {
    Element.TITLE: 0.4,
    Element.DATE: 0.2,
    Element.CREATOR: 0.15,
    Element.DESCRIPTION: 0.15,
    Element.PUBLISHER: 0.1,
}
TRUST = {
    Source.LIBRARIAN: 1.0, Source.TEMPLATE: 1.0, Source.DUBLIN_CORE: 0.95, Source.CITATION: 0.95, Source.JSON_LD: 0.9,
    Source.MICRODATA: 0.85, Source.RDFA: 0.85, Source.MICROFORMATS: 0.85, Source.OPEN_GRAPH: 0.85, Source.META: 0.7,
}  # fmt: skip
LEAST_TRUST = 0.6


@dataclass(frozen=True, slots=True)
class QueueFilter:
    state: str = Review.State.QUEUED
    collection: str = ""
    site: str = ""
    order: str = "added"

    def problem(self, policy: Policy) -> str:
        """Return why the filter cannot be obeyed, or an empty string."""
        for value, known in ((self.state, Review.State.values), (self.order, list(ORDERS))):
            if value not in known:
                return _("“%(text)s” is not one of: %(names)s.") % {"text": value[:60], "names": ", ".join(known)}
        if self.collection and not policy.collections().filter(name=self.collection).exists():
            return _("There is no collection “%(name)s”.") % {"name": self.collection[:100]}
        try:
            address = urlsplit(typed_url(self.site) if self.site else "")
        except Refusal as refusal:
            return str(refusal)
        if address.path.strip("/") or address.query:
            return _("The queue is filtered by a whole site. Write just %(host)s.") % {"host": address.netloc}
        return ""

    def reviews(self, policy: Policy) -> QuerySet[Review]:
        """Return the matching reviews in order. A filter with a `problem` matches none, never more than was meant."""
        if self.problem(policy):
            return Review.objects.none()
        reviews = Review.objects.filter(state=self.state)
        reviews = reviews.filter(site=site_of(typed_url(self.site))) if self.site else reviews
        listed = listed_resources(policy, self.collection).filter(review__in=reviews)
        return Review.objects.filter(resource__in=listed).order_by(*ORDERS[self.order])


def confidence(statements: Sequence[Statement]) -> float:
    """Score a record from 0 to 1 by its completeness and its sources' trust. The score is not a probability."""
    best = {statement.element: statement.source for statement in reversed(statements)}
    return round(sum(weight * TRUST.get(best[key], LEAST_TRUST) for key, weight in WEIGHTS.items() if key in best), 3)


def new_review(described: DescribedResource) -> Review:
    return Review(resource=described.resource, site=site_of(described.url), confidence=confidence(described.statements))


def add_to_queue(resource_ids: Iterable[str], policy: Policy) -> int:
    """Queue records for review, and return how many were added. Skipped ones are requeued; approved ones are not."""
    added = 0
    for batch in batched(dict.fromkeys(resource_ids)):
        reviews = [new_review(described) for described in described_resources(batch, policy)]
        with transaction.atomic():
            Review.objects.bulk_create(reviews, ignore_conflicts=True)
            idle = Review.objects.filter(pk__in=[review.pk for review in reviews])
            idle = idle.filter(state__in=[Review.State.DRAFT, Review.State.SKIPPED])
            added += idle.update(state=Review.State.QUEUED, queued_at=timezone.now())
        refresh_reviews(reviews)
    return added


def refresh_reviews(fresh: Sequence[Review]) -> None:
    """Update the stored sort keys, site and confidence, from reviews made of the current drafts."""
    stored = Review.objects.in_bulk([review.pk for review in fresh])
    differing = [new for new in fresh if (new.site, new.confidence) != (stored[new.pk].site, stored[new.pk].confidence)]
    Review.objects.bulk_update(differing, ["site", "confidence"])


@transaction.atomic
def resource_at(address: str, policy: Policy, *, whole_site: bool) -> str:
    """Return the id of the archived page at an address, or of its site, which is created if need be."""
    url, listed = typed_url(address), listed_resources(policy)
    found = listed.filter(id=site_at(url).resource_id) if whole_site else of_page_at(address, listed)
    key = found.order_by("url").values_list("id", flat=True).first()
    if key is None:
        message = _("The archive has no page at %(url)s.") % {"url": url[:200]}
        if not whole_site and policy.documents().filter(site=site_of(url)).exists():
            message += " " + _("It has other pages of that site, which can be added as a whole site.")
        raise Refusal(message)
    return key

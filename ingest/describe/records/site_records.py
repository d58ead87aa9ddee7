"""Sites' approved records, as citations and a site's page show them."""

from ingest.access import Policy
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.models import Review
from ingest.describe.records.record_values import approved_values
from ingest.describe.records.sites import sites_containing
from ingest.metadata.statements import Statement

MAX_SHOWN = 50


def approved_record_around(url: str) -> list[Statement]:
    """Return the approved record of the narrowest site that has this page, or an empty list."""
    ids = [site.pk for site in sites_containing(url)]
    reviews = Review.objects.filter(state=Review.State.APPROVED).in_bulk(ids)
    return next((approved_values(reviews[key]) for key in ids if key in reviews), [])


def approved_sites_at(host: str, policy: Policy) -> list[DescribedResource]:
    """Return the listed sites with an approved record and an address on this host, the widest first."""
    reviews = Review.objects.filter(state=Review.State.APPROVED, resource__site__prefixes__host=host)
    ids = reviews.order_by("resource__key", "pk").values_list("pk", flat=True).distinct()
    return described_resources(list(ids[:MAX_SHOWN]), policy)

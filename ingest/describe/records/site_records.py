"""Sites' approved records, as citations and a site's page show them."""

from collections.abc import Iterable

from ingest.access import Policy
from ingest.describe.records.described_resources import DescribedResource, described_resources
from ingest.describe.records.models import Review
from ingest.describe.records.record_values import approved_values
from ingest.describe.records.sites import sites_containing_each
from ingest.metadata.statements import Statement

MAX_SHOWN = 50


def approved_records_around(urls: Iterable[str]) -> dict[str, list[Statement]]:
    """Return for each page the approved record of the narrowest site that has it, or an empty list."""
    sites = sites_containing_each(urls)
    ids = {site.pk for found in sites.values() for site in found}
    reviews = Review.objects.filter(state=Review.State.APPROVED).in_bulk(ids)
    records = {key: approved_values(review) for key, review in reviews.items()}
    return {url: next((records[site.pk] for site in found if site.pk in records), []) for url, found in sites.items()}


def approved_sites_at(host: str, policy: Policy) -> list[DescribedResource]:
    """Return the listed sites with an approved record and an address on this host, the widest first."""
    reviews = Review.objects.filter(state=Review.State.APPROVED, resource__site__prefixes__host=host)
    ids = reviews.order_by("resource__key", "pk").values_list("pk", flat=True).distinct()
    return described_resources(list(ids[:MAX_SHOWN]), policy)

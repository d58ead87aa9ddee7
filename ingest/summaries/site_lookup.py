"""Finding sites and their pages through the summaries' indexes. The caller asks the access policy."""

from typing import Any

from django.db.models import Q, QuerySet

from ingest.archive.fields import begins_with
from ingest.summaries.models import PageShare, SiteSummary
from ingest.summaries.sums import add_waiting_deltas
from ingest.warc.urls import domain_keys


def sites_under(domain: str) -> QuerySet[SiteSummary, Any]:
    """Return the names of the archived sites that are this domain or its subdomains, as a subquery."""
    add_waiting_deltas()
    near = SiteSummary.objects.filter(Q(*map(begins_with, domain_keys(domain)), _connector=Q.OR))
    return near.filter(Q(site=domain) | Q(site__endswith=f".{domain}")).values("site")


def page_sample(site: str, size: int) -> list[str]:
    """Return the lowest resource ids of a site's pages. Ids are hashes, so these are an even sample."""
    pages = PageShare.objects.filter(site=site).order_by("resource_id").values_list("resource_id", flat=True)
    return list(pages.distinct()[:size])

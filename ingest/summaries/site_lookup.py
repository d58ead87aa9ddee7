"""Finding sites and their pages through the summaries' indexes. The caller asks the access policy."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.db.models import Q

from ingest.archive.fields import begins_with
from ingest.summaries.models import PageShare, SiteSummary
from ingest.summaries.sums import add_waiting_deltas
from ingest.warc.urls import domain_keys


def sites_under(domain: str) -> list[str]:
    """Return the names of the archived sites that are this domain or its subdomains.

    As a subquery they would bring their own collation, and PostgreSQL could not use another table's index for them.
    """
    add_waiting_deltas()
    near = SiteSummary.objects.filter(Q(*map(begins_with, domain_keys(domain)), _connector=Q.OR))
    return list(near.filter(Q(site=domain) | Q(site__endswith=f".{domain}")).values_list("site", flat=True))


def page_samples(sites: Sequence[str], size: int) -> dict[str, list[str]]:
    """Return the lowest resource ids of each site's pages, in one query. Ids are hashes, so it is an even sample."""
    ids = PageShare.objects.order_by("resource_id").values("resource_id").distinct()
    lowest = [Q(site=site, resource_id__in=ids.filter(site=site)[:size]) for site in sites]
    rows = PageShare.objects.filter(reduce(or_, lowest, Q(pk__in=[]))).values_list("site", "resource_id")
    samples: dict[str, list[str]] = {site: [] for site in sites}
    for site, resource_id in sorted(set(rows)):
        samples[site].append(resource_id)
    return samples

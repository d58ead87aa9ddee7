"""Sites as resources: a titled set of address prefixes, former addresses included."""

import hashlib
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.access import Policy
from ingest.archive.fields import begins_with
from ingest.archive.models import Document, Resource
from ingest.describe.records.models import Site, SitePrefix
from ingest.describe.records.record_values import mark_decided
from ingest.exceptions import Refusal
from ingest.warc.urls import KEY_LENGTH, address_of, prefix_key, resource_id, site_of, typed_url, url_key

MAX_PREFIXES = 50
FOLDED_LABEL = re.compile(r"^www[0-9]*\.")


@transaction.atomic
def site_at(address: str) -> Site:
    """Return the site that has or had this address, or create one."""
    url = typed_url(address)
    if known := SitePrefix.objects.filter(host=site_of(url), key=_key(url)).select_related("site__resource").first():
        return known.site
    defaults = {"kind": Resource.Kind.SITE, "url": url, "key": url_key(url)[:KEY_LENGTH]}
    resource, _new = Resource.objects.get_or_create(id=_free_id(url), defaults=defaults)
    site, _new = Site.objects.get_or_create(resource=resource, defaults={"home_id": resource_id(url)})
    SitePrefix.objects.create(site=site, url=url, key=_key(url), host=site_of(url))
    mark_decided([site.resource_id])
    return site


def typed_addresses(addresses: Sequence[str]) -> list[str]:
    """Return a site's addresses as they are stored, each once."""
    if not 0 < len(addresses) <= MAX_PREFIXES:
        raise Refusal(_("A site has from 1 to %(limit)d addresses.") % {"limit": MAX_PREFIXES})
    urls: dict[str, str] = {}
    for url in map(typed_url, addresses):
        urls.setdefault(_key(url), url)
    return list(urls.values())


@transaction.atomic
def set_addresses(site: Site, addresses: Sequence[str]) -> None:
    """Replace a site's addresses; the first is its main one. Its id never changes."""
    urls = {_key(url): url for url in typed_addresses(addresses)}
    if taken := SitePrefix.objects.filter(key__in=urls).exclude(site=site).first():
        raise Refusal(_("%(url)s is already the address of another site.") % {"url": taken.url})
    former_home, main = site.home_id, next(iter(urls.values()))
    site.prefixes.all().delete()
    for key, url in urls.items():
        site.prefixes.create(url=url, key=key, host=site_of(url))
    site.home_id, site.resource.url, site.resource.key = resource_id(main), main, url_key(main)[:KEY_LENGTH]
    site.drafted_from = ""
    site.save(update_fields=["home_id", "drafted_from"])
    site.resource.save(update_fields=["url", "key"])
    mark_decided([site.resource_id, former_home])


def under(prefixes: Iterable[SitePrefix]) -> Q:
    """Return a filter for the rows whose `key` is at or under one of the prefixes."""
    conditions = (begins_with(prefix.key) | Q(key=prefix.key.rstrip("/")) for prefix in prefixes)
    return reduce(operator.or_, conditions, Q(pk__in=[]))


def resources_under(site: Site) -> QuerySet[Resource]:
    return Resource.objects.filter(under(site.prefixes.all()))


def site_policy(site: Site, policy: Policy) -> Policy:
    """Return a policy that is right for the site's pages only."""
    return policy.under(prefix.key.rstrip("/") for prefix in site.prefixes.all())


def documents_of(site: Site, policy: Policy, *, readable: bool = False) -> QuerySet[Document]:
    """Return every version of the site's pages that the policy lists, or with `readable` lets the viewer read."""
    return site_policy(site, policy).documents(readable).filter(resource__in=resources_under(site))


def pages_of(site: Site, policy: Policy, *, readable: bool = False) -> QuerySet[Resource]:
    return site_policy(site, policy).resources(readable).filter(under(site.prefixes.all()))


def sites_containing(url: str) -> list[Site]:
    """Return the sites that a URL belongs to, the narrowest first."""
    return sites_containing_each([url])[url]


def sites_containing_each(urls: Iterable[str]) -> dict[str, list[Site]]:
    """Return each URL's sites, the narrowest first, in one query."""
    hosts, by_host = {url: site_of(url) for url in urls}, defaultdict(list)
    prefixes = SitePrefix.objects.filter(host__in=set(hosts.values())).select_related("site__resource")
    for prefix in sorted(prefixes, key=lambda prefix: -len(prefix.key)):
        by_host[prefix.host].append(prefix)
    keys = {url: url_key(url) for url in hosts}
    return {
        url: list(dict.fromkeys(prefix.site for prefix in by_host[host] if _is_under(keys[url], prefix.key)))
        for url, host in hosts.items()
    }


def sites_around(pages: Sequence[Resource]) -> set[str]:
    """Return the ids of the sites that hold any of the pages."""
    keys = defaultdict(list)
    for page in pages:
        keys[_host_key(page.key)].append(page.key)
    # Keys leave out a first label such as `www2`, so a site holds that host's pages too.
    hosts = {site_of(page.url) for page in pages}
    hosts |= {FOLDED_LABEL.sub("", host) for host in hosts}
    prefixes = SitePrefix.objects.filter(Q(host__in=hosts) | Q(host__range=("www0", "wwwa"))).order_by()
    return {
        site_id
        for site_id, prefix in prefixes.values_list("site_id", "key")
        if any(_is_under(key, prefix) for key in keys.get(_host_key(prefix), ()))
    }


def _host_key(key: str) -> str:
    return key.partition(")")[0]


def _is_under(key: str, prefix: str) -> bool:
    return key.startswith(prefix) or key == prefix.rstrip("/")


def _free_id(url: str) -> str:
    """Return an id for a new site. A site that has moved keeps the id of its first address, so that id is skipped."""
    identity = f"site {address_of(url)}"
    while True:
        identity = hashlib.sha256(identity.encode()).hexdigest()[:20]
        if not Site.objects.filter(pk=identity).exclude(prefixes__key=_key(url)).exists():
            return identity


def _key(url: str) -> str:
    # A site's address names a folder even when it is typed without the closing slash.
    return prefix_key(url if "?" in url or url.endswith("/") else f"{url}/")[:KEY_LENGTH]

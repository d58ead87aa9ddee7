"""Which domain a host belongs to."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from ingest.warc.urls import host_of, normal_url


def domain_of(url: str) -> str:
    """Return the host without a leading `www.`, and with its port unless that is the default."""
    return urlsplit(normal_url(url)).netloc.removeprefix("www.")


def is_within(url: str, domain: str) -> bool:
    """Return whether the URL is at the domain or one of its subdomains, on the same port."""
    return bool(host_of(url)) and f".{domain_of(url)}".endswith(f".{domain}")


def is_ip(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host.strip("[]")))
    return False


@lru_cache(maxsize=65_536)
def registered_domain(host: str) -> str:
    """Return `uni-lj.si` for `fri.uni-lj.si`, `bbc.co.uk` for `news.bbc.co.uk`. An unlisted suffix is one label."""
    if is_ip(host):
        return host
    labels = host.split(".")
    return ".".join(labels[-(suffix_splitter()(host).suffix.count(".") + 2) :])


@cache
def suffix_splitter() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # With no addresses and no cache it reads the copy of the Public Suffix List that it was shipped with.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)

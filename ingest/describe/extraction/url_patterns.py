"""The URL patterns that bind a template to pages."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from django.utils.translation import gettext as _

from ingest.describe.extraction.templates import Template
from ingest.exceptions import Refusal
from ingest.warc.urls import address_of, ascii_url, typed_url

STAR = "0wildcard0"
"""Stands for `*` while a pattern is read as an address: it is valid in a host and in a path."""


@lru_cache(maxsize=4096)
def pattern_address(pattern: str) -> str:
    """Normalise a pattern like `address_of`, so that scheme, `www.` and the spelling of escapes don't matter."""
    text = re.sub(r"^(\*|https?\*?)://", "", pattern.strip(), flags=re.IGNORECASE)
    if "/" not in text:
        text += "/*"
    # A star for the port is the same as one that ends the host.
    text = re.sub(r"^([^/]*):\*", r"\1*", text)
    path, mark, query = text.replace("*", STAR).partition("?")
    try:
        return f"{address_of(typed_url(path))}{mark}{ascii_url(query)}".replace(STAR, "*")
    except Refusal:
        raise Refusal(_("“%s” is not a URL pattern such as https://daily.example/news/*.") % pattern[:200]) from None


def matches(pattern: str, url: str) -> bool:
    host_pattern, _slash, rest_pattern = pattern_address(pattern).partition("/")
    host, _slash, rest = address_of(url).partition("/")
    # A star in the host stays there: *.example must not cover other.test/a.example/.
    if not (_glob(host_pattern, host) or host_pattern == f"*.{host}"):
        return False
    # The normal form sorts the query, but a pattern with stars can only be written in the site's own order.
    path, mark, _sorted = rest.partition("?")
    return _glob(rest_pattern, rest) or _glob(rest_pattern, f"{path}{mark}{ascii_url(url.partition('?')[2])}")


def template_for(url: str, templates: Iterable[Template]) -> Template | None:
    """Return the template with the most specific pattern that matches the URL. Ties go to the first by name."""
    ranked = [
        (-len(pattern_address(pattern).replace("*", "")), pattern.count("*"), template.name, template)
        for template in templates
        for pattern in template.patterns
        if matches(pattern, url)
    ]
    return min(ranked, key=lambda entry: entry[:3])[3] if ranked else None


class TemplateFinder:
    """`template_for` for many URLs. It tries only the templates whose patterns can match a URL's host."""

    def __init__(self, templates: Iterable[Template]) -> None:
        self._by_ending: dict[str, list[Template]] = defaultdict(list)
        for template in templates:
            for ending in set(map(site_ending, template.patterns)):
                self._by_ending[ending].append(template)

    def template_for(self, url: str) -> Template | None:
        if not self._by_ending:
            return None
        host = re.sub(r":[0-9]+$", "", address_of(url).partition("/")[0])
        endings = (host[at:] for at in range(len(host) + 1))
        return template_for(url, (template for ending in endings for template in self._by_ending.get(ending, ())))


def site_ending(pattern: str) -> str:
    """Return the suffix of every matching page's `site`, to narrow a database query."""
    host = re.sub(r":[0-9]+$", "", pattern_address(pattern).partition("/")[0])
    return host.rpartition("*")[2].removeprefix(".")


def domain_of_pattern(pattern: str) -> str:
    """Return the domain name that holds every matching host, or an empty string if there is none."""
    host = re.sub(r":[0-9]+$", "", pattern_address(pattern).partition("/")[0])
    domain = host.rpartition("*")[2].partition(".")[2] if "*" in host else host
    return domain if domain[-1:].isalpha() else ""


def _glob(pattern: str, text: str) -> bool:
    first, *parts = pattern.split("*")
    if not parts:
        return text == first
    if not text.startswith(first):
        return False
    at = len(first)
    for part in parts[:-1]:
        at = text.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return text.endswith(parts[-1]) and len(text) - len(parts[-1]) >= at

"""A page's links as relations."""

import re
from collections.abc import Mapping
from functools import lru_cache
from operator import eq

from msgspec.structs import replace

from ingest.metadata.statements import EXTERNAL, INTERNAL, Element, Source, Statement
from ingest.text.content import Content
from ingest.warc.urls import site_of

KEPT_OF_EACH_KIND = 10
MAX_LINK = 2000
ORIGIN = re.compile(r"[^/]*//[^/?]*")

_site_at = lru_cache(maxsize=1024)(site_of)


def link_relations(content: Content, url: str) -> list[Statement]:
    """Return a relation for every link, in page order, except links to the page itself."""
    return _relations(_links(content, url))


def drafted_relations(content: Content, url: str) -> list[Statement]:
    """Return the relations that a record has room for."""
    return _relations(_top(_links(content, url), url))


def top_relations(relations: list[Statement], url: str) -> list[Statement]:
    """Return those of the relations that a record has room for."""
    return _relations(_top({relation.value: relation.scheme for relation in relations}, url))


def _links(content: Content, url: str) -> dict[str, str]:
    """Return the scheme, internal or external, of each link."""
    site, own = site_of(url), url.partition("#")[0]
    # Pasted HTML has no address to resolve links against but the one that it states.
    links = (content if content.base else replace(content, base=url)).links
    return {
        link: INTERNAL if target == site else EXTERNAL
        for link in links
        if link != own and len(link) <= MAX_LINK and (origin := ORIGIN.match(link)) and (target := _site_at(origin[0]))
    }


def _top(schemes: Mapping[str, str], url: str) -> dict[str, str]:
    """Choose the internal links nearest to `url`, and the first external ones."""
    folders = url.split("/")
    internal = [link for link, scheme in schemes.items() if scheme == INTERNAL]
    internal.sort(key=lambda link: -sum(map(eq, folders, link.split("/"))))
    external = [link for link, scheme in schemes.items() if scheme == EXTERNAL]
    return {link: schemes[link] for link in (*internal[:KEPT_OF_EACH_KIND], *external[:KEPT_OF_EACH_KIND])}


def _relations(schemes: Mapping[str, str]) -> list[Statement]:
    element, source = Element.RELATION, Source.LINKS
    return [Statement(element, link, source, scheme) for link, scheme in schemes.items()]

"""A page's links as relations."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ingest.metadata.statements import EXTERNAL, INTERNAL, Element, Source, Statement
from ingest.text.content import Content
from ingest.warc.urls import site_of

KEPT_OF_EACH_KIND = 10
MAX_LINK = 2000
ORIGIN = re.compile(r"[^/]*//[^/?]*")

_site_at = lru_cache(maxsize=1024)(site_of)


def link_relations(content: Content, url: str) -> list[Statement]:
    """Every link but those to the page itself, in the page's order."""
    site, own = site_of(url), url.partition("#")[0]
    # Pasted HTML has no address to resolve links against but the one that it states.
    links = (content if content.base else replace(content, base=url)).links
    return [
        Statement(Element.RELATION, link, Source.LINKS, scheme=INTERNAL if _site_at(origin[0]) == site else EXTERNAL)
        for link in links
        if link != own and len(link) <= MAX_LINK and (origin := ORIGIN.match(link)) and _site_at(origin[0])
    ]


def chief_relations(relations: list[Statement], url: str) -> list[Statement]:
    """What a record has room for: the first external links, and the internal ones nearest to the page's own path."""
    internal = [one for one in relations if one.scheme == INTERNAL]
    folders = url.split("/")
    internal.sort(
        key=lambda one: -sum(ours == theirs for ours, theirs in zip(folders, one.value.split("/"), strict=False))
    )
    external = [one for one in relations if one.scheme == EXTERNAL]
    return [*internal[:KEPT_OF_EACH_KIND], *external[:KEPT_OF_EACH_KIND]]

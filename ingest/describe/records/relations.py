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
    """Return a relation for every link, in page order, except links to the page itself."""
    site, own = site_of(url), url.partition("#")[0]
    # Pasted HTML has no address to resolve links against but the one that it states.
    links = (content if content.base else replace(content, base=url)).links
    return [
        Statement(Element.RELATION, link, Source.LINKS, scheme=INTERNAL if _site_at(origin[0]) == site else EXTERNAL)
        for link in links
        if link != own and len(link) <= MAX_LINK and (origin := ORIGIN.match(link)) and _site_at(origin[0])
    ]


def top_relations(relations: list[Statement], url: str) -> list[Statement]:
    """Return the relations that a record has room for: the first external, and the internal nearest to `url`."""
    internal = [link for link in relations if link.scheme == INTERNAL]
    folders = url.split("/")
    internal.sort(
        key=lambda link: -sum(ours == theirs for ours, theirs in zip(folders, link.value.split("/"), strict=False))
    )
    external = [link for link in relations if link.scheme == EXTERNAL]
    return [*internal[:KEPT_OF_EACH_KIND], *external[:KEPT_OF_EACH_KIND]]

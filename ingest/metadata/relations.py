"""A page's links as relations."""

from ingest.archive.urls import address_of, site_of
from ingest.metadata.statements import EXTERNAL, INTERNAL, Element, Source, Statement
from ingest.text.content import Content

KEPT_OF_EACH_KIND = 10
MAX_LINK = 2000


def link_relations(content: Content, url: str) -> list[Statement]:
    """Every link but those to the page itself, in the page's order."""
    site, own = site_of(url), address_of(url)
    return [
        Statement(Element.RELATION, link, Source.LINKS, scheme=INTERNAL if host == site else EXTERNAL)
        for link in content.links
        if len(link) <= MAX_LINK and (host := site_of(link)) and (host != site or address_of(link) != own)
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

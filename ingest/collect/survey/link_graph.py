"""The links between a collection's sites."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ingest.access import Policy
from ingest.archive.models import Collection, Document
from ingest.bulk import batched
from ingest.collect.survey.domains import domain_of
from ingest.exceptions import Refusal
from ingest.text.content import Content
from ingest.warc.urls import host_of, readable_host, url_key

AUTHORITY = re.compile(r"\s*(?:https?:)?//([^/?#\s]{1,300})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class LinkGraph:
    pages: Counter[str]
    """How many of each site's pages were read."""
    links: Counter[tuple[str, str]]
    """How many pages of the first site link to the second, which need not be in the archive."""
    total: int
    """How many pages the collection has. If fewer were read, the graph is of a sample."""

    def rows(self) -> list[tuple[str, str, int]]:
        """Return (source, target, pages) rows, the strongest link first."""
        return sorted(((*pair, pages) for pair, pages in self.links.items()), key=lambda row: (-row[2], row))


def graph_of(collection: Collection, policy: Policy, most_pages: int | None = None) -> LinkGraph:
    """Build the graph from each page's newest version, or from a sample of `most_pages` pages."""
    captures = policy.captures(readable=True).filter(collections=collection, document__isnull=False)
    newest = dict(captures.order_by("time", "id").values_list("document__resource_id", "document_id").iterator())
    pages: Counter[str] = Counter()
    links: Counter[tuple[str, str]] = Counter()
    # Resource ids are hashes, so the first of them are an even sample.
    for ids in batched(newest[page] for page in sorted(newest)[:most_pages]):
        for url, packed in Document.objects.filter(id__in=ids).values_list("url", "content"):
            pages[site := domain_of(url)] += 1
            with suppress(Refusal):
                links.update((site, target) for target in _sites_linked(Content.unpack(packed)) - {site, ""})
    unlisted = _unlisted({target for _source, target in links} - pages.keys(), policy)
    listed = Counter({pair: count for pair, count in links.items() if pair[1] not in unlisted})
    return LinkGraph(pages, listed, len(newest))


def as_gexf(graph: LinkGraph, title: str) -> bytes:
    """Serialise the graph as GEXF 1.2, which Gephi and NetworkX both read."""
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft", version="1.2")
    meta = SubElement(root, "meta")
    SubElement(meta, "creator").text = "Hramba"
    SubElement(meta, "description").text = f"{title}: links from {graph.pages.total()} of {graph.total} pages"
    body = SubElement(root, "graph", defaultedgetype="directed", mode="static")
    attributes = SubElement(body, "attributes", {"class": "node"})
    SubElement(attributes, "attribute", id="pages", title="pages", type="integer")
    nodes, edges = SubElement(body, "nodes"), SubElement(body, "edges")
    for site in sorted({*graph.pages, *(target for _source, target in graph.links)}):
        values = SubElement(SubElement(nodes, "node", id=site, label=readable_host(site)), "attvalues")
        SubElement(values, "attvalue", {"for": "pages", "value": str(graph.pages[site])})
    for number, ((source, target), weight) in enumerate(sorted(graph.links.items())):
        SubElement(edges, "edge", id=str(number), source=source, target=target, weight=str(weight))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _sites_linked(content: Content) -> set[str]:
    # Only an address with a host of its own can leave the site, so the others are never resolved.
    return {_site(found[0].strip()) for found in map(AUTHORITY.match, content.hrefs) if found}


@lru_cache(maxsize=65_536)
def _site(origin: str) -> str:
    url = f"http:{origin}" if origin.startswith("//") else origin
    return domain_of(url) if host_of(url) else ""


def _unlisted(sites: set[str], policy: Policy) -> set[str]:
    """Return the sites that an access rule keeps out of lists."""
    if not policy.restrictions():
        return set()
    return {site for site in sites if not policy.decide_item(Document(key=url_key(f"http://{site}/"))).listed}

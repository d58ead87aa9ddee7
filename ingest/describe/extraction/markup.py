"""The parsed markup of a page or a part of one. Each syntax is parsed on first use, and only once."""

import logging
import re
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar
from urllib.parse import urlsplit

import lxml.html
from lxml import etree
from pyoxigraph import Triple

from ingest.characters import storable
from ingest.describe.extraction.rdf_terms import page_node
from ingest.describe.extraction.selectors import Node
from ingest.describe.extraction.syntaxes.items import microdata_items, microformat_items
from ingest.describe.extraction.syntaxes.rdfa import rdfa_items, rdfa_triples
from ingest.describe.extraction.templates import LocationFormat
from ingest.describe.extraction.vocabularies import as_iri
from ingest.metadata.markup import MarkupItem, Tree, json_ld_items, meta_tags
from ingest.text.html import parse

logger = logging.getLogger(__name__)
T = TypeVar("T")


class PageMarkup:
    def __init__(self, html: str, url: str, tree: Tree = None) -> None:
        self.html, self.url = html, url
        self.tree = parse(storable(html)) if tree is None else tree
        self._items: dict[LocationFormat, list[MarkupItem]] = {}

    @cached_property
    def root(self) -> Node:
        """The lxml root. It is built from the HTML5 tree, so that an XPath copied from a browser works."""
        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        root = lxml.html.document_fromstring(storable(str(self.tree)).encode(), parser)
        # One address that cannot be read would make the libraries give up on the whole page.
        for value in root.xpath("(//@href | //@src | //@data)[contains(., '//')]"):
            if not _is_readable(value):
                del value.getparent().attrib[value.attrname]
        return root

    @cached_property
    def base(self) -> str:
        url = page_node(self.url).value
        declared = next((as_iri(href, url) for href in self.root.xpath("//base/@href")), None)
        return declared if declared and re.match("https?:", declared) else url

    @cached_property
    def rdfa(self) -> list[Triple]:
        return self._or_empty(lambda: rdfa_triples(self.root, self.base))

    def items(self, format: LocationFormat) -> list[MarkupItem]:
        if format not in self._items:
            readers: dict[LocationFormat, Callable[[], list[MarkupItem]]] = {
                LocationFormat.JSON_LD: lambda: json_ld_items(self.tree),
                LocationFormat.MICRODATA: lambda: microdata_items(self.root, self.base),
                LocationFormat.MICROFORMATS: lambda: microformat_items(self.root, self.base),
                LocationFormat.RDFA: lambda: rdfa_items(self.rdfa, self.html),
                LocationFormat.META: lambda: [
                    MarkupItem(properties={name: [*texts] for name, texts in meta_tags(self.tree).items()})
                ],
            }
            self._items[format] = self._or_empty(readers[format])
        return self._items[format]

    def part(self, node: Node) -> "PageMarkup":
        """Return the markup of one element's subtree, with the RDFa vocabulary and prefixes that it inherits."""
        html = etree.tostring(node, method="html", encoding="unicode", with_tail=False)
        if node.tag in ("tr", "td", "th", "tbody"):
            html = f"<table>{html}</table>"
        wrapper = etree.Element("div", {} if node.get("itemscope") is not None else {"itemscope": ""})
        for name in ("vocab", "prefix"):
            for value in node.xpath(f"ancestor::*[@{name}][1]/@{name}"):
                wrapper.set(name, value)
        opening = etree.tostring(wrapper, method="html", encoding="unicode").removesuffix("</div>")
        return PageMarkup(f"{opening}{html}</div>", self.base)

    def _or_empty(self, read: Callable[[], list[T]]) -> list[T]:
        """Return what `read` gives, or nothing if it raises: odd markup in one syntax must not lose the others."""
        try:
            return read()
        except MemoryError:
            raise
        except Exception as error:
            logger.warning("Some structured markup of %s cannot be read: %r", self.url, error)
            return []


def _is_readable(url: str) -> bool:
    try:
        return bool(urlsplit(url.strip()))
    except ValueError:
        return False

"""The parsed markup of a page or a part of one. Each syntax is read on first use, and only once."""

import re
from functools import cached_property
from typing import Any

from pyoxigraph import Triple

from ingest.characters import storable
from ingest.describe.extraction.rdf_terms import page_node
from ingest.describe.extraction.syntaxes.items import rdfa_triples
from ingest.describe.extraction.templates import LocationFormat
from ingest.describe.extraction.vocabularies import as_iri
from ingest.metadata import markup
from ingest.metadata.markup import MarkupItem, Tree
from ingest.text.html import parse

BASE = dict.fromkeys(("<base", "<BASE", "<Base"), "base[href]")


class PageMarkup:
    def __init__(self, html: str, url: str, tree: Tree = None) -> None:
        self.html, self.url = html, url
        self.tree: Tree = parse(storable(html)) if tree is None else tree
        self._items: dict[LocationFormat, list[MarkupItem]] = {}

    @cached_property
    def root(self) -> Any:
        """The lxml root, for XPath. It is built from the HTML5 tree, so that an XPath copied from a browser works."""
        import lxml.html

        parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
        return lxml.html.document_fromstring(storable(str(self.tree)).encode(), parser)

    @cached_property
    def base(self) -> str:
        url, selector = page_node(self.url).value, markup.present(BASE, self.html)
        element = self.tree.document.query_selector(selector) if selector else None
        declared = as_iri(element.getattr("href") or "", url) if element else None
        return declared if declared and re.match("https?:", declared) else url

    @cached_property
    def rdfa(self) -> list[Triple]:
        return list(rdfa_triples(self.items(LocationFormat.RDFA)))

    def items(self, format: LocationFormat) -> list[MarkupItem]:
        if format not in self._items:
            self._items[format] = self._read(format)
        return self._items[format]

    def part(self, node: Any) -> "PageMarkup":
        """Return the markup of an lxml element's subtree, with the RDFa vocabulary and prefixes that it inherits."""
        from lxml import etree

        html = etree.tostring(node, method="html", encoding="unicode", with_tail=False)
        if node.tag in ("tr", "td", "th", "tbody"):
            html = f"<table>{html}</table>"
        wrapper = etree.Element("div", {} if node.get("itemscope") is not None else {"itemscope": ""})
        for name in ("vocab", "prefix"):
            for value in node.xpath(f"ancestor::*[@{name}][1]/@{name}"):
                wrapper.set(name, value)
        opening = etree.tostring(wrapper, method="html", encoding="unicode").removesuffix("</div>")
        return PageMarkup(f"{opening}{html}</div>", self.base)

    def _read(self, format: LocationFormat) -> list[MarkupItem]:
        if format is LocationFormat.JSON_LD:
            return markup.json_ld_items(self.tree)
        if format is LocationFormat.MICRODATA:
            return [item for item in markup.microdata_items(self.tree, self.html, self.base) if item.node]
        if format is LocationFormat.MICROFORMATS:
            return markup.microformat_items(self.tree, self.html, self.base)
        if format is LocationFormat.RDFA:
            return markup.rdfa_items(self.tree, self.html, self.base)
        return [MarkupItem(properties={name: [*texts] for name, texts in markup.meta_tags(self.tree).items()})]

"""Microdata and Microformats, which are both trees of items, and their triples."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any
from urllib.parse import quote

from lxml import etree
from pyoxigraph import BlankNode, Triple

from ingest.describe.extraction.rdf_terms import TYPE, Thing, named, text_or_address
from ingest.describe.extraction.selectors import Node
from ingest.describe.extraction.vocabularies import RDF
from ingest.metadata.markup import MarkupItem

MAX_ITEM_DEPTH = 50
MICROFORMAT = re.compile(
    r"(?<!\S)(h-(adr|app|card|cite|entry|event|feed|geo|item|listing|org|product|recipe|resume|review|review-aggregate)"
    r"|adr|geo|hentry|hproduct|hrecipe|hresume|hreview|hreview-aggregate|vcard|vevent)(?!\S)"
)
"""Only the known kinds: style sheets have classes such as `h-full`, which the parsing rules would take for items.

The old `hfeed` is left out: themes put it around the whole page, which then takes seconds to parse.
"""


def microdata_items(root: Node, base: str) -> list[MarkupItem]:
    if not root.xpath("//@itemscope"):
        return []
    from extruct.w3cmicrodata import MicrodataExtractor

    class Bounded(MicrodataExtractor):  # type: ignore[misc]
        """A depth limit. If Python's own strikes inside one of extruct's shared XPaths, that stays locked for good."""

        depth = 0

        def _extract_item(self, *arguments: Any, **options: Any) -> Any:
            if self.depth >= MAX_ITEM_DEPTH:
                raise RecursionError(f"Microdata items are nested more than {MAX_ITEM_DEPTH} deep.")
            self.depth += 1
            try:
                return super()._extract_item(*arguments, **options)
            finally:
                self.depth -= 1

    return [_microdata_item(found) for found in Bounded(strict=True).extract_items(root, base)]


def _microdata_item(found: dict[str, Any]) -> MarkupItem:
    item = MarkupItem(found.get("type", []), found.get("id", ""))
    if text := found.get("value"):
        item.add(f"{RDF}value", str(text))
    for name, values in found.get("properties", {}).items():
        for value in values:
            if isinstance(value, dict):
                # An item without properties has only its element's text or address.
                value = _microdata_item(value) if "properties" in value else value.get("value")
            if value and isinstance(value, str | MarkupItem):
                item.add(name, value)
    return item


def microformat_items(root: Node, base: str) -> list[MarkupItem]:
    classes = set(filter(MICROFORMAT.search, set(root.xpath("//@class", smart_strings=False))))
    if not classes:
        return []
    import mf2py
    from bs4 import BeautifulSoup, Tag

    marked = [attribute.getparent() for attribute in root.xpath("//@class") if attribute in classes]
    inner = set(marked)
    outermost = [node for node in marked if inner.isdisjoint(node.iterancestors())]
    # The parser is slow, so it gets only the marked parts of the page.
    parts = "".join(_without_plain_elements(node) for node in outermost)
    soup = BeautifulSoup(parts, "lxml", element_classes={Tag: _uncopied_tag()})
    return [item for found in mf2py.parse(doc=soup, url=base)["items"] for item in _microformat_items(found)]


@cache
def _uncopied_tag() -> Any:
    from bs4 import Tag

    class Uncopied(Tag):
        """A tag that mf2py does not copy, because it has an `original`.

        mf2py copies tags for each rule of an old format, to keep their HTML. Only their text is used here.
        """

        @property
        def original(self) -> Tag:
            return self

    return Uncopied


def _without_plain_elements(node: Node) -> str:
    """Return a node's HTML without the tags that have no class or `rel`, which the old formats' rules try in vain."""
    node = deepcopy(node)
    if not any(re.search(r"(?<!\S)h-", names) for names in node.xpath(".//@class")):
        etree.strip_elements(node, "script", "style", "svg", with_tail=False)
        for plain in node.xpath(".//*[not(@class or @rel or self::p or self::br or self::img)]"):
            plain.drop_tag()
    return str(etree.tostring(node, method="html", encoding="unicode", with_tail=False))


def _microformat_items(found: dict[str, Any]) -> Iterator[MarkupItem]:
    """Yield the item, or the items inside it if its type is unknown."""
    item = MarkupItem([name for name in found["type"] if MICROFORMAT.fullmatch(name)])
    for name, values in found["properties"].items():
        for value in values:
            if isinstance(value, dict):
                known = any(map(MICROFORMAT.fullmatch, value.get("type", ())))
                value = next(_microformat_items(value)) if known else value.get("value")
            if value := value.get("value") if isinstance(value, dict) else value:
                item.add(name, value)
    children = [inner for child in found.get("children", ()) for inner in _microformat_items(child)]
    for child in children:
        item.add("children", child)
    yield from [item] if item.types else children


def item_triples(items: Iterable[MarkupItem], base: str, vocabulary: str) -> list[Triple]:
    """Convert items to triples. A bare name takes the vocabulary of its item's type, or else `vocabulary`."""
    triples: list[Triple] = []

    def describe(item: MarkupItem, vocabulary: str) -> Thing:
        subject = (item.id and named(item.id, base)) or BlankNode()
        types = list(filter(None, (named(name if ":" in name else vocabulary + quote(name)) for name in item.types)))
        if types:
            vocabulary = re.sub(r"[^/#]*$", "", types[0].value) or vocabulary
        triples.extend(Triple(subject, TYPE, rdf_type) for rdf_type in types)
        for name, values in item.properties.items():
            if predicate := named(name if "://" in name else vocabulary + quote(name, errors="replace")):
                for value in values:
                    end = describe(value, vocabulary) if isinstance(value, MarkupItem) else text_or_address(value)
                    triples.append(Triple(subject, predicate, end))
        return subject

    for item in items:
        describe(item, vocabulary)
    return triples
